#pragma once

#include "bsds/recovery/chain.h"

namespace arclog::bsds {

/// A unit of recovery with no end record before the recovery point.
struct OpenUnit {
  /// It is unknown if the archive that holds the point has none of its control records.
  enum class State : u8 { in_flight, in_doubt, in_commit, in_abort, unknown };

  Rba urid;
  State state = State::in_flight;
  std::optional<Time> began;  ///< If that was in the archive that holds the point.
};

/// Where a member's log is cut for the restart.
struct Cut {
  Rba end;  ///< The first RBA that the restart does not use.
  std::vector<OpenUnit> units;
};

/// Reads the records of a file.
using Scanner =
    std::function<void(const ArchiveFile&, const std::function<void(const LogRecord&)>&)>;

/// Cuts the last of `links` after the last record at or below `limit`, or at its end.
Cut find_cut(std::span<const Link> links, std::optional<Lrsn> limit, const LogIndex& index,
             const Scanner& scan);

}  // namespace arclog::bsds
