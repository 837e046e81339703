#pragma once

#include <bitset>

#include "codec/model/effort.h"
#include "codec/model/sample.h"

namespace arclog::model {

/// Predictions for one class, with what each column is then expected to cost.
struct Fields {
  std::vector<Prediction> predictions;  ///< In an order in which they can be undone.
  std::vector<u32> costs;               ///< Of the sample, by column.
};

/// Chooses, column by column from the least significant end, the source that leaves least to store.
/// `plain_costs` are the columns' costs unpredicted; `links` are the ones that `sample` has.
Fields search_fields(const Tables& tables, const Table& table, Sample& sample,
                     std::span<const u32> plain_costs, std::bitset<kLinks> links,
                     const Effort& effort);

}  // namespace arclog::model
