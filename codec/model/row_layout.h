#pragma once

#include "codec/model/table.h"

// Finds the parts that line up in records of varying length.
namespace arclog::model {

struct PoolLayouts {
  RowLayout plain;
  /// For records that hold their text twice, as a before and an after image do.
  std::optional<RowLayout> folded;
};

/// No sample is shorter than `least_head`.
PoolLayouts learn_row_layouts(std::span<const Bytes> samples, u32 least_head);

/// Whether a record can take a folded layout.
inline bool folds(Bytes record, const RowLayout& layout) {
  if (record.size() < layout.width() || (record.size() - layout.width()) % 2 != 0) {
    return false;
  }
  const size_t size = layout.text_size(static_cast<u32>(record.size()));
  return same_bytes(record.subspan(layout.head, size),
                    record.subspan(layout.head + size + layout.middle, size));
}

}  // namespace arclog::model
