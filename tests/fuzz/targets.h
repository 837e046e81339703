#pragma once

#include <map>
#include <string>

#include "codec/base/bytes.h"

namespace arclog::test {

/// Each gives any bytes to some parsers, which may refuse them with an Error. Any other exception,
/// a crash or a hang is a fault.
const std::map<std::string, void (*)(Bytes)>& fuzz_targets();

}  // namespace arclog::test
