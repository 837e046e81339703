#pragma once

#include "codec/base/workers.h"
#include "tools/vault/vault.h"

namespace arclog::vault {

/// Writes a stored file's original to `out`, and publishes that once its hash has matched.
void restore_file(FileSystem& files, const Path& stored, OutputFile& out, const Workers& workers);

/// Whether `name` is stored. It returns false only if a recovery may take that for the end of the
/// log. If the vault is not mounted, or the name is that of a hole in the WAL, it throws.
bool is_stored(const Vault& vault, const std::string& name, WorkspacePool& pool);

/// Refuses a segment that holds another's WAL, which a server would take for the end of the log.
void require_own_wal(const Vault& vault, const std::string& name, WorkspacePool& pool);

/// Whether an open file holds just the original of a stored one.
bool holds_original(const InputFile& file, const Path& stored, FileSystem& files,
                    WorkspacePool& pool);

}  // namespace arclog::vault
