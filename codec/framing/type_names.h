#pragma once

#include "codec/framing/survey.h"

namespace arclog {

/// The kind of record that a Tally's type stands for, in words. Several types share one.
std::string_view kind_of_record(LogFormat format, u32 type);

}  // namespace arclog
