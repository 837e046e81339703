#pragma once

#include "bsds/deck/deck.h"
#include "bsds/site.h"

namespace arclog::bsds {

/// The data sets that a member has on the host that runs a job.
struct Target {
  std::array<DataSetName, 2> bsds;
  std::vector<std::string> bsds_volumes;
  u32 bsds_megabytes = 0;
  bool small_records = false;  ///< Those of a BSDS from before 10-byte RBAs.
  Allocation active_logs;
};

/// The names and sizes from the site file, or else as listed. Names that clash are Fault::usage.
Target choose_target(const Bsds& bsds, const MemberSite& site, Notes& notes);

}  // namespace arclog::bsds
