#pragma once

#include "codec/reader/log.h"

namespace arclog::reader {

/// The position of the first record whose clock is `clock` or later, or else the one after the log.
/// If such a record may lie in a gap or in damage, it is where that starts. Chunks whose index
/// rules them out are not decoded.
Rba first_at(const Log& log, Lrsn clock);

}  // namespace arclog::reader
