#pragma once

#include <optional>

#include "codec/base/crc32c.h"
#include "codec/base/log_point.h"
#include "codec/base/records.h"
#include "codec/framing/wal/layout.h"

// The little that is read of a WAL record's body.
namespace arclog::wal {

/// A type is the resource manager and the high half of the operation byte. In a Shape's type, the
/// other bits only help to sort records.
inline constexpr u32 kTypeMask = 0xFFF0;
/// For a record whose header is cut off by the end of the file.
inline constexpr u32 kUnknownType = kTypeMask;

enum Type : u16 {
  kShutdownCheckpoint = 0x0000,
  kOnlineCheckpoint = 0x0010,
  kSwitch = 0x0040,
  kCommit = 0x0100,
  kPrepare = 0x0110,
  kAbort = 0x0120,
  kCommitPrepared = 0x0130,
  kAbortPrepared = 0x0140,
  kHasTransactionInfo = 0x0080,
};

inline u32 transaction_type(u32 type) { return type & kTypeMask & ~u32{kHasTransactionInfo}; }

/// `record` has at least a header, and may lack its end.
inline Shape shape_of(Bytes record, u16 magic) {
  constexpr u8 kLastBlockId = 32;
  constexpr u8 kHasImage = 0x10;
  constexpr u16 kMagicOf15 = 0xD110;
  Shape shape{.type = load_little<u16>(&record[kOperation]),
              .length = load_little<u32>(&record[kLength]),
              .form = 1};
  shape.closes = transaction_type(shape.type) == kCommit || transaction_type(shape.type) == kAbort;
  // A block reference: id, flags, length, perhaps an image header, then space, database, relation.
  const Bytes block = record.subspan(kRecordHeader);
  if (block.size() < 20 || block[0] > kLastBlockId) {
    return shape;
  }
  size_t relation = 4;
  if ((block[1] & kHasImage) != 0) {
    const bool has_hole = (block[8] & 0x01) != 0;
    const bool compressed = (block[8] & (magic >= kMagicOf15 ? 0x1C : 0x02)) != 0;
    relation += has_hole && compressed ? 7 : 5;
    shape.type |= static_cast<u32>(relation) << 16;
  }
  if (relation + 12 <= block.size()) {
    shape.object = std::rotl(load_little<u64>(&block[relation + 4]), 32);
  }
  return shape;
}

/// CRC-32C of the body and then of the header up to the CRC.
inline u32 record_crc(Bytes record) {
  return ~crc32c(crc32c(~0U, record.subspan(kRecordHeader)), record.first(kCrc));
}

/// The main data of a record that refers to no block, as far as `record` has it.
Bytes main_data(Bytes record);

struct Outcome {
  Time time;
  Bytes subtransactions;  ///< Four bytes each.
};

/// What a commit or an abort record says.
std::optional<Outcome> outcome_of(Bytes record);

}  // namespace arclog::wal
