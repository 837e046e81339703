#pragma once

#include "codec/model/table.h"

// How classes and their plans are stored. Reading checks every index that the decoder will use.
namespace arclog::model {

void put_classes(const Tables& tables, Writer& notes);
/// `size` is that of the block.
void get_classes(Cursor& notes, size_t size, Tables& tables);

void put_plan(const Plan& plan, Writer& notes);
void get_plan(Cursor& notes, const Tables& tables, Table& table);

/// By column, whether it is a row column that no prediction or span covers.
std::vector<bool> plain_columns(const Table& table, int step);

}  // namespace arclog::model
