#include "tools/cli/remote/remote_vault.h"

#include "codec/framing/luw/names.h"
#include "codec/reader/log_file.h"
#include "tools/cli/vault/options.h"
#include "tools/remote/shadow.h"

namespace arclog::cli {
namespace {

/// The others need locks, or names that cannot be taken twice.
constexpr std::array kReaders{"restore",   "verify",        "space",    "repair",    "dr-prep",
                              "info",      "cat",           "print",    "convert",   "changes",
                              "audit",     "sql redo",      "sql undo", "standards", "ship",
                              "dict list", "bsds reconcile"};

Path show(const remote::Address& address, const std::string& only, bool writes_back,
          remote::ShadowFiles& files) {
  return concerning(address.label(), [&] {
    const std::string marker(vault::kMarker);
    const remote::Rclone rclone(address);
    if (const remote::Listing few =
            only.empty() ? remote::Listing() : rclone.list(remote::Names{marker, only});
        few.size() == 2) {
      return files.show(address, few, {.reads_whole = true});
    }
    // rclone's exit code does not tell an absent file from an unreachable one.
    const remote::Listing all = rclone.list();
    if (!all.contains(marker)) {
      throw Error(Fault::io, "it shows no " + marker + ", so it is no vault or cannot be reached");
    }
    return files.show(address, all, {.writes_back = writes_back});
  });
}

}  // namespace

int run_with_remotes(const Command& command, const Arguments& arguments, Context& context) {
  const auto is_remote = [](const std::string& word) {
    return !word.empty() && remote::Address(word).is_remote();
  };
  const bool repairs = command.name == "repair";
  const bool has_remote_vault = is_remote(arguments.text(kVault));
  if (!has_remote_vault && !(repairs && std::ranges::any_of(arguments.all({"from"}), is_remote))) {
    return command.run(arguments, context);
  }
  if (!std::ranges::contains(kReaders, command.name)) {
    throw Error(Fault::usage,
                "this works on a vault in a folder, not on an rclone remote. Write a folder with a "
                "colon as ./NAME");
  }
  remote::ShadowFiles files(context.files);
  Context inner{files, context.input, context.output, context.errors, context.errors_on_terminal};
  Arguments local = arguments;
  std::string only;
  if (command.name == "restore") {
    local.values["ahead"] = {"0"};
    only = arguments.operands.size() == 2 && !luw::is_log_name(arguments.operands[0])
               ? (Path(arguments.text(kSource)) / arguments.operands[0]).concat(kArchiveSuffix)
               : "";
  }
  if (has_remote_vault && repairs) {
    local.values.try_emplace("output", std::vector<std::string>{"."});
  }
  if (has_remote_vault) {
    local.values[std::string(kVault.name)] = {
        show(remote::Address(arguments.text(kVault)), only, repairs, files)};
  }
  if (const auto copies = local.values.find("from"); repairs && copies != local.values.end()) {
    for (std::string& copy : copies->second) {
      copy = is_remote(copy) ? show(remote::Address(copy), "", false, files).string() : copy;
    }
  }
  try {
    return command.run(local, inner);
  } catch (const Error& error) {
    throw Error(error.fault(), files.shown(error.what()));
  }
}

}  // namespace arclog::cli
