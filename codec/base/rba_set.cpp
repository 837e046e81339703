#include "codec/base/rba_set.h"

#include <algorithm>

namespace arclog {

RbaSet::RbaSet(std::vector<Range<Rba>> ranges) {
  std::ranges::sort(ranges);
  for (const Range<Rba>& range : ranges) {
    if (!empty() &&
        (range.first <= ranges_.back().last || range.first - 1 == ranges_.back().last)) {
      ranges_.back().last = std::max(ranges_.back().last, range.last);
    } else {
      ranges_.push_back(range);
    }
  }
}

std::vector<Range<Rba>>::const_iterator RbaSet::reaching(Rba position) const {
  return std::ranges::lower_bound(ranges_, position, {}, &Range<Rba>::last);
}

bool RbaSet::covers(const Range<Rba>& range) const {
  const auto found = reaching(range.last);
  return found != ranges_.end() && found->first <= range.first;
}

bool RbaSet::overlaps(const Range<Rba>& range) const {
  const auto found = reaching(range.first);
  return found != ranges_.end() && found->first <= range.last;
}

RbaSet RbaSet::gaps() const {
  return empty() ? RbaSet() : RbaSet({{ranges_.front().first, ranges_.back().last}}) - *this;
}

RbaSet operator+(const RbaSet& a, const RbaSet& b) {
  std::vector<Range<Rba>> both = a.ranges_;
  both.append_range(b.ranges_);
  return RbaSet(std::move(both));
}

RbaSet operator-(const RbaSet& a, const RbaSet& b) {
  RbaSet rest;
  for (Range<Rba> range : a.ranges_) {
    bool left = true;
    for (auto hole = b.reaching(range.first);
         left && hole != b.ranges_.end() && hole->first <= range.last; ++hole) {
      if (range.first < hole->first) {
        rest.ranges_.push_back({range.first, hole->first - 1});
      }
      left = hole->last < range.last;
      range.first = hole->last + 1;
    }
    if (left) {
      rest.ranges_.push_back(range);
    }
  }
  return rest;
}

}  // namespace arclog
