#pragma once

#include "tools/capture/store.h"

// Those who read the CD tables, and the pruning that follows them.
namespace arclog::capture {

struct Consumer {
  std::string name;
  std::string target;
  Seq synchpoint;
  std::string synchtime;
  u64 changes_behind = 0;
  double seconds_behind =
      0;  ///< From its first unread commit to where capture is, by the log's clock.
  std::vector<std::string> stale;
};

/// The caller has a transaction.
std::vector<Consumer> read_consumers(Store& store);

/// The tables whose changes after that point are not all there.
std::vector<std::string> stale_tables(const std::vector<Registration>& registered, Seq synchpoint);

/// Removes the changes that every consumer has passed, and all that were captured by `expired`. The
/// caller has a transaction.
void prune(Store& store, Time expired);

}  // namespace arclog::capture
