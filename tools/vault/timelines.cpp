#include "tools/vault/timelines.h"

namespace arclog::vault {

std::map<u32, RbaSet> Timelines::holes() const {
  std::map<u32, RbaSet> found;
  for (const auto& [timeline, own] : stored) {
    found[timeline] = found[timeline] + own.gaps();
    const auto history = histories.find(timeline);
    if (history == histories.end() || segment_size == 0) {
      continue;
    }
    std::vector<wal::Ancestor> way = history->second;
    way.push_back({timeline, own.ranges().back().last + 1});
    Rba start;
    bool begun = false;
    for (const wal::Ancestor& step : way) {
      // The segment in which a timeline ends is whole only on the next one.
      const Rba end = step.end - step.end.low % segment_size;
      const auto held = stored.find(step.timeline);
      const RbaSet there = held != stored.end() ? held->second : RbaSet();
      const RbaSet met = start < end ? RbaSet({{start, end - 1}}) & there : RbaSet();
      if (start < end && (begun || !met.empty())) {
        const RbaSet needed({{begun ? start : met.ranges().front().first, end - 1}});
        found[step.timeline] = found[step.timeline] + (needed - there);
        begun = true;
      }
      start = end;
    }
  }
  return found;
}

}  // namespace arclog::vault
