#pragma once

#include "codec/framing/framing.h"

namespace arclog::wal {

/// Null if the block is not PostgreSQL WAL.
std::unique_ptr<Framing> learn_framing(const Window& window);
std::unique_ptr<Framing> load_framing(Cursor& in, u64 base);

}  // namespace arclog::wal
