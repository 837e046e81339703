#pragma once

#include "codec/rows/row_builder.h"

namespace arclog::rows {

/// Turns the column data of one table's rows, in basic or reordered row format, into values.
class RowDecoder {
 public:
  RowDecoder(const Table& table, std::map<u32, TextDecoder>& decoders);

  /// Bytes that do not fit the table in every way are Fault::damaged.
  void decode(Bytes data, Row& row);

 private:
  bool split_reordered(Bytes data);
  bool split_basic(Bytes data);
  void split_either(Bytes data, Row& row);
  /// For a row that splits both ways, and was last split as a reordered one.
  void choose(Bytes data, Row& row);
  void read_fields(Bytes data, Row& row);

  const Table& table_;
  RowBuilder builder_;
  std::vector<Bytes> fields_;  ///< With their null bytes.
  size_t fixed_size_ = 0;
  size_t varying_count_ = 0;
  bool seen_basic_ = false;  ///< A row has fitted only that format.
  bool seen_reordered_ = false;
};

}  // namespace arclog::rows
