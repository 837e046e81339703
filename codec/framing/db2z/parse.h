#pragma once

#include "codec/framing/db2z/learn.h"

namespace arclog::db2z {

Parsed parse(const Knowledge& known, const Window& window, Arena& arena);

}  // namespace arclog::db2z
