#pragma once

#include <utility>

#include "codec/base/cursor.h"

// PostgreSQL's write-ahead log as little-endian 64-bit servers write it. The offsets are those of
// xlog_internal.h, xlogrecord.h and xact.h, and are checked against real servers' logs.
namespace arclog::wal {

enum PageField : u8 {
  kMagic = 0,
  kInfo = 2,
  kTimeline = 4,
  kAddress = 8,
  kRemaining = 16,  ///< Of the record that continues here.
  kShortHeader = 24,
  kSystem = 24,
  kSegmentSize = 32,
  kPageSize = 36,
  kLongHeader = 40,
};

enum PageInfo : u8 { kContinues = 0x01, kLong = 0x02 };

enum RecordField : u8 {
  kLength = 0,
  kXid = 4,
  kPrevious = 8,
  kOperation = 16,
  kManager = 17,
  kCrc = 20,
  kRecordHeader = 24,
};

inline constexpr u32 kAlignment = 8;
inline constexpr u32 kLeastPage = 1024;
inline constexpr u32 kLargestPage = 65536;

struct Layout {
  u16 magic = 0;
  u16 info = 0;  ///< The page flags other than PageInfo.
  u32 timeline = 0;
  u64 system = 0;
  u32 segment_size = 0;  ///< 0 if the segment's first page was not seen.
  u32 page_size = 0;
  u64 base = 0;

  [[nodiscard]] u32 in_page(u64 offset) const { return static_cast<u32>(offset) & (page_size - 1); }

  [[nodiscard]] u32 header_size(u64 page) const {
    return segment_size != 0 && ((base + page) & (segment_size - 1)) == 0 ? kLongHeader
                                                                          : kShortHeader;
  }

  /// Where a record starts if the one before it ends, with its padding, at `end`.
  [[nodiscard]] u32 start_after(u32 end) const {
    return in_page(end) == 0 ? end + header_size(end) : end;
  }

  /// Where a record ends, with its padding.
  [[nodiscard]] u64 record_end(u32 offset, u32 length) const {
    u64 end = offset;
    u64 rest = round_up(length, kAlignment);
    for (u32 room = page_size - in_page(offset); rest > room; room = page_size - in_page(end)) {
      rest -= room;
      end += room + header_size(end + room);
    }
    return end + rest;
  }
};

/// A record's flag: it does not follow the record before it, and a number gives the distance.
inline constexpr u8 kOddPrevious = 0x01;
/// A record's flag: its page images lack their bodies, which follow as records of their own.
inline constexpr u8 kHasBodies = 0x02;
/// All the flags of such pieces.
inline constexpr u8 kScript = 0x04;
inline constexpr u8 kItem = 0x08;
/// Indexes into Records::numbers. The sizes of bodies go in the list of jumps.
enum Numbers : u8 { kUnitNumbers, kPreviousNumbers, kPlaceNumbers };

/// Stores each new transaction id as its distance from the last one, with 0 for no transaction.
class XidCoder {
 public:
  u64 encode(u64 xid) { return xid == 0 ? 0 : 1 + zigzag(xid - std::exchange(last_, xid)); }
  u64 decode(u64 number) { return number == 0 ? 0 : last_ += unzigzag(number - 1); }

 private:
  u64 last_ = 0;
};

}  // namespace arclog::wal
