#pragma once

#include "codec/framing/survey.h"

namespace arclog {

/// The kind of record that a Tally's type stands for, in words. Several types share one.
std::string_view kind_of_record(LogFormat format, u32 type);

/// Its ids, as its family shows them.
std::string object_label(LogFormat format, u64 object);

/// Empty where IBM documents none.
std::string_view db2z_subtype_name(u16 type, u16 subtype);

/// Whether all records of a type are changes to an object.
bool has_objects(LogFormat format, u32 type);

}  // namespace arclog
