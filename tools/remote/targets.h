#pragma once

#include <map>

#include "tools/remote/address.h"
#include "tools/vault/vault.h"

namespace arclog::remote {

/// Where a vault ships to.
struct Target {
  /// The same for the same place and redirection, named or not.
  [[nodiscard]] std::string id() const;
  [[nodiscard]] std::string title() const { return name.empty() ? Address(address).label() : name; }
  /// A source's name at the target. Nothing if it is not shipped there.
  [[nodiscard]] std::optional<std::string> redirect(const std::string& own) const;
  friend bool operator==(const Target&, const Target&) = default;

  std::string name;  ///< Empty if it was only given on a command line.
  std::string address;
  std::string source;  ///< Empty for all.
  std::string prefix;
  std::string strip;
  std::string log;  ///< With `from`, as in a Hold: earlier archives are not shipped.
  std::string from;
  bool sync = false;
  bool active = true;
};

/// The named ones, by name. One that cannot be read is Fault::damaged.
std::vector<Target> read_targets(const vault::Vault& vault);
/// Returns false if the name is taken and `replace` is not set.
bool write_target(const vault::Vault& vault, const Target& target, bool replace);
void remove_target(const vault::Vault& vault, const Target& target);

/// What a vault remembers of its shipments to a target.
struct Contact {
  Target target;  ///< As it is stored, its address has no parameters.
  bool has_vault = false;
  u64 batch_size = 1024 * kMiB;  ///< It shrinks where transfers fail.
  std::string error;             ///< Of the last attempt.
};

/// Of one of a target's own files in the vault, whose folder may be missing.
Path shipping_path(const vault::Vault& vault, const std::string& id, std::string_view suffix);
void prepare_shipping(const vault::Vault& vault);
Contact read_contact(const vault::Vault& vault, const Target& target);
void write_contact(const vault::Vault& vault, const Contact& contact);
/// By their ids.
std::map<std::string, Contact> read_contacts(const vault::Vault& vault);

}  // namespace arclog::remote
