#pragma once

#include "bsds/log_index.h"

namespace arclog::bsds {

struct Location {
  struct Need {
    const LogEntry* entry;
    unsigned copy;
    bool active;
  };

  /// Copy 1, then copy 2. An active log is named only for what its copy has not archived.
  std::vector<Need> needs;
  std::vector<std::string> missing;  ///< The parts that neither copy holds, in words.
};

/// The volumes that a range of the log needs. An absent end leaves the range open there.
Location locate(const LogIndex& index, const std::optional<LogPoint>& from,
                const std::optional<LogPoint>& to);

}  // namespace arclog::bsds
