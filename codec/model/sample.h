#pragma once

#include "codec/model/table.h"

namespace arclog::model {

inline constexpr size_t kMaxSampleRows = 192;

/// The estimated size of a column's sample, in kBit units.
u32 sample_cost(Bytes sample);

/// A few rows of one class and of the rows that they link to. All learning is done on these.
class Sample {
 public:
  /// Memory comes from the tables' arena.
  Sample(const Tables& tables, const Table& table, size_t size);

  [[nodiscard]] size_t size() const { return size_; }
  [[nodiscard]] std::span<const u32> rows() const { return rows_[kSelf]; }

  /// Makes a link usable. `linked_row` maps a row of the class to the row that it links to.
  void add_link(u8 link, auto linked_row) {
    const std::span<u32> linked = tables_.arena().take<u32>(size_);
    std::ranges::transform(rows(), linked.begin(), linked_row);
    add_rows(link, linked);
  }

  /// The column in the linked rows.
  Bytes column(u8 link, size_t index);

  struct Source {
    u8 link;
    u16 column;
  };
  /// Up to `count` columns that move most nearly as the class's own column `target` does.
  std::vector<Source> likely_sources(size_t target, size_t count);

 private:
  void add_rows(u8 link, std::span<const u32> rows);
  void add_movement(Bytes column, Buffer& movements) const;

  const Tables& tables_;
  const Table& table_;
  size_t size_;
  std::array<std::span<const u32>, kLinks> rows_;
  std::array<std::vector<const u8*>, kLinks> columns_;
  std::vector<Source> sources_;
  Buffer movements_;  ///< For each source, its differences between sampled rows.
};

}  // namespace arclog::model
