#pragma once

#include "codec/framing/entry_framing.h"
#include "codec/framing/luw/record.h"

// The pages of a log file. IBM does not document them: docs/verified.md gives the source.
namespace arclog::luw {

inline constexpr u32 kPageSize = 4096;
inline constexpr u32 kPayload = 4076;
inline constexpr u16 kNoRecord = 0xFFFF;
enum PageField : u8 {
  kUsed = 0,
  kFirstRecord = 2,
  kPageFlags = 4,
  kLastOffset = 8,
  kPageHead = 16
};
enum ExtentField : u8 { kMagic = 8, kChainTime = 32, kSeed = 36 };

bool is_extent_header(Bytes page);

/// How far the log has come before some page.
struct Progress {
  u64 next = 0;      ///< The LSO that follows. 0 before the first page.
  u64 skipped = 0;   ///< The pages since then that were no part of the log.
  bool full = true;  ///< Whether the last page was full, so that the log should go on.
};

struct Page {
  u32 offset;
  u32 used;
  u32 at;  ///< Of its payload, among the joined ones.
  u16 first_record;
  u64 lso;  ///< Of its first byte.
};

/// The pages that carry the log on. Those that a reused file still has from before do not.
struct Pages {
  Pages(const Dialect& dialect, const Progress& start, const Window& window);

  /// The payloads in one piece.
  void join(Bytes bytes, u8* into) const;
  /// The records that start in the block, at their offsets in `joined`. A flaw has its page's
  /// offset.
  [[nodiscard]] std::vector<Walked> walk(const Dialect& dialect, Bytes joined) const;

  std::vector<Page> live;  ///< Of the whole window.
  size_t inside = 0;       ///< How many of them are in the block.
  u32 joined_size = 0;
  std::vector<Walked> flaws;
  Progress end;  ///< After the block.
};

}  // namespace arclog::luw
