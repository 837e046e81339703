#pragma once

#include <map>

#include "codec/rows/change.h"
#include "codec/rows/text_decoder.h"

namespace arclog::rows {

/// Fills the rows of one table, a column at a time and in their order.
class RowBuilder {
 public:
  /// A table that has a refusal, or a CCSID that is not known, is Fault::damaged.
  RowBuilder(const Table& table, std::map<u32, TextDecoder>& decoders);

  /// `size` is that of the logged row.
  void start(Row& row, size_t size);
  void add(Row::State state) {
    row_->cells[column_++] = {static_cast<u32>(out_ - row_->text.data()), 0, state};
  }
  /// `write(column, bytes, out)` is for what is not text. It returns the end, or null for no value
  /// of the type, which is Fault::damaged.
  void add(Bytes value, auto write) {
    char* end = texts_[column_] != nullptr ? texts_[column_]->decode(value, out_)
                                           : write(table_.columns[column_], value, out_);
    if (end == nullptr) [[unlikely]] {
      fail();
    }
    row_->cells[column_++] = {static_cast<u32>(out_ - row_->text.data()),
                              static_cast<u32>(end - out_), Row::State::value};
    out_ = end;
  }

  /// Of the next column.
  [[noreturn]] void fail() const;
  [[noreturn]] static void misfit(size_t size);

 private:
  const Table& table_;
  std::vector<TextDecoder*> texts_;  ///< By column.
  Row* row_ = nullptr;
  size_t column_ = 0;
  char* out_ = nullptr;
};

/// One for each table that is asked for.
class RowBuilders {
 public:
  RowBuilder& of(const Table& table) {
    return builders_.try_emplace(table.index, table, texts_).first->second;
  }

 private:
  std::map<u32, TextDecoder> texts_;
  std::map<size_t, RowBuilder> builders_;
};

}  // namespace arclog::rows
