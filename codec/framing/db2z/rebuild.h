#pragma once

#include "codec/base/records.h"
#include "codec/framing/db2z/layout.h"

// The inverse of `parse`; see Framing.
namespace arclog::db2z {

void place(const Layout& layout, Records& records, size_t size);
void finish(const Layout& layout, const Records& records, MutableBytes block, Arena& arena);

}  // namespace arclog::db2z
