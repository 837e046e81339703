#pragma once

#include "tools/vault/expire.h"

// Each source of a vault has a dictionary store.
namespace arclog::vault {

/// `folder` is the source's.
Path dictionary_folder(const Path& folder);
Path make_dictionary_folder(const Vault& vault);

/// Harvests a Db2 archive that has just been stored. A record may run on from `before`, the archive
/// before it, which may be null. Returns what could not be read, in words.
std::vector<std::string> harvest_arrival(const Vault& vault, const Stored& file,
                                         const Stored* before, const Workers& workers);

/// Removes the dictionaries that had ended before the oldest archive that is left.
void expire_dictionaries(const Vault& vault, const Contents& contents,
                         std::span<const Expiry> done);

}  // namespace arclog::vault
