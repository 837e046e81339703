#pragma once

#include "bsds/deck/deck.h"
#include "bsds/text.h"

namespace arclog::bsds {

/// The SYSIN records of each DSNJU003 step in a job, or all the lines of a text that is no JCL.
std::vector<std::vector<Line>> control_records(std::string_view text, Notes& notes);

}  // namespace arclog::bsds
