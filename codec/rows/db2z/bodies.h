#pragma once

#include <array>
#include <string>

#include "codec/rows/change.h"
#include "codec/rows/db2z/body_layout.h"

// What the bodies of Db2 for z/OS records say, where they fit the layout.
namespace arclog::rows {

/// What follows the page header in a change to a data page.
struct Entry {
  enum class Operation : u8 { insert, remove, update_in_place, update };

  Bytes bytes;
  Operation operation = Operation::insert;
  u8 row = 0;  ///< Its id in the page.
  u16 obid = 0;
};

class Bodies {
 public:
  explicit Bodies(const BodyLayout& layout = BodyLayout());

  [[nodiscard]] const BodyLayout& layout() const { return layout_; }

  /// Of a Begin-UR or a checkpoint's entry for a unit. Nothing unless the plan and the
  /// authorization id are names.
  [[nodiscard]] std::optional<Identity> identity(const LogRecord& record) const;
  /// As NETID.LUNAME.INSTANCE.SEQUENCE, from a Begin-UR.
  [[nodiscard]] std::string luwid(const LogRecord& record) const;
  /// The unit that a checkpoint's entry is for.
  [[nodiscard]] static std::optional<Rba> open_unit(const LogRecord& record);
  /// As DATABASE.SPACE, from a page set control record. Empty for any other.
  [[nodiscard]] std::string page_set_name(const LogRecord& record) const;
  /// It is found by its length field, which reaches to the record's end.
  [[nodiscard]] std::optional<Entry> entry(const LogRecord& record) const;

  /// Nothing for a record that changes no row.
  [[nodiscard]] std::optional<Operation> operation(const LogRecord& record) const;

  /// EBCDIC as ASCII, with a dot for what that cannot show.
  [[nodiscard]] char character(u8 byte) const { return ascii_[byte] != 0 ? ascii_[byte] : '.'; }

 private:
  [[nodiscard]] std::string text(Bytes bytes) const;

  [[nodiscard]] std::optional<Entry> entry_at(Bytes body, size_t at) const;
  [[nodiscard]] bool adds_up(const Entry& entry) const;

  BodyLayout layout_;
  mutable size_t page_header_;  ///< The size that the last record had. So one thread may use this.
  std::array<char, 256> ascii_;
};

inline bool is_data_change(const LogRecord& record) {
  constexpr u16 kUndoOrRedo = 0x0600;
  return is_db2z(record.format) && record.type != 0 && (record.type & ~kUndoOrRedo) == 0 &&
         record.subtype == 1;
}

}  // namespace arclog::rows
