#pragma once

#include <vector>

#include "codec/base/log_point.h"

namespace arclog {

/// A set of log positions, as ranges in order that neither touch nor overlap.
class RbaSet {
 public:
  RbaSet() = default;
  explicit RbaSet(std::vector<Range<Rba>> ranges);

  [[nodiscard]] const std::vector<Range<Rba>>& ranges() const { return ranges_; }
  [[nodiscard]] bool empty() const { return ranges_.empty(); }
  [[nodiscard]] bool covers(const Range<Rba>& range) const;
  [[nodiscard]] bool overlaps(const Range<Rba>& range) const;
  /// What lies between its ranges.
  [[nodiscard]] RbaSet gaps() const;

  friend RbaSet operator+(const RbaSet& a, const RbaSet& b);
  friend RbaSet operator-(const RbaSet& a, const RbaSet& b);
  friend RbaSet operator&(const RbaSet& a, const RbaSet& b) { return a - (a - b); }

 private:
  /// The first range that does not end before `position`.
  [[nodiscard]] std::vector<Range<Rba>>::const_iterator reaching(Rba position) const;

  std::vector<Range<Rba>> ranges_;
};

}  // namespace arclog
