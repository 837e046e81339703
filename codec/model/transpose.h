#pragma once

#include "codec/model/table.h"

// Rows to columns and back.
namespace arclog::model {

/// Where a run of adjacent bytes of each row lies in memory.
template <class Byte>
struct Piece {
  std::span<Byte* const> ends;  ///< One past the piece's last byte, for each row.
  /// Whether the kTile - 1 bytes before the piece may be touched. If not, it must be kTile wide.
  bool room_before = false;
};

/// Fills `columns` from the rows. Bytes where `mask` is 0 read as 0; past its end all count.
void rows_to_columns(const Piece<const u8>& piece, Bytes mask, std::span<Column> columns,
                     Arena& arena);

/// Writes `columns` to the rows. With `room_before`, it may overwrite bytes before the piece.
void columns_to_rows(std::span<const Column> columns, const Piece<u8>& piece);

}  // namespace arclog::model
