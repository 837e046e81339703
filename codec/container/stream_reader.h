#pragma once

#include "codec/base/io.h"
#include "codec/base/workers.h"
#include "codec/container/summary.h"

namespace arclog::container {

/// Reads an .arcz file from start to end, checks every byte of it, and writes the original.
///
/// Each block is checked before it is written, so `out` never gets a wrong byte; but it gets the
/// blocks before a damaged one. Damage is thrown as DamageError.
Summary decompress(Source& in, Sink& out, const Workers& workers);

}  // namespace arclog::container
