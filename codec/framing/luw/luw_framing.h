#pragma once

#include "codec/framing/framing.h"

namespace arclog::luw {

/// Log files, which Db2 calls extents.
std::unique_ptr<Framing> learn_extent(const Window& window);
std::unique_ptr<Framing> load_extent(Cursor& in);

/// The buffers that db2ReadLog fills, saved one after the other.
std::unique_ptr<Framing> learn_buffer(const Window& window);
std::unique_ptr<Framing> load_buffer(Cursor& in);

}  // namespace arclog::luw
