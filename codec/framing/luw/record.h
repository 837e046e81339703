#pragma once

#include "codec/framing/log_record.h"

// Db2 LUW log records. docs/verified.md gives the evidence for each offset.
namespace arclog::luw {

enum HeaderField : u8 { kLength = 0, kType = 4, kFlags = 6, kLsn = 8, kFlush = 16 };
enum HeaderSize : u8 { kOldHeader = 24, kNewHeader = 40 };
inline constexpr size_t kTidSize = 6;
inline constexpr u32 kLongestRecord = 16 * kMiB;

enum RecordType : u8 { kAbort = 0x41, kCompensation = 0x43, kLoadStart = 0x4A, kNormal = 0x4E };
enum Flag : u8 { kPropagatable = 0x02, kTemporary = 0x04, kSingular = 0x10 };

/// The component and the function, which are a record's subtype.
enum Function : u16 {
  kAddColumns = 0x100 + 102,
  kUndoInsert = 0x100 + 110,
  kUndoDelete = 0x100 + 111,
  kUndoUpdate = 0x100 + 112,
  kAlterColumn = 0x100 + 113,
  kUndoInsertInEmpty = 0x100 + 131,
  kDelete = 0x100 + 161,
  kInsert = 0x100 + 162,
  kUpdate = 0x100 + 163,
  kDeleteToEmpty = 0x100 + 164,
  kInsertInEmpty = 0x100 + 165,
  kUndoDeleteToEmpty = 0x100 + 166,
  kMultiInsert = 0x100 + 167,
  kUndoMultiInsert = 0x100 + 168,
  kDropColumns = 0x100 + 169,
  kDropTable = 0x400 + 4,
  kTruncate = 0x400 + 11,
  kNotLogged = 0x400 + 12,
};

/// Of a data manager record's body, and of the row in it.
enum BodyField : u8 {
  kBodyFlags = 6,
  kCount = 8,
  kRid = 12,
  kRowOffset = 18,
  kRow = 20,
  kRowInEmpty = 26
};
enum RowField : u8 {
  kOuterType = 0,
  kRowLength = 2,
  kInnerType = 4,
  kFixedLength = 6,
  kRowData = 8
};

/// A server's byte order, and the header that its release writes.
struct Dialect {
  std::endian order = std::endian::little;
  u8 header = kNewHeader;

  template <std::unsigned_integral T>
  [[nodiscard]] T get(const u8* at) const {
    return load_in<T>(order, at);
  }
  template <std::unsigned_integral T>
  void put(u8* at, std::type_identity_t<T> value) const {
    order == std::endian::big ? store_big<T>(at, value) : store_little<T>(at, value);
  }

  [[nodiscard]] size_t previous_at() const { return header - 16U; }
  [[nodiscard]] size_t tid_at() const { return header - 8U; }
  [[nodiscard]] u64 tid(const u8* record) const { return load_big<u64>(record + tid_at()) >> 16; }

  /// How well a record bears this dialect out, from -2 to 2.
  [[nodiscard]] int credit(Bytes record) const;
  /// False if the bytes lack some of the header.
  bool describe(LogRecord& record) const;
};

/// Of a commit or an abort. Empty if it has none.
std::string authid_of(const LogRecord& record);

/// As IBM's sample program words them. Empty if it is not known.
std::string_view type_name(u16 type);
std::string_view function_name(u16 subtype);

}  // namespace arclog::luw
