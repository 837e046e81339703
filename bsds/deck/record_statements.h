#pragma once

#include "bsds/deck/operands.h"

// The DSNJU003 statements that change records other than the lists of logs.
namespace arclog::bsds {

/// An unknown operation is an error.
void run_record_statement(std::string_view operation, const Operands& in, Bsds& bsds);

/// Warns if the active conditional restart record does not fit the log and the checkpoint queue.
void check_restart(const Bsds& bsds, Notes& notes);

}  // namespace arclog::bsds
