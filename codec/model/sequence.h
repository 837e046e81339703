#pragma once

#include "codec/model/table.h"

// The order of the records: each one's unit and class, and its length, time and flags. All of it is
// stored in columns of the classes, so that a class serves as the context for what follows it.
namespace arclog::model {

/// By record, in the arena.
struct Sequence {
  MutableBytes class_of;
  MutableBytes slot_of;  ///< A small number that stands for the unit while it is active.
};

/// Returns each record's slot. `costs` gains the stored bytes of each class.
MutableBytes put_sequence(Tables& tables, Bytes class_of, ColumnWriter& columns,
                          std::span<size_t> costs);

/// Fills in the lengths, units, times and flags of `records`. Their bytes must fit in `size`.
Sequence get_sequence(Tables& tables, size_t size, ColumnReader& columns, Records& records);

}  // namespace arclog::model
