#pragma once

#include "tools/vault/points.h"

namespace arclog::vault {

/// The files that hold a stretch of one log.
struct Staging {
  /// For each file to write, the stored copies that could give it.
  std::vector<Track> files;
  std::vector<std::string> notes;
  std::vector<std::string> gaps;
};

/// With WAL come the history files, and every timeline's segments in the stretch.
Staging plan_staging(const Contents& contents, const Log& log,
                     const std::optional<bsds::LogPoint>& from,
                     const std::optional<bsds::LogPoint>& to);

}  // namespace arclog::vault
