#pragma once

#include "bsds/recovery/cut.h"
#include "bsds/recovery/target.h"

namespace arclog::bsds {

struct RecoveryRequest {
  std::optional<Time> to_time;
  std::optional<Time> from_time;   ///< Of the oldest image copy that is needed.
  std::set<std::string> quiesced;  ///< Members, by name or id.
  Site site;
  Placement placement;  ///< What the site file's yields to.
  Console console;
  Path remote_vault{};  ///< If the files under it have to be fetched.
};

/// A file that has to be on the host, under the name that the new BSDS gives it.
struct Upload {
  const ArchiveFile* file;
  const LogEntry* entry;  ///< In MemberPlan::result.
  unsigned copy;
  std::string volumes;
  bool for_restart;  ///< Otherwise only RECOVER reads it.
};

struct MemberPlan {
  const Bsds* listed = nullptr;
  DataSetName source;  ///< The BSDS copy that the listing describes.
  Target target;
  Deck deck;
  Bsds result;
  std::string why_quiet;  ///< If set, the member gets no restart record.
  Time point{};
  Rba log_end;  ///< The last RBA of the archives.
  Checkpoint checkpoint;
  std::vector<OpenUnit> units;
  std::vector<Upload> uploads;
  Notes notes;
};

/// As in "ENDRBA=...", or empty for a quiet member.
std::string restart_record(const MemberPlan& member);

/// With any obstacle, it has no members.
struct RecoveryPlan {
  std::vector<MemberPlan> members;
  std::vector<Obstacle> obstacles;
  Notes notes;
};

/// Each data sharing group gets one recovery point, and each other subsystem its own.
RecoveryPlan plan_recovery(const Inventory& inventory, std::span<const ArchiveFile> files,
                           const RecoveryRequest& request, const Scanner& scan);

}  // namespace arclog::bsds
