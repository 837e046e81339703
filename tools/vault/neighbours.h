#pragma once

#include "tools/vault/stored.h"
#include "tools/vault/vault.h"

// How a new archive fits those that are stored, in a time that does not grow with their number.
// Two kinds of note make that so. A lost one is made again from the first files in the folder.
namespace arclog::vault {

/// The first WAL binds a source to its cluster. WAL of any other is Fault::conflict.
void require_same_cluster(const Vault& vault, const Stored& file, WorkspacePool& pool);

struct Fit {
  std::optional<Stored> before;
  std::string misfit;  ///< What is wrong between the two, in words, or nothing.
};

/// Notes that a file has been stored, and finds the one before it.
Fit note_arrival(const Vault& vault, const Stored& file, WorkspacePool& pool);

}  // namespace arclog::vault
