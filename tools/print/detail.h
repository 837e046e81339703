#pragma once

#include "codec/reader/log.h"
#include "codec/rows/db2z/bodies.h"
#include "tools/print/clock.h"
#include "tools/print/text_out.h"

// One record at a time. `cut` says that its end is missing.
namespace arclog::print {

void write_json(TextOut& out, const LogRecord& record, const reader::Log& log, bool cut,
                Clock& clock);

/// Db2: the header's fields, and all bytes in hexadecimal and EBCDIC. WAL: one line.
void write_detail(TextOut& out, const LogRecord& record, const reader::Log& log, bool cut,
                  Clock& clock, const rows::Bodies& bodies);

}  // namespace arclog::print
