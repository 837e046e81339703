#pragma once

#include "bsds/recovery/plan.h"

namespace arclog::bsds {

/// A member whose files are proved, on its way to a plan.
struct Candidate {
  const LogIndex& index;
  const Holdings& holdings;
  Chain chain;
  std::string why_quiet;

  [[nodiscard]] const Bsds& bsds() const { return index.bsds(); }
  /// That of its last record. The chain must not be empty.
  [[nodiscard]] Lrsn end_lrsn() const;
};

/// The deck and all that goes with it, for a restart at `limit` or else at the end of the archives.
/// What stands against that goes to `obstacles`.
MemberPlan plan_member(const Candidate& member, std::optional<Lrsn> limit,
                       const RecoveryRequest& request, const Scanner& scan,
                       std::vector<Obstacle>& obstacles);

}  // namespace arclog::bsds
