#pragma once

#include "bsds/holdings.h"

namespace arclog::bsds {

/// A reason to write no deck.
struct Obstacle {
  std::string text;
  Fault fault = Fault::absent;
  Rba position{};  ///< The log before this is not in question.
};

/// A file's part in the log.
struct Link {
  const Held* held;
  Range<Rba> rbas;
};

/// One member's archived log, as far as the files at hand prove it.
struct Chain {
  std::vector<Link> links;  ///< By RBA, one file for each stretch.
  std::vector<Obstacle> obstacles;
  Notes notes;

  /// Keeps the links before the first obstacle, and turns the obstacles into notes.
  void stop_at_first_obstacle();
};

/// Gaps, damage and absent files before `from` do not count.
Chain build_chain(const LogIndex& index, const Holdings& holdings, const Console& console,
                  std::optional<Time> from);

}  // namespace arclog::bsds
