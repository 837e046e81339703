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

// A block reference has an id, flags and its data's length, perhaps an image header, and then
// space, database, relation and block.
enum ReferenceField : u8 { kReferenceFlags = 1, kDataLength = 2, kImageLength = 4, kImageInfo = 8 };
inline constexpr u8 kLastBlockId = 32;
inline constexpr u8 kHasImage = 0x10;

/// Where a block reference's relation starts. Nine of its bytes must be readable.
inline size_t relation_at(const u8* reference, u16 magic) {
  constexpr u16 kMagicOf15 = 0xD110;
  if ((reference[kReferenceFlags] & kHasImage) == 0) {
    return 4;
  }
  const bool has_hole = (reference[kImageInfo] & 0x01) != 0;
  const bool compressed = (reference[kImageInfo] & (magic >= kMagicOf15 ? 0x1C : 0x02)) != 0;
  return has_hole && compressed ? 11 : 9;
}

/// `record` has at least a header, and may lack its end.
inline Shape shape_of(Bytes record, u16 magic) {
  Shape shape{.type = load_little<u16>(&record[kOperation]),
              .length = load_little<u32>(&record[kLength]),
              .form = 1};
  shape.closes = transaction_type(shape.type) == kCommit || transaction_type(shape.type) == kAbort;

  const Bytes block = record.subspan(kRecordHeader);
  if (block.size() < 20 || block[0] > kLastBlockId) {
    return shape;
  }
  const size_t relation = relation_at(block.data(), magic);
  shape.type |= static_cast<u32>(relation - 4) << 16;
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

/// A whole record's page images, compressed or not. Empty if its lengths do not add up.
std::vector<Bytes> images_of(Bytes record, u16 magic);

struct Outcome {
  Time time;
  Bytes subtransactions;  ///< Four bytes each.
};

/// What a commit or an abort record says.
std::optional<Outcome> outcome_of(Bytes record);

}  // namespace arclog::wal
