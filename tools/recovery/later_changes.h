#pragma once

#include <unordered_set>

#include "codec/base/spool.h"
#include "codec/rows/change.h"

namespace arclog::recovery {

/// Hashes of a row's key before and after a change, and of its place. Each is 0 where there is
/// none.
using Marks = std::array<u64, 3>;
Marks marks_of(const rows::Change& change);

/// Finds the changes that others made to rows after the selected ones. Memory grows only with what
/// it finds.
class LaterChanges {
 public:
  explicit LaterChanges(SpoolSpace& space) : selected_(space), suspects_(space) {}

  /// Both take changes in commit order.
  void add_selected(const Marks& marks);
  void add_other(const rows::Change& change, bool has_key,
                 const std::function<std::string()>& describe);
  [[nodiscard]] bool has_selected() const { return count_ != 0; }

  /// After the last change: tells of each, and returns their number.
  u64 resolve(const std::function<void(const std::string&)>& tell);
  /// After that, for the selected changes from the last to the first: whether one cannot be undone.
  bool is_overtaken(const Marks& marks);

 private:
  struct Free {
    void operator()(u64* words) const { std::free(words); }
  };

  std::unique_ptr<u64, Free> filter_;  ///< A Bloom filter of the selected marks.
  u64 count_ = 0;
  Spool selected_;
  Spool suspects_;  ///< The others' changes that pass the filter.
  std::unordered_set<u64> overtaken_;
};

}  // namespace arclog::recovery
