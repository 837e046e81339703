#pragma once

#include "codec/container/block_codec.h"
#include "tools/vault/stored.h"
#include "tools/vault/vault.h"

namespace arclog::vault {

struct OffloadOptions {
  container::Codec codec = container::Codec::record;
  unsigned parity = 0;
  /// Whether a file that is named like an archive, and is no log or is plainly cut, is
  /// Fault::damaged.
  bool logs_only = false;
  /// Whether a wrapper that holds nothing but a log is dropped. The log then compresses far better.
  bool unwrap = false;
  /// Whether other bytes under a Db2 LUW log's name are stored beside it, even if they show no
  /// other chain.
  bool keeps_versions = false;
  std::function<void(size_t)> on_read;
};

enum class Arrival : u8 { stored, known, completed, healed };

struct Offloaded {
  Arrival arrival;
  Stored file;
};

/// Returns only once the file's bytes are verified and durable in the vault. Other bytes under its
/// name, or WAL of another cluster, are Fault::conflict. A file named *.arcz stands for its
/// original.
Offloaded offload(const Vault& vault, const InputFile& input, const std::string& file_name,
                  const OffloadOptions& options, const Workers& workers);

}  // namespace arclog::vault
