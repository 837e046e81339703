#pragma once

#include "bsds/recovery/plan.h"

// The JCL that makes a change on the host. Every job stops at the first step that fails.
namespace arclog::bsds {

/// Runs a deck on both BSDSs of a stopped subsystem.
std::string edit_job(const Deck& deck, const Target& target, const Site& site);

/// Makes the Cnnnnnnn data set of an archive: its BSDS copy, changed by a deck that adds it.
std::string updated_copy_job(const DataSetName& archive, const Deck& deck, const Target& target,
                             const Site& site);

std::string recovery_job(const MemberPlan& plan, const Site& site);

/// What the recovery job renames an existing data set to.
DataSetName backup_name(const DataSetName& name);

}  // namespace arclog::bsds
