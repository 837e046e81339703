#pragma once

#include "codec/base/cursor.h"

// Whatever a framing rebuilds wrongly is put right by patches: runs of (gap, length, bytes).
namespace arclog::container {

/// The patches that turn `actual` into `wanted`, which has the same size.
Buffer find_patches(Bytes wanted, Bytes actual);
void apply_patches(Bytes patches, MutableBytes block);

}  // namespace arclog::container
