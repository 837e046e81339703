#pragma once

#include "tools/vault/space.h"

namespace arclog::vault {

/// One log's archives as the space report counts them, from a vault or from a log map.
struct Ledger {
  struct Entry {
    u32 copy = 0;
    Usage usage;
    std::optional<Range<Rba>> rbas;
    std::optional<Range<Time>> times;
    std::optional<Time> day;  ///< A time on the day that it counts for.
  };

  std::string label;
  u32 member = 0;
  std::vector<Entry> entries;
  Rba newest;  ///< The last position of the newest archive.
  std::optional<Wrap> wrap;
};

/// Fills in the members, days, windows, growth and costs. The totals must be there already.
void add_ledgers(SpaceReport& report, const std::vector<Ledger>& ledgers,
                 const std::vector<u64>& retentions);

}  // namespace arclog::vault
