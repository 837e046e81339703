#pragma once

#include <optional>

#include "tests/support/db2z_writer.h"

// Writes simulated row changes in the layout that docs/changes.md describes. It shares no code with
// the product's readers.
namespace arclog::test {

inline constexpr u16 kShopDbid = 300;

struct RowId {
  u16 psid = 2;  ///< The table's OBID is one more.
  u32 page = 5;
  u8 row = 1;
};

class RowLog {
 public:
  struct Unit {
    u64 urid = 0;
    u64 last = 0;
    std::optional<u64> undo_next;  ///< Set it to make the next record a compensation.
  };

  explicit RowLog(const Dialect& dialect = Dialect::usual()) : log_(dialect, 0x5A'1000'0000) {}

  Unit begin(const std::string& plan = "ORDERS", const std::string& authid = "CLERK1");
  void insert(Unit& unit, RowId id, const Buffer& data);
  void remove(Unit& unit, RowId id, const Buffer& data);
  /// Unless `whole` is set, it logs only the bytes that differ.
  void update(Unit& unit, RowId id, const Buffer& before, const Buffer& after, bool whole = false);
  void commit(Unit& unit);
  void abort(Unit& unit);
  /// Any other undo and redo record of a page.
  void page_record(Unit& unit, u8 subtype, RowId id, const Buffer& rest = {});
  void replace_dictionary(u16 psid, const Buffer& old);

  /// Adds records of no unit, and ends the archive. Returns its bytes.
  Buffer archive();
  [[nodiscard]] std::string lrsn() const;

  u64 clock = 0xE3D2'4A11'0000'0000;  ///< January 2027.
  u64 step = 50'000;
  u8 row_flags = 0;
  size_t identity_at = 18;

 private:
  void record(Unit& unit, u32 type, const Buffer& body);
  [[nodiscard]] Buffer row(RowId id, const Buffer& data) const;
  void change(Unit& unit, RowId id, u8 flags, const Buffer& rest);

  Db2zWriter log_;
  size_t archived_ = 0;
};

/// As Db2 stores them.
inline Buffer integer(i64 value, size_t size = 4) {
  return big(static_cast<u64>(value) + (u64{1} << (8 * size - 1)), size);
}
inline Buffer decimal(u64 digits, size_t size) {
  Buffer bytes = packed(digits, size);
  bytes[0] |= 0xF0;
  return bytes;
}

}  // namespace arclog::test
