#include "tools/cli/vault/options.h"

#include "codec/container/parity.h"
#include "tools/vault/protect.h"

namespace arclog::cli {

vault::Vault open_vault(const Arguments& arguments, Context& context) {
  return {context.files, arguments.required(kVault),
          arguments.has(kSource) ? arguments.required(kSource) : ""};
}

std::vector<std::string> log_paths(const Arguments& arguments, Context& context) {
  if (!arguments.has(kVault) && !arguments.has(kSource)) {
    return arguments.operands;
  }
  const vault::Vault vault = open_vault(arguments, context);
  std::vector<std::string> paths;
  paths.reserve(arguments.operands.size());
  for (const std::string& name : arguments.operands) {
    paths.push_back(vault.path_of(name));
  }
  return paths.empty() ? std::vector<std::string>{vault.folder()} : paths;
}

std::optional<unsigned> chosen_parity(const Arguments& arguments) {
  if (const auto percent =
          arguments.number(kParityPercent, 0, container::ParityHeader::kMostPercent)) {
    return static_cast<unsigned>(*percent);
  }
  return arguments.has(kParity) ? std::optional(vault::kUsualParity) : std::nullopt;
}

}  // namespace arclog::cli
