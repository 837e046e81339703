#pragma once

#include "codec/framing/framing.h"
#include "codec/framing/wal/layout.h"

namespace arclog::wal {

Parsed parse(const Layout& layout, const Window& window, const ParseOptions& options, Arena& arena);

}  // namespace arclog::wal
