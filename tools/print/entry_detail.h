#pragma once

#include "codec/reader/log.h"
#include "tools/print/clock.h"
#include "tools/print/text_out.h"

// What Db2 LUW records and journal entries have of their own.
namespace arclog::print {

/// The keys after those that all families have.
void write_entry_json(TextOut& out, const LogRecord& record, const reader::Log& log);
/// The lines before the bytes.
void write_entry_detail(TextOut& out, const LogRecord& record, const reader::Log& log,
                        Clock& clock);

}  // namespace arclog::print
