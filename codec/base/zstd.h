#pragma once

#include <memory>

#include "codec/base/arena.h"
#include "codec/base/cursor.h"

struct ZSTD_CCtx_s;
struct ZSTD_DCtx_s;

namespace arclog {

/// A zstd level, with the parameters that differ from that level's own. Zero keeps the level's.
struct ZstdSetting {
  int level = 1;
  int window_log = 0;
  int hash_log = 0;
  int chain_log = 0;
  int min_match = 0;
};

/// One thread's zstd contexts, each made when first used.
class Zstd {
 public:
  /// One zstd frame, in `arena`.
  Bytes compress(Bytes plain, const ZstdSetting& setting, Arena& arena);
  /// Throws Fault::damaged unless `frame` fills `plain` exactly.
  void decompress(Bytes frame, MutableBytes plain);

  /// Writes the size of `plain` and then, unless it is empty, a sized frame.
  void pack(Bytes plain, const ZstdSetting& setting, Arena& arena, Writer& out);
  /// Reads what pack wrote, refusing more than `limit` bytes.
  Bytes unpack(Cursor& in, size_t limit, Arena& arena);

 private:
  struct Free {
    void operator()(ZSTD_CCtx_s* context) const;
    void operator()(ZSTD_DCtx_s* context) const;
  };
  std::unique_ptr<ZSTD_CCtx_s, Free> compressor_;
  std::unique_ptr<ZSTD_DCtx_s, Free> decompressor_;
};

/// All that one thread reuses from block to block.
struct Workspace {
  Arena arena;
  Zstd zstd;
};

}  // namespace arclog
