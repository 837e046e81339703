#pragma once

#include "tools/vault/stored.h"
#include "tools/vault/vault.h"

// Db2 LUW uses a log file's name again after a restore, so a vault keeps versions of it.
namespace arclog::vault {

/// The versions of a name that are stored, in the order in which they came.
std::vector<u32> versions_of(const Vault& vault, const std::string& name);

/// The stored file of that name on the way to the latest log chain, or to the one `back` places
/// before it.
std::optional<Path> find_log(const Vault& vault, const std::string& name, u64 back,
                             WorkspacePool& pool);

/// The log files in the chain folders of a LOGARCHMETH1 DISK: tree, relative to `root`.
std::vector<std::string> list_disk_tree(const Path& root);
/// For a file in such a tree: INSTANCE.DATABASE.NODE0000, and its log stream unless that is the
/// first.
std::optional<std::string> source_in_tree(const Path& file);

/// What such a file is stored as.
std::string name_in_tree(const Path& file);

/// Whether a file is a log in a folder where Db2 may still need it.
bool is_active_log(const Path& file);

}  // namespace arclog::vault
