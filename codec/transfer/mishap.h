#pragma once

#include <string>

#include "codec/base/bytes.h"

namespace arclog::transfer {

inline constexpr size_t kMishapSample = 64 * kKiB;

/// If a file that starts so is a TERSE file, or a Db2 archive that a text-mode transfer has ruined:
/// which, and how to send it again. Otherwise nothing. Ask only about a file that does not parse.
std::string find_mishap(Bytes start);

/// The same, but a TERSE file counts only if it has the records of an archive log.
bool is_ruined_log(Bytes start);

}  // namespace arclog::transfer
