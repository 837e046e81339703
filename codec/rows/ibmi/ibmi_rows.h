#pragma once

#include "codec/rows/row_builder.h"

namespace arclog::rows {

/// A row as a unit keeps it: the count of its null indicators in two bytes, those, and its data.
void pack_ibmi_row(Bytes nulls, Bytes data, Buffer& packed);

/// No bytes are a row that the journal did not record. One that does not fit is Fault::damaged.
void decode_ibmi_row(const Table& table, Bytes packed, RowBuilder& builder, Row& row);

}  // namespace arclog::rows
