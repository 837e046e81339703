#pragma once

#include "tools/cli/command.h"

namespace arclog::cli {

/// Runs a command. Where its --vault is an rclone remote, or the --from of repair, it gets a folder
/// that stands for that.
int run_with_remotes(const Command& command, const Arguments& arguments, Context& context);

}  // namespace arclog::cli
