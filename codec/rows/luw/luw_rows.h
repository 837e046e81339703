#pragma once

#include "codec/rows/row_builder.h"

namespace arclog::rows {

/// Turns a Db2 LUW row, with its header, into values. One that does not fit is Fault::damaged.
void decode_luw_row(const Table& table, Bytes logged, std::endian order, RowBuilder& builder,
                    Row& row);

}  // namespace arclog::rows
