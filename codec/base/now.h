#pragma once

#include "codec/base/log_point.h"

namespace arclog {

inline Time now() {
  return std::chrono::time_point_cast<Time::duration>(std::chrono::system_clock::now());
}

}  // namespace arclog
