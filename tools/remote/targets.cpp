#include "tools/remote/targets.h"

#include <nlohmann/json.hpp>

#include "codec/base/checksum.h"

namespace arclog::remote {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Target, name, address, source, prefix, strip, log, from, sync,
                                   active)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Contact, target, has_vault, batch_size, error)

namespace {

constexpr std::string_view kRemotes = "remotes";
constexpr std::string_view kShipping = "shipping";
constexpr std::string_view kContact = ".json";

std::string text_of(const nlohmann::json& json) {
  return json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
}

std::vector<std::string> visible_names(const vault::Vault& vault, std::string_view inner) {
  const Path folder = vault.root() / kOwnFolder / inner;
  std::vector<std::string> names =
      present(folder) ? list_folder(vault.files(), folder) : std::vector<std::string>{};
  std::erase_if(names, [](const std::string& name) { return name[0] == '.'; });
  std::ranges::sort(names);
  return names;
}

template <class T>
std::optional<T> read_json(const vault::Vault& vault, const Path& path) try {
  const std::optional<std::string> text = vault::read_note(vault.files(), path);
  return text ? std::optional(nlohmann::json::parse(*text).get<T>()) : std::nullopt;
} catch (const nlohmann::json::exception&) {
  throw Error(Fault::damaged, path.string() + " is damaged. Remove it, and add its remote again");
}

}  // namespace

std::string Target::id() const {
  return fmt::format(
      "{:016x}",
      checksum(bytes_of(fmt::format("{}\n{}\n{}", Address(address).at(), prefix, strip))));
}

std::optional<std::string> Target::redirect(const std::string& own) const {
  if ((!source.empty() && own != source) ||
      (!strip.empty() && own != strip && !own.starts_with(strip + "."))) {
    return std::nullopt;
  }
  const std::string rest = strip.empty() ? own : own.substr(std::min(own.size(), strip.size() + 1));
  return prefix + (prefix.empty() || rest.empty() ? "" : ".") + rest;
}

std::vector<Target> read_targets(const vault::Vault& vault) {
  std::vector<Target> targets;
  for (const std::string& name : visible_names(vault, kRemotes)) {
    if (std::optional<Target> target =
            read_json<Target>(vault, vault.root() / kOwnFolder / kRemotes / name)) {
      targets.push_back(*std::move(target));
    }
  }
  return targets;
}

bool write_target(const vault::Vault& vault, const Target& target, bool replace) {
  vault::require_name(target.name, "a remote");
  return vault::write_note(vault.files(),
                           vault::own_folder(vault.files(), vault.root(), kRemotes) / target.name,
                           text_of(target), replace);
}

void remove_target(const vault::Vault& vault, const Target& target) {
  const Path folder = vault.root() / kOwnFolder / kRemotes;
  remove_file(vault.files(), folder / target.name);
  sync_folder(vault.files(), folder);
  if (!std::ranges::contains(read_targets(vault), target.id(), &Target::id)) {
    for (const std::string& name : visible_names(vault, kShipping)) {
      if (name.starts_with(target.id())) {
        remove_file(vault.files(), shipping_path(vault, name, ""));
      }
    }
  }
}

Path shipping_path(const vault::Vault& vault, const std::string& id, std::string_view suffix) {
  return vault.root() / kOwnFolder / kShipping / fmt::format("{}{}", id, suffix);
}

void prepare_shipping(const vault::Vault& vault) {
  vault::own_folder(vault.files(), vault.root(), kShipping);
}

Contact read_contact(const vault::Vault& vault, const Target& target) {
  Contact contact =
      read_json<Contact>(vault, shipping_path(vault, target.id(), kContact)).value_or(Contact{});
  contact.target = target;
  return contact;
}

void write_contact(const vault::Vault& vault, const Contact& contact) {
  const Path path = shipping_path(vault, contact.target.id(), kContact);
  Contact kept = contact;
  kept.target.address = Address(contact.target.address).label();
  if (vault::read_note(vault.files(), path) != text_of(kept)) {
    vault::write_note(vault.files(), path, text_of(kept), true);
  }
}

std::map<std::string, Contact> read_contacts(const vault::Vault& vault) {
  std::map<std::string, Contact> contacts;
  for (const std::string& name : visible_names(vault, kShipping)) {
    if (const auto contact = name.ends_with(kContact)
                                 ? read_json<Contact>(vault, shipping_path(vault, name, ""))
                                 : std::nullopt) {
      contacts[Path(name).stem()] = *contact;
    }
  }
  return contacts;
}

}  // namespace arclog::remote
