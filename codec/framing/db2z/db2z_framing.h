#pragma once

#include "codec/framing/framing.h"

namespace arclog::db2z {

/// Null if the block is not a Db2 for z/OS log.
std::unique_ptr<Framing> learn_framing(const Window& window);
std::unique_ptr<Framing> load_framing(LogFormat format, Cursor& in, u64 base);

}  // namespace arclog::db2z
