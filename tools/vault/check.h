#pragma once

#include "bsds/log_index.h"
#include "tools/vault/contents.h"

namespace arclog::vault {

struct Finding {
  std::string_view kind;
  std::string subject;  ///< A log, or a file.
  std::string text;
  std::optional<Range<Rba>> rbas;
};

/// The map that lists a log's archives, or null.
const bsds::LogIndex* map_of(const Log& log, std::span<const bsds::LogIndex> maps);

/// All that the summaries show to be wrong, but for unreadable files. `maps` account for the gaps
/// and overlaps that restarts have left.
std::vector<Finding> check_chains(const Vault& vault, const Contents& contents,
                                  std::span<const bsds::LogIndex> maps, WorkspacePool& pool);

}  // namespace arclog::vault
