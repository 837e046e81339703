#pragma once

#include "codec/base/records.h"
#include "codec/framing/wal/layout.h"

// The inverse of `parse`; see Framing.
namespace arclog::wal {

void place(Layout layout, Records& records, size_t size);
void finish(Layout layout, const Records& records, MutableBytes block, Arena& arena);

}  // namespace arclog::wal
