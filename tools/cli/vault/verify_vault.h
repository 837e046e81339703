#pragma once

#include "tools/cli/command.h"

namespace arclog::cli {

/// `verify --vault`.
int verify_vault(const Arguments& arguments, Context& context);

}  // namespace arclog::cli
