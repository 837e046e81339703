#pragma once

#include "tools/remote/targets.h"
#include "tools/vault/contents.h"

namespace arclog::remote {

/// A file that a target should have.
struct Parcel {
  enum class Kind : u8 { note, archive, parity };

  [[nodiscard]] bool is_cluster() const { return kind == Kind::note && own.ends_with("/cluster"); }

  Kind kind = Kind::note;
  std::string own;   ///< Its path in the vault.
  std::string name;  ///< And at the target.
  u64 size = 0;
  Time modified;
  Time arrived;
  const vault::Stored* file = nullptr;  ///< Of an archive or its parity.
};

/// In the order of shipping: dictionaries, and then the oldest first, each archive with the files
/// that go with it. It points into `contents`.
std::vector<Parcel> manifest(const vault::Vault& vault, const vault::Contents& contents,
                             const Target& target);

/// Just that file, with its parity and the note of its source's cluster.
std::vector<Parcel> manifest_of(const vault::Vault& vault, const vault::Stored& file,
                                const Target& target);

}  // namespace arclog::remote
