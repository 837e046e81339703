#pragma once

#include "bsds/additions.h"
#include "bsds/listcat.h"

namespace arclog::bsds {

struct Finding {
  enum class Kind : u8 {
    gap,
    overlap,
    missing_data_set,
    unlisted_data_set,
    range_mismatch,
    copies_differ,
    damaged,
    broken_chain,
    checkpoint_outside_log,
  };

  Kind kind;
  std::string text;
  unsigned copy = 0;  ///< 0 if it concerns both.
  std::string dsname{};
  std::optional<Range<Rba>> rbas{};
};

std::string_view to_string(Finding::Kind kind);

struct Reconciliation {
  std::vector<Finding> findings;
  Notes notes;
  /// The archived log that was seen to exist, for each copy, or that nothing was given to check.
  std::array<RbaSet, 2> available;
  /// The newest unbroken stretch of that, and the same once the repair deck has run.
  std::optional<Span> recoverable;
  std::optional<Span> after_repair;
  std::set<DataSetName> gone;  ///< Listed, not at hand, and proved absent from the host.
};

/// `holdings` is null if no folder was given, and `listcat` if there is none.
Reconciliation reconcile(const LogIndex& index, const Holdings* holdings, const Listcat* listcat);

/// The finding for a file that is part of no log that was given.
Finding stray_finding(const ArchiveFile& file);

/// Deletes what is gone, and adds the files that are proved whole and part of the log. A file that
/// cannot be placed is noted and left out.
Deck repair_deck(const Reconciliation& result, const Holdings* holdings, Additions& additions,
                 std::optional<size_t> maxarch, Notes& notes);

}  // namespace arclog::bsds
