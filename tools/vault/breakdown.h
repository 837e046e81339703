#pragma once

#include <unordered_map>

#include "tools/vault/contents.h"
#include "tools/vault/space.h"

namespace arclog::vault {

/// Sums the archives' tallies by record type and by object.
class Breakdown {
 public:
  /// While the contents are read.
  void add(const Stored& file);
  /// Once their logs and copies are known.
  void finish(const Contents& contents, const std::map<u64, ObjectTitle>& catalog,
              SpaceReport& report) const;

 private:
  struct Sums {
    LogFormat format = LogFormat::other;
    Usage whole;
    std::unordered_map<u32, Usage> types;
    std::unordered_map<u64, Usage> objects;
    std::unordered_map<u64, Buffer> names;
  };

  std::map<SeriesKey, Sums> sums_;
};

}  // namespace arclog::vault
