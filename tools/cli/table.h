#pragma once

#include <string>
#include <vector>

namespace arclog::cli {

/// Text in columns, with control characters written out.
class Table {
 public:
  using Row = std::vector<std::string>;

  /// A heading that starts with > has its column aligned to the right.
  explicit Table(Row headings);

  void add(Row row) { rows_.push_back(std::move(row)); }
  [[nodiscard]] const std::vector<Row>& rows() const { return rows_; }  ///< With the headings.
  [[nodiscard]] bool right_aligned(size_t column) const { return right_.at(column); }
  [[nodiscard]] bool empty() const { return rows_.size() == 1; }
  /// A column whose cells are all empty is left out.
  [[nodiscard]] std::string render() const;

 private:
  std::vector<Row> rows_;
  std::vector<bool> right_;
};

}  // namespace arclog::cli
