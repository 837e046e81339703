#pragma once

#include <array>

#include "codec/base/bytes.h"

// The fixed-size parts of an .arcz file. docs/format.md describes the whole.
namespace arclog::container {

inline constexpr u16 kVersion = 1;
inline constexpr size_t kMaxBlocks = size_t{1} << 18;
inline constexpr size_t kMaxSummarySize = 256 * kMiB;
/// The unit in which a disk fails.
inline constexpr size_t kSector = 4 * kKiB;

struct FileHeader {
  static constexpr size_t kSize = 16;
  static constexpr unsigned kLeastBlockLog = 16;
  static constexpr unsigned kLargestBlockLog = 24;

  unsigned block_log = 0;

  [[nodiscard]] size_t block_size() const { return size_t{1} << block_log; }
  [[nodiscard]] std::array<u8, kSize> bytes() const;
  /// Call `refuse_newer` first.
  static FileHeader parse(Bytes bytes);
  /// Throws only if the bytes are the sound header of another version, which is no damage.
  static void refuse_newer(Bytes bytes);
  /// Whether a file that starts so is meant to be an .arcz file, damaged or not.
  static bool resembles(Bytes start);
};

/// How a frame's payload is coded. The numbers are stored.
enum class Coding : u8 { summary = 0, zstd = 1, zstd_twice = 2, lz4 = 3, records = 4 };

struct FrameHeader {
  static constexpr size_t kSize = 36;
  static constexpr std::array<u8, 3> kMagic{0xA7, 'Z', 'F'};

  Coding coding = Coding::summary;
  u64 offset = 0;  ///< In the original.
  u32 size = 0;    ///< Decoded.
  u32 stored_size = 0;
  u64 content_checksum = 0;

  /// Writes the header, with the frame's checksum, in front of the payload that `frame` holds.
  void seal(MutableBytes frame) const;
  /// Checks the marker and bounds the sizes. `check` does the rest once the payload is there.
  static FrameHeader parse(Bytes bytes, size_t block_size);
  static void check(Bytes frame);
};

/// The end marker.
struct Trailer {
  static constexpr size_t kSize = 16;

  u64 summary_offset = 0;

  [[nodiscard]] std::array<u8, kSize> bytes() const;
  static Trailer parse(Bytes bytes);
  static bool resembles(Bytes bytes);
};

}  // namespace arclog::container
