#pragma once

#include <map>

#include "codec/base/rba_set.h"
#include "codec/framing/wal/names.h"

namespace arclog::vault {

/// The stored WAL of one cluster, and what its history files say must be there.
struct Timelines {
  u32 segment_size = 0;
  std::map<u32, RbaSet> stored;  ///< None is empty.
  std::map<u32, std::vector<wal::Ancestor>> histories;

  /// By timeline: the segments that a recovery would need between stored ones, on that timeline or
  /// on the way to a later one.
  [[nodiscard]] std::map<u32, RbaSet> holes() const;
};

}  // namespace arclog::vault
