#pragma once

#include "codec/model/table.h"

namespace arclog::model {

/// Stored differences are centred here, so that small ones of either sign carry nothing.
inline constexpr u8 kNoDifference = 0x80;

/// One byte of a field's difference, for `rows` rows. `carries` passes on to the next byte.
void subtract(const u8* actual, const u8* predicted, i8* carries, u8* residues, size_t rows);

/// Stores the residues of all of a class's predictions.
void put_predicted(const Tables& tables, const Table& table, ColumnWriter& out);

/// Fills in the predicted columns. The others, and all linked classes, must be there already.
void get_predicted(const Tables& tables, Table& table, ColumnReader& in);

}  // namespace arclog::model
