#pragma once

#include <set>
#include <unordered_set>

#include "bsds/deck/deck.h"

namespace arclog::bsds {

/// What IDCAMS LISTCAT output shows of the host's catalog.
class Listcat {
 public:
  /// Adds a job's output. One with no sign of LISTCAT is Fault::damaged.
  void read(std::string text);

  /// Migrated data sets are listed too.
  [[nodiscard]] bool lists(const DataSetName& name) const { return names_.contains(name.text()); }
  /// Whether a command that ran to its end, with no filter, would have listed it and did not.
  [[nodiscard]] bool proves_gone(const DataSetName& name) const;
  [[nodiscard]] const std::unordered_set<std::string>& names() const { return names_; }
  /// The earliest in its page headers, by the host's local clock.
  [[nodiscard]] std::optional<Time> time() const { return time_; }
  /// Why commands prove nothing gone.
  [[nodiscard]] const Notes& doubts() const { return doubts_; }

 private:
  class Reader;

  std::unordered_set<std::string> names_;
  std::unordered_set<std::string> not_found_;
  std::set<std::string>
      scopes_;  ///< Patterns in which * is one qualifier and a last ** is several.
  std::optional<Time> time_;
  Notes doubts_;
};

}  // namespace arclog::bsds
