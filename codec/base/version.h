#pragma once

#include <fmt/format.h>

#include "codec/base/bytes.h"
#include "codec/base/error.h"

namespace arclog {

/// Refuses, by its number, a stored format that this build does not read.
inline void require_version(std::string_view what, u64 found, u64 known) {
  if (found != known) {
    throw Error(Fault::damaged,
                fmt::format("{} has format version {}, and this arclog reads version {}. {}", what,
                            found, known, found > known ? "Use a newer arclog" : "It is damaged"));
  }
}

}  // namespace arclog
