#pragma once

#include <unordered_map>

#include "tools/capture/target.h"

namespace arclog::capture {

/// Turns the rows of one CD table into statements on its target.
class TargetTable {
 public:
  /// `name` is the target's, as SQL. All arguments must outlive this.
  TargetTable(const Registration& source, std::string name, const recovery::SqlWriter& names,
              Target& target)
      : source_(source), name_(std::move(name)), names_(names), target_(target) {}

  void create();
  /// The row has the columns of `Registration::cd_columns`.
  void apply(const sqlite::Statement& row, Seq commit, Seq intent);

 private:
  struct Plan {
    size_t statement = 0;
    std::vector<int> columns;  ///< The CD row's, for each parameter.
  };

  [[nodiscard]] bool lacks(size_t column, Absence what) const {
    return ((shape_[1 + column] - '0') & what) != 0;
  }
  [[nodiscard]] std::string name_of(size_t column) const {
    return names_.identifier(source_.table.columns[column].name);
  }
  std::string condition(const Origin& origin, Plan& plan) const;
  [[nodiscard]] Plan make_plan(const Origin& origin) const;

  const Registration& source_;
  std::string name_;
  const recovery::SqlWriter& names_;
  Target& target_;
  std::string shape_;  ///< Of the current row: its operation, then its ARCLOG_ABSENT in full.
  std::unordered_map<std::string, Plan> plans_;
  std::vector<Value> values_;
};

}  // namespace arclog::capture
