#pragma once

#include "codec/framing/db2z/learn.h"

// Records for readers.
namespace arclog::db2z {

Scan scan(const Layout& layout, Bytes bytes, u64 base, Arena& arena);

/// From the record's bytes and position.
void describe(const Knowledge& known, LogRecord& record);

Findings explain(const Knowledge& known);

}  // namespace arclog::db2z
