#pragma once

#include "tools/vault/stored.h"
#include "tools/vault/vault.h"

// How a new archive fits those that are stored, in a time that does not grow with their number.
// Two kinds of note make that so. A lost one is made again from the first files in the folder.
namespace arclog::vault {

/// The first WAL binds a source to its cluster. WAL of any other is Fault::conflict.
void require_same_cluster(const Vault& vault, const Stored& file, WorkspacePool& pool);

/// Notes that a file has been stored. Returns what is wrong between it and the one before it, in
/// words, or nothing.
std::string note_arrival(const Vault& vault, const Stored& file, WorkspacePool& pool);

}  // namespace arclog::vault
