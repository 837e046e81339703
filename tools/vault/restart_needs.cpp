#include "tools/vault/restart_needs.h"

#include "codec/reader/reader.h"

namespace arclog::vault {
namespace {

/// Where recovery starts from the last checkpoint before `cut`. Db2 needs one that is complete
/// by then. PostgreSQL needs only its redo point there, as that of a base backup is.
std::optional<Rba> last_checkpoint(const Track& track, Rba cut) {
  std::optional<Rba> begun;
  std::optional<Rba> found;
  for (const Stored* file : track) {
    for (const Landmark& landmark : file->summary.landmarks) {
      if (landmark.redo ? *landmark.redo > cut : landmark.position >= cut) {
        break;
      }
      if (landmark.kind == Landmark::Kind::begin_checkpoint) {
        begun = landmark.position;
      } else if (landmark.kind == Landmark::Kind::end_checkpoint) {
        found = landmark.redo ? landmark.redo : begun;
      }
    }
  }
  return found;
}

/// Every timeline that goes on past the cut may be recovered. A young one starts from its parent's.
std::optional<Rba> last_wal_checkpoint(const Log& log, Rba cut) {
  std::optional<Rba> earliest;
  for (auto own = log.tracks.begin(); own != log.tracks.end(); ++own) {
    const Track& track = own->second;
    if (track.back()->rbas().last < cut) {
      continue;
    }
    std::optional<Rba> found = last_checkpoint(track, cut);
    for (auto older = own; !found && older != log.tracks.begin();) {
      found = last_checkpoint((--older)->second, std::min(cut, track.front()->rbas().first));
    }
    earliest = found && (!earliest || found < earliest) ? found : earliest;
  }
  return earliest;
}

/// The URIDs of the units that began before the archive that holds `point`, and are open there.
std::set<u64> open_units(const Track& chain, Rba point, FileSystem& files, const Workers& workers) {
  std::set<u64> open;
  std::optional<Rba> next;
  for (const Stored* file : chain) {
    if (file->rbas().first != next) {
      open.clear();  // Their ends may be in the gap.
    }
    next = file->rbas().last + 1;
    const bool holds_point = file->rbas().last >= point;
    bool some_end = false;
    for (const container::EdgeUnit& unit : file->summary.units) {
      some_end = some_end || unit.ends;
      if (unit.ends && !holds_point) {
        open.erase(unit.id);
      } else if (unit.id != 0 && !(holds_point && unit.begins)) {
        open.insert(unit.id);
      }
    }
    if (!holds_point) {
      continue;
    }
    if (some_end || (file->summary.incomplete & container::kUnitsCut) != 0) {
      reader::scan_archive(files, file->path, workers, [&](const LogRecord& record) {
        if (record.ends_unit && record.position < point) {
          open.erase(record.unit.low);
        } else if (record.unit != Rba{} && record.unit < file->rbas().first) {
          open.insert(record.unit.low);
        }
      });
    }
    break;
  }
  return open;
}

/// Db2 LUW and IBM i: the file in which the oldest unit began that is open where the kept files
/// start.
std::vector<Restraint> units_across(const Log& log, Rba cut) {
  std::map<u64, Rba> open;
  std::optional<std::pair<Rba, u64>> oldest;
  for (const Stored* file : log.chain) {
    for (const container::EdgeUnit& unit : file->summary.units) {
      const auto known = open.find(unit.id);
      // One with no record in them may be Db2's own, or of a chain that was given up.
      if (known != open.end() && file->rbas().last >= cut) {
        oldest = std::min(oldest.value_or(std::pair(known->second, unit.id)),
                          std::pair(known->second, unit.id));
      }
      if (unit.ends) {
        open.erase(unit.id);
      } else if (file->rbas().last < cut) {
        open.try_emplace(unit.id, file->rbas().first);
      }
    }
  }
  return oldest ? std::vector<Restraint>{{oldest->first, "unit",
                                          fmt::format("unit {} is open at the cut-off",
                                                      to_string(Rba{0, oldest->second}))}}
                : std::vector<Restraint>{};
}

}  // namespace

std::vector<Restraint> restart_needs(const Log& log, Rba cut, const std::set<u64>& closed,
                                     FileSystem& files, const Workers& workers) {
  if (states_positions(log.family)) {
    return units_across(log, cut);
  }
  const bool is_wal = log.family == Family::wal;
  const std::optional<Rba> checkpoint =
      is_wal ? last_wal_checkpoint(log, cut) : last_checkpoint(log.chain, cut);
  std::vector<Restraint> needs;
  if (checkpoint) {
    needs.push_back({*checkpoint, "checkpoint",
                     "the last checkpoint before the cut-off starts at " +
                         (is_wal ? wal::format_lsn(*checkpoint) : to_string(*checkpoint))});
  }
  const Rba point = checkpoint.value_or(cut);
  if (is_wal || point <= log.chain.front()->rbas().last) {
    return needs;
  }
  for (const u64 unit : open_units(log.chain, point, files, workers)) {
    if (const Rba begin{point.high, unit}; !closed.contains(unit)) {
      needs.push_back({begin, "unit",
                       fmt::format("unit {} is open at the {}", to_string(begin),
                                   checkpoint ? "checkpoint" : "cut-off")});
      break;
    }
  }
  return needs;
}

}  // namespace arclog::vault
