#pragma once

#include "codec/base/workers.h"
#include "tools/vault/vault.h"

namespace arclog::vault {

/// WAL segments that are decoded before a recovery asks for them, in a hidden folder beside their
/// destination. It is only a cache: a file from it counts once its hash matches the vault's, and
/// no failure here fails a restore.
class ReadAhead {
 public:
  ReadAhead(const Vault& vault, Path destination, WorkspacePool& pool);

  /// Renames `name` to the destination if it is ready, or once the process that writes it is done.
  bool deliver(const std::string& name);
  /// Returns those of the `count` stored segments after `name` that are still to be decoded, and
  /// drops all others.
  std::vector<std::string> plan(const std::string& name, size_t count);
  /// Passes over those that another process has begun.
  void decode(const std::vector<std::string>& names);
  /// Removes the folder.
  void clear();

 private:
  const Vault& vault_;
  FileSystem& files_;
  Path destination_;
  Path folder_;
  WorkspacePool& pool_;
};

}  // namespace arclog::vault
