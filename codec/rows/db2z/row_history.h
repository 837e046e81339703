#pragma once

#include "codec/rows/db2z/bodies.h"
#include "codec/rows/db2z/row_images.h"

namespace arclog::rows {

/// What one record did to a row. The rows have their headers, and may be compressed.
struct RowChange {
  Operation operation = Operation::insert;
  bool partial = false;  ///< Then the two are only the logged bytes, at `offset`.
  u32 offset = 0;
  Bytes before;
  Bytes after;
};

/// Follows each row through the log, to complete partial updates and to prove the layout.
class RowHistory {
 public:
  explicit RowHistory(const BodyLayout& layout) : layout_(layout) {}

  /// As the entry has it. Lengths that do not add up are Fault::damaged.
  [[nodiscard]] RowChange logged(const Entry& entry) const;

  /// The result lasts until the next call. A record that breaks a rule is Fault::damaged, and its
  /// row is forgotten.
  RowChange apply(const LogRecord& record, const Entry& entry);
  /// For each of a group's records of a page, before `apply`. True if the page's previous change is
  /// in the time that was read, and was not seen.
  bool follow(const LogRecord& record);
  [[nodiscard]] Lrsn previous_lrsn(const LogRecord& record) const {
    return Lrsn::from_clock(0, previous_point(record), 0);
  }
  bool has_rows(const LogRecord& record) { return page_of(record).has_rows(); }

  /// Whether a record of a group says that its page was last changed at an earlier LRSN.
  [[nodiscard]] bool is_first_of_its_lrsn(const LogRecord& record) const;
  RowImages::Image last_image(const LogRecord& record, const Entry& entry) {
    return page_of(record).find(entry.row);
  }
  RowImages& images() { return images_; }

 private:
  RowImages::Page& page_of(const LogRecord& record) {
    return images_.page(record.object.value_or(0), record.page.value_or(0));
  }
  /// In the precision of `clock_of`. 0 if the record does not say.
  [[nodiscard]] u64 previous_point(const LogRecord& record) const;
  [[nodiscard]] bool is_row(Bytes bytes) const;
  void complete(RowChange& change, Bytes known, u16 obid);

  const BodyLayout& layout_;
  RowImages images_;
  Buffer before_;
  Buffer after_;
};

}  // namespace arclog::rows
