#pragma once

#include "codec/base/now.h"
#include "tools/cli/report.h"
#include "tools/vault/vault.h"

// The options that the vault's commands share.
namespace arclog::cli {

inline constexpr Option kVault{"vault", 0, "DIR", "the vault"};
inline constexpr Option kSource{"source", 0, "NAME", "this system's own part of the vault"};
inline constexpr Option kLog{"log", 0, "LOG",
                             "only this log: a prefix or a part of one, such as DB1A, or WAL"};
inline constexpr Option kParity{"parity", 0, "", "add Reed-Solomon parity, a tenth of each file"};
inline constexpr Option kParityPercent{"parity-percent", 0, "N", "add that much parity instead"};
inline constexpr u64 kMostDays = 36500;

vault::Vault open_vault(const Arguments& arguments, Context& context);

/// The operands. With --vault they are names in it, and none stands for all.
std::vector<std::string> log_paths(const Arguments& arguments, Context& context);

/// In percent, if either option is given.
std::optional<unsigned> chosen_parity(const Arguments& arguments);

}  // namespace arclog::cli
