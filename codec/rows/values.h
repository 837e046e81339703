#pragma once

#include "codec/rows/catalog.h"

namespace arclog::rows {

/// No value's text is longer than twice its bytes and this.
inline constexpr size_t kValueSlack = 72;

/// Writes a value that is not text, as Db2 for z/OS stores it. Returns the end, or null if the
/// bytes are no value of the type.
char* write_value(const Column& column, Bytes bytes, char* out);

/// The same for plain integers, IEEE floats and packed decimals, as Db2 LUW and IBM i store them.
char* write_native(const Column& column, Bytes bytes, std::endian order, char* out);

}  // namespace arclog::rows
