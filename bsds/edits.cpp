#include "bsds/edits.h"

#include <algorithm>

#include "bsds/text.h"

namespace arclog::bsds {
namespace {

/// Whether a message is about this BSDS's log, by its prefix or by where it starts.
bool concerns(const Offload& offload, const LogIndex& index) {
  const Span span = offload.span();
  return index.copy_of(offload.volumes[0].name) != 0 ||
         ((!index.starting_at(span.rbas.first).empty() ||
           !index.ending_at(span.rbas.first - 1).empty()) &&
          out_of_order(span, index).empty());
}

void add_messages(const LogIndex& index, const Console& console, bool on_trust,
                  Additions& additions, std::vector<DataSetName>& names, Notes& notes) {
  std::set<std::pair<std::string_view, unsigned>> all;
  std::set<std::string_view> own;
  for (const auto& [name, offload] : console.offloads) {
    all.emplace(name.prefix(), offload.copy);
    if (concerns(offload, index)) {
      own.insert(name.prefix());
    }
  }
  const bool one_log =
      on_trust &&
      (all.size() == 1 || (all.size() == 2 && all.begin()->second != all.rbegin()->second));
  for (const auto& [name, offload] : console.offloads) {
    if (!own.contains(name.prefix()) && !(one_log && own.empty())) {
      notes.push_back(
          fmt::format("{} is passed over: nothing ties it to {}", name, index.bsds().label()));
      continue;
    }
    Span span = offload.span();
    for (size_t at = 1; at < offload.volumes.size(); ++at) {
      if (offload.volumes[at].span.rbas.first != offload.volumes[at - 1].span.rbas.last + 1) {
        throw Error(
            Fault::damaged,
            fmt::format("the messages for {} do not join up: that of a volume is missing", name));
      }
    }
    for (const DataSet* active : index.actives()) {
      if (active->closed && active->span.rbas.overlaps(span.rbas) &&
          active->span.rbas != span.rbas && index.surviving(active->span) == active->span.rbas &&
          index.find(name) == nullptr) {
        throw Error(Fault::conflict, fmt::format("the messages give RBA {} for {}, but active log "
                                                 "{} holds {}. That of a volume may be missing",
                                                 to_string(span.rbas), name, active->name(),
                                                 to_string(active->span.rbas)));
      }
    }
    if (const std::string problem = out_of_order(span, index); !problem.empty()) {
      throw Error(Fault::conflict, fmt::format("{} is not of this log: {}", name, problem));
    }
    if (span.start_lrsn && span.end_lrsn) {
      span.start_time = index.bsds().time_of(*span.start_lrsn);
      span.end_time = index.bsds().time_of(*span.end_lrsn);
    }
    additions.add(name, span);
    names.push_back(name);
  }
}

void add_files(const LogIndex& index, std::span<const ArchiveFile> files, const Console& console,
               Additions& additions, std::vector<DataSetName>& names) {
  const Sorting sorting = sort_files({&index, 1}, files, console);
  std::vector<std::pair<const ArchiveFile*, Span>> wanted;
  const auto take_on_trust = [&](const ArchiveFile& file) {
    const std::string problem =
        file.problems.empty() ? contradiction(file, index, console) : file.problems[0];
    if (!problem.empty()) {
      throw Error(file.problems.empty() ? Fault::conflict : Fault::damaged,
                  fmt::format("{}: {}", file.path.string(), problem));
    }
    wanted.emplace_back(&file, file.span(index.bsds()));
  };
  for (const Rejected& rejected : sorting.maps[0].rejected) {
    if (rejected.kind == Rejected::Kind::mismatched) {
      throw Error(Fault::conflict,
                  fmt::format("{}: {}", rejected.file->path.string(), rejected.reason));
    }
    take_on_trust(*rejected.file);
  }
  for (const ArchiveFile* file : sorting.strays) {
    take_on_trust(*file);
  }
  if (const std::vector<Clash> clashes = find_clashes(sorting.maps[0], index); !clashes.empty()) {
    throw Error(Fault::conflict, clashes[0].text);
  }
  for (const Held& held : sorting.maps[0].held) {
    wanted.emplace_back(held.file, held.span);
  }
  for (const auto& [file, span] : wanted) {
    const std::optional<DataSetName> name = DataSetName::parse(file->name);
    if (!name) {
      throw Error(Fault::usage,
                  fmt::format("{} is no data set name. Give one with --dsname", file->name));
    }
    additions.add(*name, span, file->label.volume);
    names.push_back(*name);
  }
}

DataSetName with_prefix(const DataSetName& name, std::string_view old, const std::string& prefix) {
  return prefix.empty() ? name : DataSetName::of(prefix + name.text().substr(old.size()));
}

}  // namespace

Bsds& owner_of(Inventory& inventory, std::span<const ArchiveFile> files, const Console& console) {
  if (inventory.size() == 1) {
    return inventory[0];
  }
  const std::vector<LogIndex> indexes(inventory.begin(), inventory.end());
  const Sorting sorting = sort_files(indexes, files, console);
  std::vector<Bsds*> owners;
  for (size_t at = 0; at < inventory.size(); ++at) {
    const auto own = [&](const auto& message) { return concerns(message.second, indexes[at]); };
    if (files.empty() ? std::ranges::any_of(console.offloads, own)
                      : !sorting.maps[at].held.empty() || !sorting.maps[at].rejected.empty()) {
      owners.push_back(&inventory[at]);
    }
  }
  return owners.size() == 1 ? *owners[0] : choose_map(inventory, "");
}

std::vector<Addition> add_archives(const Bsds& bsds, std::span<const ArchiveFile> files,
                                   const Console& console, const Placement& given,
                                   std::optional<size_t> maxarch, std::vector<DataSetName>& names,
                                   Notes& notes) {
  const LogIndex index(bsds);
  Additions additions(index, given, console, notes);
  if (files.empty()) {
    // With no archive to compare, or with a stated copy, the user's word is all there is to go by.
    add_messages(index, console, given.copy != 0 || (index.archived(1) + index.archived(2)).empty(),
                 additions, names, notes);
  } else {
    add_files(index, files, console, additions, names);
  }
  if (names.empty()) {
    throw Error(Fault::absent, fmt::format("nothing ties an archive to {}, by prefix or by RBA. To "
                                           "add one all the same, give --copy",
                                           bsds.label()));
  }
  return additions.finish(maxarch);
}

Addition newest_addition(const Bsds& bsds, std::span<const Addition> additions,
                         std::span<const DataSetName> names) {
  std::vector<Addition> all(additions.begin(), additions.end());
  const std::set<DataSetName> wanted(names.begin(), names.end());
  for (const unsigned copy : kCopies) {
    for (const LogEntry& entry : bsds.log(copy).archives) {
      if (!wanted.contains(entry.name)) {
        continue;
      }
      if (all.empty() || all.back().archive.volumes[0].name != entry.name) {
        all.push_back({{copy, {}}, {}});
      }
      all.back().archive.volumes.push_back(entry);
      all.back().statements.push_back(new_archive(entry, copy, bsds));
    }
  }
  const auto newest = std::ranges::max_element(
      all, {}, [](const Addition& addition) { return addition.archive.span().rbas.last; });
  if (newest == all.end() || !newest->archive.volumes[0].name.is_archive()) {
    throw Error(Fault::usage,
                "--jcl needs an archive whose name ends in Annnnnnn, to name its BSDS copies");
  }
  return *newest;
}

Deck rename_archives(const Bsds& bsds, const Renaming& renaming, Notes& notes) {
  const unsigned target = renaming.place.copy;
  // With no entries of its own, a copy is made from the other's, which stay.
  const bool clones = renaming.from.empty() && bsds.log(target).archives.empty();
  std::vector<std::pair<LogEntry, unsigned>> renamed;
  std::array<std::vector<Range<Rba>>, 2> ranges;
  std::set<DataSetName> deleted;
  Deck deck;
  const auto remove = [&](const DataSetName& name) {
    if (deleted.insert(name).second) {
      deck.push_back(delete_log(name));
    }
  };
  bool found = false;
  for (const unsigned copy : kCopies) {
    for (const LogEntry& old : bsds.log(copy).archives) {
      found = found || (!renaming.to.empty() && old.name.text().starts_with(renaming.to + "."));
      if (renaming.from.empty() ? (copy == target) == clones
                                : !old.name.text().starts_with(renaming.from + ".")) {
        continue;
      }
      found = true;
      LogEntry entry = old;
      entry.name = with_prefix(old.name, renaming.from.empty() ? old.name.prefix() : renaming.from,
                               renaming.to);
      entry.volume = renaming.place.volume.empty() ? old.volume : renaming.place.volume;
      entry.unit = renaming.place.unit.empty() ? old.unit : renaming.place.unit;
      entry.catalogued = renaming.place.catalogued.value_or(old.catalogued);
      const unsigned goal = target != 0 ? target : copy;
      if (entry == old && goal == copy) {
        continue;
      }
      if (!clones) {
        remove(old.name);
      }
      if (goal != copy) {
        ranges.at(goal - 1).push_back(old.span.rbas);
      }
      if (!renamed.empty() && renamed.back().first.name == entry.name &&
          renamed.back().first.volume == entry.volume) {
        renamed.back().first.span.extend(entry.span);
      } else {
        renamed.emplace_back(std::move(entry), goal);
      }
    }
  }
  if (!found) {
    throw Error(Fault::absent, "no archive entry has that prefix");
  }
  for (const unsigned copy : kCopies) {
    const RbaSet incoming(std::move(ranges.at(copy - 1)));
    const size_t before = deck.size();
    for (const LogEntry& old : bsds.log(copy).archives) {
      if (incoming.overlaps(old.span.rbas)) {
        remove(old.name);
      }
    }
    if (deck.size() != before) {
      notes.push_back(fmt::format("{} archives of copy {} hold the same log and are replaced",
                                  deck.size() - before, copy));
    }
  }
  for (const auto& [entry, copy] : renamed) {
    deck.push_back(new_archive(entry, copy, bsds));
  }
  return deck;
}

}  // namespace arclog::bsds
