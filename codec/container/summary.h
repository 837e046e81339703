#pragma once

#include "codec/base/checksum.h"
#include "codec/framing/survey.h"
#include "codec/transfer/wrapper.h"

namespace arclog::container {

/// A Bloom filter of the objects that a block's records concern.
struct ObjectFilter {
  static constexpr size_t kMaxSize = 256;

  static ObjectFilter of(std::span<const u64> objects);
  [[nodiscard]] bool may_contain(u64 object) const;
  friend bool operator==(const ObjectFilter&, const ObjectFilter&) = default;

  Buffer bits;
};

/// What is known of the records that start in a stretch of a log.
struct Extent {
  u64 records = 0;
  std::optional<Range<Rba>> positions;  ///< Of its first and last byte of log.
  std::optional<Range<Lrsn>> lrsns;
  std::optional<Range<Time>> times;

  /// The LRSNs or, in a log that has none, the times as LRSNs.
  [[nodiscard]] std::optional<Range<Lrsn>> clocks() const {
    return lrsns || !times ? lrsns : Range<Lrsn>{Lrsn::at(times->first), Lrsn::at(times->last)};
  }
  friend bool operator==(const Extent&, const Extent&) = default;
};

/// What the index says about a block that is part of the log.
struct BlockLog {
  Extent extent;
  u32 layout = 0;  ///< Index into Summary::layouts.
  std::optional<u32> first_record;
  ObjectFilter objects;
  friend bool operator==(const BlockLog&, const BlockLog&) = default;
};

struct BlockEntry {
  u32 frame_size = 0;
  std::optional<BlockLog> log;
  friend bool operator==(const BlockEntry&, const BlockEntry&) = default;
};

/// A unit of recovery that crosses an edge of the archive.
struct EdgeUnit {
  u64 id = 0;
  u64 first_offset = 0;  ///< Of its first record in the archive.
  bool begins = false;
  bool ends = false;
  friend bool operator==(const EdgeUnit&, const EdgeUnit&) = default;
};

/// The lists that stop growing at kMaxListed entries.
enum Incomplete : u8 {
  kTalliesMerged = 1,
  kNamesCut = 2,
  kLandmarksCut = 4,
  kUnitsCut = 8,
  kFlawsCut = 16
};
inline constexpr size_t kMaxListed = 65536;

/// The log in a file that is a wrapper around it.
struct Inner {
  transfer::Label label;
  u64 size = 0;
  Digest digest{};
  friend bool operator==(const Inner&, const Inner&) = default;
};

/// All that is known about an archive without reading its blocks.
struct Summary {
  std::string
      name;  ///< Empty if it came from a pipe. It is data: never use it as a path unchecked.
  u64 size = 0;
  Digest digest{};
  std::vector<BlockEntry> blocks;

  Stream stream;
  std::optional<Rba> base;  ///< The position of offset 0.
  Extent extent;
  u8 incomplete = 0;
  Seams seams;
  std::vector<Buffer> layouts;
  std::vector<Tally> tallies;  ///< By object, then type.
  std::vector<ObjectName> names;
  std::vector<Landmark> landmarks;
  std::vector<EdgeUnit> units;
  std::vector<Range<u64>> flaws;  ///< Offsets that did not parse as part of this log.

  Sequence sequence;  ///< Only where records state their positions.

  /// If it is there, all from `stream` on is about that log, and offsets count in it.
  std::optional<Inner> inner;

  /// Takes what the summary of the log in this file's wrapper says, with its `inner`.
  void adopt(Summary inside);
  [[nodiscard]] u64 log_size() const { return inner ? inner->size : size; }
  [[nodiscard]] const Digest& log_digest() const { return inner ? inner->digest : digest; }
  friend bool operator==(const Summary&, const Summary&) = default;
};

Buffer serialise(const Summary& summary);
Summary parse_summary(Bytes bytes);

}  // namespace arclog::container
