#include "bsds/additions.h"

#include <algorithm>

#include "bsds/deck/editor.h"
#include "bsds/text.h"

namespace arclog::bsds {

unsigned Additions::known_copy(const DataSetName& name) const {
  const auto offload = console_.offloads.find(name);
  const unsigned by_prefix = index_.copy_of(name);
  return offload != console_.offloads.end() ? offload->second.copy
         : by_prefix != 0                   ? by_prefix
         : given_.copy != 0                 ? given_.copy
                                            : name.copy_by_habit();
}

bool Additions::taken(unsigned copy, const Range<Rba>& rbas) const {
  const std::map<Rba, Offload>& added = added_.at(copy - 1);
  const auto next = added.lower_bound(rbas.first);
  // An active restart record at its start says that the entries from there on are discarded.
  const bool follows_restart =
      std::ranges::any_of(index_.bsds().restarts, [&](const Restart& restart) {
        return !restart.cancelled() && restart.end_rba && *restart.end_rba <= rbas.first &&
               !index_.restarted_at(*restart.end_rba);
      });
  return (index_.archived(copy).overlaps(rbas) && !follows_restart) ||
         (next != added.end() && next->second.span().rbas.overlaps(rbas));
}

bool Additions::add(const DataSetName& name, const Span& span, const std::string& volume) {
  const DataSet* listed = index_.find(name);
  if (const auto known = names_.find(name); listed != nullptr || known != names_.end()) {
    const Range<Rba>& rbas = listed != nullptr ? listed->span.rbas : known->second;
    if (rbas != span.rbas) {
      throw Error(Fault::conflict, fmt::format("{} is in the BSDS with RBA {}, not {}", name,
                                               to_string(rbas), to_string(span.rbas)));
    }
    return false;
  }
  unsigned copy = known_copy(name);
  if (copy == 0 && !index_.bsds().log(2).archives.empty()) {
    throw Error(
        Fault::usage,
        fmt::format("the prefix of {} is that of neither copy. Say which it is with --copy", name));
  }
  if (given_.copy != 0 && given_.copy != copy) {
    notes_.push_back(
        fmt::format("{} goes to copy {}, as its prefix or its DSNJ003I says", name, copy));
  }
  copy = std::max(copy, 1U);
  if (taken(copy, span.rbas)) {
    throw Error(Fault::conflict, fmt::format("RBA {} of {} overlaps another archive of copy {}",
                                             to_string(span.rbas), name, copy));
  }
  added_.at(copy - 1).emplace(span.rbas.last,
                              place(name, span, copy, is_volume(volume) ? volume : ""));
  names_.emplace(name, span.rbas);
  return true;
}

void Additions::add_if_missing(const Held& held) {
  if (held.listed_by_name() || index_.surviving(held.span) != held.span.rbas) {
    return;
  }
  const DataSetName name = held.file->data_set();
  const unsigned copy = known_copy(name);
  const Range<Rba>& rbas = held.span.rbas;
  const bool stands_in = index_.copy_of(name) == 0 && held.listed != nullptr;
  if (!stands_in && (copy != 0 ? !taken(copy, rbas) : !taken(1, rbas) && !taken(2, rbas))) {
    if (name.empty()) {
      throw Error(Fault::usage,
                  held.file->path.string() +
                      " is to be added to the BSDS, so rename it to its data set name");
    }
    if (!name.is_archive()) {
      notes_.push_back(fmt::format(
          "{} is entered under its file's name, which is not like an archive log's", name));
    }
    add(name, held.span, held.file->label.volume);
  }
}

Offload Additions::place(const DataSetName& name, const Span& span, unsigned copy,
                         const std::string& volume) {
  if (const auto found = console_.offloads.find(name); found != console_.offloads.end()) {
    Offload offload = found->second;
    if (offload.volumes.size() == 1) {
      offload.volumes[0].span = span;
    }
    if (offload.volumes.size() == 1 || given_.volume.empty()) {
      for (LogEntry& entry : offload.volumes) {
        entry.volume = given_.volume.empty() ? entry.volume : given_.volume;
        entry.unit = given_.unit.empty() ? entry.unit : given_.unit;
        entry.catalogued = given_.catalogued.value_or(entry.catalogued);
      }
      return offload;
    }
  }
  Placement where = given_;
  const std::vector<Piece>& pieces = index_.pieces(copy);
  const auto next = std::ranges::lower_bound(pieces, span.rbas, {}, &Piece::rbas);
  const LogEntry* previous =
      pieces.empty() ? nullptr : (next == pieces.begin() ? next : next - 1)->entry;
  const bool on_disk = previous != nullptr && previous->catalogued &&
                       !is_tape_unit(previous->unit) && index_.find(previous->name)->volumes == 1;
  if (!volume.empty() && where.volume.empty()) {
    const bool after_tape =
        previous != nullptr && (is_tape_unit(previous->unit) || !previous->catalogued);
    notes_.push_back(fmt::format("{} is entered with VOL={} from its tape label{}", name, volume,
                                 where.unit.empty()
                                     ? fmt::format(", and UNIT={}. Use --unit to say otherwise",
                                                   after_tape ? previous->unit : "TAPE")
                                     : ""));
    where.fill_from({volume, after_tape ? previous->unit : "TAPE"});
  }
  const bool incomplete = where.volume.empty() || where.unit.empty();
  if (on_disk && incomplete && where.catalogued != false && !is_tape_unit(where.unit)) {
    where.fill_from({previous->volume, previous->unit, true});
    notes_.push_back(fmt::format("{} is entered with VOL={} UNIT={} CATALOG=YES, inherited from {}",
                                 name, where.volume, where.unit, previous->name));
  } else if (incomplete) {
    throw Error(
        Fault::usage,
        fmt::format("the volume and unit of {} are not known. Give --volume and --unit, a site "
                    "file, or its DSNJ003I with --messages",
                    name));
  } else if (!where.catalogued) {
    where.catalogued = previous != nullptr && previous->unit == where.unit
                           ? previous->catalogued
                           : !is_tape_unit(where.unit);
    notes_.push_back(fmt::format("{} is entered with CATALOG={}. Use --catalog to say otherwise",
                                 name, where.catalogued == true ? "YES" : "NO"));
  }
  return {copy,
          {{.name = name,
            .span = span,
            .volume = where.volume,
            .unit = where.unit,
            .catalogued = where.catalogued == true}}};
}

void Additions::make_room(unsigned copy, size_t limit, const std::set<DataSetName>& gone,
                          std::vector<Addition>& all) {
  const std::vector<LogEntry>& listed = index_.bsds().log(copy).archives;
  std::set<DataSetName> deleted = gone;
  auto count = static_cast<size_t>(std::ranges::count_if(
      listed, [&](const LogEntry& entry) { return !gone.contains(entry.name); }));
  std::map<Rba, Offload>& added = added_.at(copy - 1);
  size_t wanted = 0;
  for (const auto& [end, archive] : added) {
    wanted += archive.volumes.size();
  }
  // What is older than the whole list would be the first to go again.
  while (!added.empty() &&
         (wanted > limit ||
          (count + wanted > limit && added.begin()->first < listed.front().span.rbas.first))) {
    notes_.push_back(
        fmt::format("{} is left out: copy {} is at its MAXARCH of {} with newer archives",
                    added.begin()->second.volumes[0].name, copy, limit));
    wanted -= added.begin()->second.volumes.size();
    added.erase(added.begin());
  }
  auto oldest = listed.begin();
  for (auto& [end, archive] : added) {
    Deck statements;
    for (count += archive.volumes.size(); count > limit && oldest != listed.end(); ++oldest) {
      if (deleted.insert(oldest->name).second) {
        count -= index_.find(oldest->name)->volumes;
        statements.push_back(delete_log(oldest->name));
        notes_.push_back(
            fmt::format("copy {} is at its MAXARCH of {}, so its oldest entry, {}, is deleted",
                        copy, limit, oldest->name));
      }
    }
    for (const LogEntry& entry : archive.volumes) {
      statements.push_back(new_archive(entry, copy, index_.bsds()));
    }
    all.push_back({std::move(archive), std::move(statements)});
  }
}

std::vector<Addition> Additions::finish(std::optional<size_t> maxarch,
                                        const std::set<DataSetName>& gone) {
  std::vector<Addition> all;
  for (const unsigned copy : kCopies) {
    make_room(copy, archive_limit(index_.bsds(), maxarch), gone, all);
  }
  std::ranges::stable_sort(all, {},
                           [](const Addition& addition) { return addition.archive.span().rbas; });
  return all;
}

Deck deck_of(const std::vector<Addition>& additions) {
  Deck deck;
  for (const Addition& addition : additions) {
    deck.append_range(addition.statements);
  }
  return deck;
}

}  // namespace arclog::bsds
