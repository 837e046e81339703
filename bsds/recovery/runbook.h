#pragma once

#include "bsds/recovery/plan.h"

namespace arclog::bsds {

/// The steps of one member's recovery, in Markdown.
std::string write_runbook(const MemberPlan& member, const RecoveryPlan& plan,
                          const RecoveryRequest& request);

}  // namespace arclog::bsds
