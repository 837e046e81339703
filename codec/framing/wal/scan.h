#pragma once

#include "codec/framing/framing.h"
#include "codec/framing/wal/layout.h"

// Records for readers.
namespace arclog::wal {

/// `layout.base` is the position of `bytes`. A record whose CRC is wrong is a flaw.
Scan scan(const Layout& layout, Bytes bytes, Arena& arena);

/// From the record's bytes.
void describe(const Layout& layout, LogRecord& record);

}  // namespace arclog::wal
