#pragma once

#include "tools/cli/vault/options.h"
#include "tools/remote/backlog.h"

// What the commands on targets share.
namespace arclog::cli {

inline constexpr Option kPrefix{"prefix", 0, "NAME",
                                "store each source under this prefix at the target"};
inline constexpr Option kStrip{"strip-prefix", 0, "NAME",
                               "ship only the sources with this prefix, without it"};

/// With --source, the redirection and --from.
remote::Target read_target(const std::string& address, const Arguments& arguments,
                           const vault::Vault& vault, Context& context);
inline constexpr Option kStartAt{"from", 0, "POINT", "ship no archive from before this point"};

/// Those of --to, each a remote's name or an address.
std::vector<remote::Target> given_targets(const Arguments& arguments, const vault::Vault& vault,
                                          Context& context);
inline constexpr Option kShipTo{"to", 0, "TARGET",
                                "a folder, an rclone remote, or a name from 'remote add'"};

}  // namespace arclog::cli
