#include "tools/cli/commands.h"
#include "tools/cli/vault/options.h"

namespace arclog::cli {
namespace {

int init(const Arguments& arguments, Context& context) {
  arguments.expect_operands(0);
  const std::optional<unsigned> parity = chosen_parity(arguments);
  const std::string root = arguments.required(kVault);
  const bool made = vault::Vault::create(
      context.files, root, parity ? std::optional(vault::Settings{*parity}) : std::nullopt);
  open_vault(arguments, context).prepare();
  if (!arguments.has(kQuiet)) {
    context.errors << printable(root) + (made ? " is now a vault\n" : " is a vault already\n");
  }
  return 0;
}

}  // namespace

Command init_command() {
  return {
      "init",
      "--vault DIR",
      "Make a vault: a folder that offload jobs store archives in",
      R"(It writes the marker file arclog-vault.json, which every other command looks for, so that an
unmounted disk is never taken for an empty vault. The .arcz files in DIR become part of the vault.
--parity makes parity the default for all that is stored from then on.

Examples:
  arclog init --vault /vault
  arclog init --vault /vault --parity --source db2p
)",
      {kVault, kSource, kParity, kParityPercent, kQuiet},
      init};
}

}  // namespace arclog::cli
