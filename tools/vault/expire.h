#pragma once

#include "tools/vault/holds.h"
#include "tools/vault/points.h"

namespace arclog::vault {

/// An archive stays if any of these keeps it.
struct Retention {
  std::optional<u64> count;
  std::optional<Time> since;
  bool floors_waived = false;
  std::vector<Mark> floors;
  std::vector<Hold> holds;
  /// The holds of active remotes, by name: the archives that each lacks, or lacks a companion of.
  std::map<std::string, std::set<const Stored*>> unshipped;
  std::set<u64> closed_units;
};

/// Neighbouring archives that stay, or go, for one reason.
struct Stretch {
  bool goes = false;
  std::string_view kind;
  std::string reason;
  Range<Rba> rbas;
  Track archives;  ///< Of all copies or timelines.
  u64 stored_size = 0;
};

struct Expiry {
  const Log* log = nullptr;
  std::vector<Stretch> stretches;  ///< The oldest first.
  Track removals;                  ///< In an order that opens no gap, with companions.
  std::vector<std::string> notes;
  std::optional<Error> obstacle;  ///< If something keeps the whole log that should not.
};

Expiry plan_expiry(const Contents& contents, const Log& log, const Retention& retention,
                   FileSystem& files, const Workers& workers);

/// The caller has held the vault's lock since before it read the holds and the contents.
void carry_out(const Expiry& expiry, FileSystem& files);

/// Removes the unfinished outputs that have not been written to for a day.
void sweep(const Contents& contents, FileSystem& files, Time now);

}  // namespace arclog::vault
