#pragma once

#include "codec/model/table.h"

// A span's columns are stored as one value a row. A value goes to the text when it first occurs,
// and is afterwards named by its number.
namespace arclog::model {

/// A span's values, numbered. It lives in the arena.
struct NumberedSpan {
  Bytes distinct;  ///< The new values, one after another.
  Bytes high;      ///< By row: 0 for a new value, else 1 + its number / 256.
  Bytes low;       ///< For each row with no new value: its number % 256.
};

/// Nothing, if the span's columns would be smaller each on its own.
std::optional<NumberedSpan> number_span(std::span<const Column> columns, size_t rows, Arena& arena);

void get_span(ColumnReader& in, size_t rows, std::span<Column> columns, Arena& arena);

}  // namespace arclog::model
