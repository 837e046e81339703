#pragma once

#include <variant>

#include "tools/print/filter.h"

namespace arclog::recovery {

using CopyPoint = std::variant<Rba, Lrsn>;

struct Limits {
  std::optional<double> seconds;  ///< From a unit's first record to its last.
  std::optional<double> rows;
  std::optional<double> rollback_percent;
};

struct Thresholds {
  /// From TOML. A fault is Fault::damaged.
  static Thresholds parse(std::string_view toml,
                          const std::function<CopyPoint(const std::string&)>& point_of);

  Limits all;
  std::map<std::string, Limits> plans;
  double least_units = 1;  ///< A plan with fewer has no rollback rate.
  std::optional<double> changes_since_copy;
  std::optional<CopyPoint> copy;    ///< For the table spaces that have none of their own.
  std::map<u64, CopyPoint> copies;  ///< By object.
};

struct PlanUse {
  struct Worst {
    double value = 0;
    Rba unit;
    u32 member = 0;
  };

  u64 units = 0;
  u64 rollbacks = 0;
  u64 rows = 0;
  Worst longest;
  Worst largest;

  [[nodiscard]] double rollback_percent() const {
    return 100 * static_cast<double>(rollbacks) / static_cast<double>(std::max<u64>(units, 1));
  }
};

struct SpaceUse {
  std::string name;  ///< From a page set record.
  u64 changes = 0;   ///< Since its copy. Compensations count, since a recovery applies them too.
  std::optional<CopyPoint> copy;
};

struct Violation {
  std::string_view rule;
  std::string subject;
  double value = 0;
  double limit = 0;
  std::optional<PlanUse::Worst> unit;
};

struct StandardsReport {
  std::map<std::string, PlanUse> plans;
  std::map<u64, SpaceUse> spaces;
  std::vector<Violation> violations;
  bool has_page_sets = true;  ///< If not, the spaces are tables, and have only their names.
};

struct UnitFilter {
  print::Who who;
  std::vector<Rba> units;
  std::vector<rows::Operation> operations;
  std::set<u64> objects{};
};

/// Units that are still open count as far as they go.
StandardsReport check_standards(reader::Reader& log, const rows::Bodies& bodies,
                                const Thresholds& thresholds, const UnitFilter& filter,
                                const std::function<void(const reader::Problem&)>& on_problem);

}  // namespace arclog::recovery
