#include "tools/vault/expire.h"

#include "tools/vault/restart_needs.h"

namespace arclog::vault {
namespace {

using Restraints = std::vector<Restraint>;

std::string show(const Log& log, const bsds::LogPoint& point) {
  if (const Rba* rba = std::get_if<Rba>(&point)) {
    return log.family == Family::wal ? wal::format_lsn(*rba) : "RBA " + to_string(*rba);
  }
  const Lrsn* lrsn = std::get_if<Lrsn>(&point);
  return lrsn != nullptr ? "LRSN " + to_string(*lrsn) : to_string(std::get<Time>(point));
}

Rba lowest_start(std::span<const Stored* const> files) {
  return std::ranges::min(files, {}, [](const Stored* it) { return it->rbas().first; })
      ->rbas()
      .first;
}

void add_policy(const Log& log, const Retention& retention, Restraints& restraints) {
  Track by_age = log.chain;
  if (log.family != Family::db2z) {
    std::ranges::stable_sort(by_age, {}, &Stored::track);
  } else {
    std::ranges::stable_sort(by_age, {}, &Stored::dated);
  }
  if (retention.count.value_or(0) != 0) {
    const size_t count = std::min<u64>(retention.count.value_or(0), by_age.size());
    restraints.push_back({lowest_start(std::span(by_age).last(count)), "count",
                          fmt::format("the newest {} are kept", retention.count.value_or(0))});
  }
  if (retention.since) {
    Track young;
    std::ranges::copy_if(by_age, std::back_inserter(young),
                         [&](const Stored* file) { return file->dated >= retention.since; });
    if (!young.empty()) {
      restraints.push_back({lowest_start(young), "age",
                            fmt::format("the log since {} is kept", to_string(*retention.since))});
    }
  }
  restraints.push_back({log.newest().rbas().first, "newest", "the newest archive always stays"});
}

/// False if the log has none.
bool add_floors(Expiry& expiry, const Retention& retention, Restraints& restraints) {
  const Log& log = *expiry.log;
  bool found = false;
  for (const Mark& floor : retention.floors) {
    if (!std::ranges::contains(floor.logs, &log)) {
      continue;
    }

    restraints.push_back({position_from(log, floor.point), "floor",
                          "the recovery floor is " + show(log, floor.point)});
    found = true;
    if (starts_after(log, floor.point)) {
      expiry.notes.push_back(fmt::format(
          "the vault's log starts after the floor {}, so it may not suffice for that backup",
          show(log, floor.point)));
    }
  }
  return found;
}

void add_holds(const Log& log, const Retention& retention, Restraints& restraints) {
  for (const Hold& hold : retention.holds) {
    if ((!hold.source.empty() && hold.source != log.source) ||
        (!hold.log.empty() && !log.answers_to(hold.log))) {
      continue;
    }
    const Rba position =
        hold.from.empty() ? Rba{} : position_from(log, parse_point(hold.from, bsds::Edge::start));
    restraints.push_back({position, "hold", fmt::format("the hold '{}' is on it", hold.name)});
  }
  for (const auto& [remote, files] : retention.unshipped) {
    Track lacked;
    for (const auto& [number, track] : log.tracks) {
      for (const Stored* file : track) {
        if (files.contains(file)) {
          lacked.push_back(file);
        }
      }
    }
    if (!lacked.empty()) {
      restraints.push_back(
          {lowest_start(lacked), "hold",
           fmt::format("it is held until the remote '{}' has it, and all before it", remote)});
    }
  }
}

std::optional<Error> why_unordered(const Log& log) {
  if (!log.unplaced.empty()) {
    const Stored& file = *log.unplaced[0];
    return file.failure && file.failure->fault() == Fault::io
               ? Error(Fault::io, fmt::format("{}: {}", file.label(), file.failure->what()))
               : Error(Fault::damaged, fmt::format("the place of {} in the log is unknown. See "
                                                   "'arclog verify', and repair or remove it",
                                                   file.label()));
  }
  const auto older =
      std::ranges::adjacent_find(log.chain, [&](const Stored* low, const Stored* high) {
        return log.family == Family::db2z && high->rbas().first > low->rbas().last + 1 &&
               high->dated < low->dated;
      });
  if (older == log.chain.end()) {
    return std::nullopt;
  }
  return Error(Fault::conflict,
               fmt::format("{} has higher RBAs than {}, but is older. If the RBA was reset, move "
                           "the earlier log into a subfolder, as a source of its own",
                           older[1]->name, older[0]->name));
}

/// In the order in which they explain an archive best.
Restraints restraints_on(Expiry& expiry, const Retention& retention, FileSystem& files,
                         const Workers& workers) {
  const Log& log = *expiry.log;
  expiry.obstacle = why_unordered(log);
  if (expiry.obstacle) {
    return {{Rba{}, "unplaced", expiry.obstacle->what()}};
  }
  Restraints restraints;
  add_policy(log, retention, restraints);
  if (!add_floors(expiry, retention, restraints) && !retention.floors_waived) {
    restraints.push_back({Rba{}, "floor", "no floor is given for this log"});
    expiry.obstacle = Error(Fault::absent, restraints.back().reason);
  }
  add_holds(log, retention, restraints);
  const Rba cut = std::ranges::min(restraints, {}, &Restraint::position).position;
  if (cut > log.chain.front()->rbas().last) {
    std::ranges::move(restart_needs(log, cut, retention.closed_units, files, workers),
                      std::back_inserter(restraints));
  }
  return restraints;
}

/// Puts each companion before the archive that it goes with.
Track with_companions(const Contents& contents, const Track& going) {
  std::multimap<const Stored*, const Stored*> companions;
  for (const auto& [companion, owner] :
       going.empty() ? std::map<const Stored*, const Stored*>{} : contents.owners()) {
    companions.emplace(owner, companion);
  }
  Track all;
  for (const Stored* file : going) {
    const auto [from, to] = companions.equal_range(file);
    std::transform(from, to, std::back_inserter(all), [](const auto& it) { return it.second; });
    all.push_back(file);
  }
  return all;
}

}  // namespace

Expiry plan_expiry(const Contents& contents, const Log& log, const Retention& retention,
                   FileSystem& files, const Workers& workers) {
  Expiry expiry{&log};
  const Restraints restraints = restraints_on(expiry, retention, files, workers);
  Track all;
  for (const auto& [number, track] : log.tracks) {
    all.append_range(track);
  }
  std::ranges::stable_sort(all, {}, [](const Stored* it) { return it->rbas().last; });
  const std::string why_it_goes = fmt::format(
      "past the retention, {}, and needed by no hold, checkpoint or open unit",
      std::ranges::contains(restraints, "floor", &Restraint::kind) ? "below the floor"
                                                                   : "with the floor waived");
  Track going;
  for (const Stored* file : all) {
    const auto keeper = std::ranges::find_if(
        restraints, [&](const Restraint& it) { return it.position <= file->rbas().last; });
    const bool goes = keeper == restraints.end();
    const std::string& reason = goes ? why_it_goes : keeper->reason;
    if (expiry.stretches.empty() || expiry.stretches.back().reason != reason) {
      expiry.stretches.push_back({goes, goes ? "expired" : keeper->kind, reason, file->rbas()});
    }
    Stretch& stretch = expiry.stretches.back();
    stretch.rbas = {std::min(stretch.rbas.first, file->rbas().first), file->rbas().last};
    stretch.archives.push_back(file);
    stretch.stored_size += file->stored_size + file->parity_size;
    if (goes) {
      going.push_back(file);
    }
  }
  expiry.removals = with_companions(contents, going);
  return expiry;
}

void carry_out(const Expiry& expiry, FileSystem& files) {
  for (const Stored* file : expiry.removals) {
    if (file->parity_size != 0) {
      remove_file(files, parity_path(file->path));
    }
    remove_file(files, file->path);
  }
  if (!expiry.removals.empty()) {
    sync_folder(files, folder_of(expiry.removals[0]->path));
  }
}

void sweep(const Contents& contents, FileSystem& files, Time now) {
  for (const Path& path : contents.temporaries()) {
    const std::optional<struct stat> status = status_of(path);
    if (status && Time(std::chrono::seconds(status->st_ctim.tv_sec)) + std::chrono::days(1) < now) {
      remove_file(files, path);
    }
  }
}

}  // namespace arclog::vault
