#pragma once

#include "tools/cli/command.h"

// Renderings of the command table, which the build makes and installs.
namespace arclog::manual {

using Commands = std::span<const cli::Command>;

/// The name of a command's man page, without the section.
std::string page_name(const cli::Command& command);
std::string man_page(const cli::Command& command);
std::string main_man_page(Commands commands);
/// docs/commands.md.
std::string reference(Commands commands);
std::string bash_completion(Commands commands);

}  // namespace arclog::manual
