#pragma once

#include "codec/model/sequence.h"

namespace arclog::model {

/// Undoes `encode` in two steps, between which a framing places the records.
class Decoder {
 public:
  /// Reads the records' lengths, units, times, flags and numbers, for a block of `size` bytes.
  /// Arena::kSlack bytes after the data of `in` must be readable.
  Decoder(Cursor& in, size_t size, Workspace& workspace);

  Records& records() { return records_; }

  /// Writes each record, in one piece, at its offset. The caller has filled in the offsets, the
  /// base, the byte order and the unit ids, and has checked that every record fits in `block`.
  void write(MutableBytes block);

 private:
  void get_columns(Table& table);
  void write_rows(const Table& table, MutableBytes block);
  void write_texts(const Table& table, MutableBytes block);

  Arena& arena_;
  Records records_;
  ColumnReader columns_;
  Cursor runs_;
  Tables tables_;
  Sequence sequence_;
};

}  // namespace arclog::model
