#pragma once

#include "tools/vault/contents.h"

namespace arclog::vault {

/// The log from `position` on must stay.
struct Restraint {
  Rba position;
  std::string_view kind;
  std::string reason;
};

/// What a recovery that starts at `cut` needs of the log before that: the last completed checkpoint
/// and, for Db2, the units that are open there, but for those in `closed`.
std::vector<Restraint> restart_needs(const Log& log, Rba cut, const std::set<u64>& closed,
                                     FileSystem& files, const Workers& workers);

}  // namespace arclog::vault
