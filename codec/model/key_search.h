#pragma once

#include "codec/model/table.h"

namespace arclog::model {

/// Up to kKeyLinks keys, such as a page number, whose latest row resembles a row more than the row
/// just before it does. The costs are by column, for `sample_rows` rows, before and after
/// prediction.
std::vector<Key> search_keys(const Tables& tables, const Table& table,
                             std::span<const u32> plain_costs, std::span<const u32> costs,
                             size_t sample_rows);

}  // namespace arclog::model
