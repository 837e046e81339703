#pragma once

#include "tools/vault/vault.h"

namespace arclog::vault {

/// Keeps `expire` from removing the log from a point on.
struct Hold {
  std::string name;
  std::string source;  ///< Empty for all.
  std::string log;     ///< A word that the logs answer to. Empty for all.
  std::string from;    ///< A log point. Empty for the whole log.
  std::string reason;
  std::string placed;  ///< When.
};

/// By name. One that cannot be read is Fault::damaged.
std::vector<Hold> read_holds(const Vault& vault);
/// The caller has the vault's lock. Returns false if the name is taken and `replace` is not set.
bool place_hold(const Vault& vault, const Hold& hold, bool replace);
/// An unknown name is Fault::absent.
void release_hold(const Vault& vault, const std::string& name);

}  // namespace arclog::vault
