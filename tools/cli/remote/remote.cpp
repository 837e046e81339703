#include <nlohmann/json.hpp>

#include "tools/cli/commands.h"
#include "tools/cli/remote/options.h"
#include "tools/cli/table.h"
#include "tools/vault/points.h"

namespace arclog::cli {
namespace {

constexpr Option kSync{"sync", 0, "", "offload succeeds only once this target has the file too"};
constexpr Option kRedefine{"force", 'f', "", "redefine a remote that has this name"};

remote::Target named(const vault::Vault& vault, const Arguments& arguments) {
  arguments.expect_operands(1);
  const std::vector<remote::Target> targets = remote::read_targets(vault);
  const auto found = std::ranges::find(targets, arguments.operands[0], &remote::Target::name);
  if (found == targets.end()) {
    throw Error(Fault::absent, "the vault has no remote of that name. See 'arclog remote list'");
  }
  return *found;
}

int add(const Arguments& arguments, Context& context) {
  arguments.expect_operands(2);
  const vault::Vault vault = open_vault(arguments, context);
  if (remote::Address(arguments.operands[1]).has_secret() || arguments.operands[0].contains(':')) {
    throw Error(Fault::usage,
                "a remote's name has no colon, and its target no credentials: they belong in "
                "rclone's configuration");
  }
  const auto lock = vault.lock();
  remote::Target target = read_target(arguments.operands[1], arguments, vault, context);
  target.name = arguments.operands[0];
  target.sync = arguments.has(kSync);
  if (!remote::write_target(vault, target, arguments.has(kRedefine))) {
    throw Error(Fault::conflict,
                fmt::format("there is a remote '{}' already. Use -f to redefine it", target.name));
  }
  return 0;
}

int list(const Arguments& arguments, Context& context) {
  arguments.expect_operands(0);
  Table table({"REMOTE", "TARGET", "STATE", "MODE", "SOURCE", "PREFIX", "STRIPPED PREFIX", "FROM"});
  auto json = nlohmann::ordered_json::array();
  for (const remote::Target& it : remote::read_targets(open_vault(arguments, context))) {
    const std::string label = remote::Address(it.address).label();
    table.add({it.name, label, it.active ? "active" : "inactive", it.sync ? "sync" : "async",
               it.source, it.prefix, it.strip, it.log.empty() ? it.from : it.log + "=" + it.from});
    json.push_back({{"name", it.name},
                    {"target", label},
                    {"active", it.active},
                    {"sync", it.sync},
                    {"source", it.source},
                    {"prefix", it.prefix},
                    {"strip_prefix", it.strip},
                    {"log", it.log},
                    {"from", it.from}});
  }
  arguments.has(kJson) ? print_json(context, json)
                       : print(context, table.empty() ? "no remotes\n" : table.render());
  return 0;
}

void start_at(remote::Target& target, const Arguments& arguments, const vault::Vault& vault,
              Context& context) {
  if (arguments.has(kStartAt)) {
    const vault::Contents contents(vault, {context.pool, arguments.threads()});
    std::tie(target.log, target.from) =
        vault::lasting_point(arguments.text(kStartAt), "", contents, now());
  }
}

template <bool Active>
int set_state(const Arguments& arguments, Context& context) {
  const vault::Vault vault = open_vault(arguments, context);
  const auto lock = vault.lock();
  remote::Target target = named(vault, arguments);
  target.active = Active;
  start_at(target, arguments, vault, context);
  remote::write_target(vault, target, true);
  return 0;
}

int remove(const Arguments& arguments, Context& context) {
  const vault::Vault vault = open_vault(arguments, context);
  remote::remove_target(vault, named(vault, arguments));
  return 0;
}

}  // namespace

remote::Target read_target(const std::string& address, const Arguments& arguments,
                           const vault::Vault& vault, Context& context) {
  if (address.empty()) {
    throw Error(Fault::usage, "a target cannot be empty");
  }
  remote::Target target{"", remote::Address(address).at(), vault.source(), arguments.text(kPrefix),
                        arguments.text(kStrip)};
  for (const Option& option : {kPrefix, kStrip}) {
    if (arguments.has(option)) {
      vault::require_name(arguments.text(option), "a prefix");
    }
  }
  const auto whole = [](const Path& path) {
    std::error_code unknown;
    return (std::filesystem::weakly_canonical(std::filesystem::absolute(path), unknown) / "")
        .string();
  };
  if (!remote::Address(address).is_remote() &&
      whole(target.address).starts_with(whole(vault.root()))) {
    throw Error(Fault::usage, "a vault cannot ship to itself, or to a folder in it");
  }
  if (context.files.is_remote(vault.root()) && remote::Address(address).is_remote()) {
    throw Error(Fault::usage, "a remote vault ships only to a folder. Run ship at its own site");
  }
  start_at(target, arguments, vault, context);
  return target;
}

std::vector<remote::Target> given_targets(const Arguments& arguments, const vault::Vault& vault,
                                          Context& context) {
  const std::vector<remote::Target> known = remote::read_targets(vault);
  std::vector<std::string> words = arguments.all(kShipTo);
  words.append_range(arguments.operands);
  const bool has_settings =
      std::ranges::any_of(std::array{kSource, kPrefix, kStrip, kStartAt},
                          [&](const Option& it) { return arguments.has(it); });
  std::vector<remote::Target> targets;
  for (const std::string& word : words) {
    const auto found = std::ranges::find(known, word, &remote::Target::name);
    if (found == known.end() && !known.empty() && word.find_first_of("/:,") == std::string::npos &&
        !present(word)) {
      throw Error(
          Fault::usage,
          fmt::format("the vault has no remote '{0}'. For a new folder, write ./{0}", word));
    }
    targets.push_back(found != known.end() ? *found : read_target(word, arguments, vault, context));
  }
  if (has_settings &&
      (targets.empty() ||
       std::ranges::any_of(targets, [](const remote::Target& it) { return !it.name.empty(); }))) {
    throw Error(Fault::usage, "a named remote has its own source, prefix and starting point");
  }
  return targets;
}

Command remote_add_command() {
  return {
      "remote add",
      "--vault DIR NAME TARGET",
      "Keep a target for ship with a vault",
      R"(TARGET is a folder or an rclone remote. While a remote is active, ship sends to it, and expire keeps
what it lacks.

Examples:
  arclog remote add --vault /vault dr-site sftp-dr:vault --sync
  arclog remote add --vault /vault cloud s3:logs/vault --prefix PLEX1 --from 2026-11-01T00:00Z
)",
      {kVault, kSource, kSync, kPrefix, kStrip, kStartAt, kRedefine, kThreads},
      add};
}

Command remote_list_command() {
  return {"remote list",
          "--vault DIR",
          "Show a vault's remotes",
          "Examples:\n  arclog remote list --vault /vault\n",
          {kVault, kJson},
          list};
}

Command remote_activate_command() {
  return {"remote activate",
          "--vault DIR NAME",
          "Ship to a remote again",
          "Examples:\n  arclog remote activate --vault /vault dr-site\n",
          {kVault, kStartAt, kThreads},
          set_state<true>};
}

Command remote_deactivate_command() {
  return {"remote deactivate",
          "--vault DIR NAME",
          "Stop shipping to a remote, and waiting for it",
          "Examples:\n  arclog remote deactivate --vault /vault dr-site\n",
          {kVault},
          set_state<false>};
}

Command remote_remove_command() {
  return {"remote remove",
          "--vault DIR NAME",
          "Forget a remote, and leave its files",
          "Examples:\n  arclog remote remove --vault /vault dr-site\n",
          {kVault},
          remove};
}

}  // namespace arclog::cli
