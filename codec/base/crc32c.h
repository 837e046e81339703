#pragma once

#include "codec/base/bytes.h"

namespace arclog {

/// Carries a CRC-32C on over `bytes`, with no inversion at either end. The 8 bytes after them must
/// be readable.
u32 crc32c(u32 crc, Bytes bytes);

}  // namespace arclog
