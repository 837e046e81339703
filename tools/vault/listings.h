#pragma once

#include "bsds/inventory.h"
#include "bsds/text.h"
#include "tools/vault/contents.h"

namespace arclog::vault {

/// The newest log map of each member among the stored DSNJU004 listings. `notes` says which files
/// were taken, and which newer ones could not be read.
bsds::Inventory newest_listings(const Contents& contents, const bsds::TextForm& form,
                                FileSystem& files, WorkspacePool& pool, bsds::Notes& notes);

}  // namespace arclog::vault
