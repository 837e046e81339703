#include "tools/vault/holds.h"

#include <nlohmann/json.hpp>

namespace arclog::vault {
namespace {

constexpr std::string_view kHolds = "holds";

Path holds_folder(const Vault& vault) { return vault.root() / kOwnFolder / kHolds; }

}  // namespace

std::vector<Hold> read_holds(const Vault& vault) {
  const Path folder = holds_folder(vault);
  std::vector<Hold> holds;
  for (const std::string& name :
       present(folder) ? list_folder(vault.files(), folder) : std::vector<std::string>{}) {
    const std::optional<std::string> text =
        name[0] != '.' ? read_note(vault.files(), folder / name) : std::nullopt;
    try {
      if (text) {
        const nlohmann::json json = nlohmann::json::parse(*text);
        holds.push_back({name, json.at("source"), json.at("log"), json.at("from"),
                         json.at("reason"), json.at("placed")});
      }
    } catch (const nlohmann::json::exception&) {
      throw Error(
          Fault::damaged,
          fmt::format("the hold '{}' is damaged. Place it again with -f, or release it", name));
    }
  }
  std::ranges::sort(holds, {}, &Hold::name);
  return holds;
}

bool place_hold(const Vault& vault, const Hold& hold, bool replace) {
  require_name(hold.name, "a hold");
  const nlohmann::json json{{"source", hold.source},
                            {"log", hold.log},
                            {"from", hold.from},
                            {"reason", hold.reason},
                            {"placed", hold.placed}};
  return write_note(vault.files(), own_folder(vault.files(), vault.root(), kHolds) / hold.name,
                    json.dump() + "\n", replace);
}

void release_hold(const Vault& vault, const std::string& name) {
  require_name(name, "a hold");
  if (!present(holds_folder(vault) / name)) {
    throw Error(Fault::absent, fmt::format("there is no hold '{}'", name));
  }
  remove_file(vault.files(), holds_folder(vault) / name);
  sync_folder(vault.files(), holds_folder(vault));
}

}  // namespace arclog::vault
