#include "tools/vault/space.h"

#include <sys/statvfs.h>

#include "tools/vault/breakdown.h"
#include "tools/vault/check.h"
#include "tools/vault/ledger.h"
#include "tools/vault/listings.h"

namespace arclog::vault {
namespace {

Wrap listed_wrap(const bsds::Bsds& map, u64 maxarch) {
  return {std::max(map.log(1).archives.size(), map.log(2).archives.size()), maxarch, true};
}

Ledger ledger_of(const Log& log, const bsds::LogIndex* map, u64 maxarch) {
  Ledger ledger{log.label, log.member};
  const auto copy_of = [&](const Stored& file) {
    return log.family == Family::db2z ? file.track : 0;
  };
  u64 most = 0;
  u64 unlisted = 0;
  for (const auto& [number, track] : log.tracks) {
    most = std::max<u64>(most, track.size());
    for (const Stored* file : track) {
      ledger.entries.push_back({copy_of(*file),
                                {1, file->summary.size, file->stored_size},
                                file->rbas(),
                                file->summary.extent.times,
                                file->dated});
    }
  }
  for (const Stored* file : log.unplaced) {
    ledger.entries.push_back({copy_of(*file), {1, file->summary.size, file->stored_size}});
  }
  for (const Stored* file : log.chain) {
    unlisted += map != nullptr && file->rbas().first > map->bsds().highest_offloaded ? 1U : 0U;
  }
  ledger.newest = log.chain.empty() ? Rba{} : log.newest().rbas().last;
  if (log.family == Family::db2z) {
    Wrap wrap = map != nullptr ? listed_wrap(map->bsds(), maxarch) : Wrap{most, maxarch};
    wrap.entries = std::min(wrap.entries + unlisted, maxarch);
    ledger.wrap = wrap;
  }
  return ledger;
}

Ledger ledger_of(const bsds::Bsds& map, u64 maxarch) {
  Ledger ledger{map.label(), map.member_id().value_or(0)};
  ledger.wrap = listed_wrap(map, maxarch);
  const bsds::LogIndex index(map);
  for (const bsds::DataSet& set : index.data_sets()) {
    if (set.active) {
      continue;
    }
    const std::optional<Time> start = map.start_of(set.span);
    const std::optional<Time> end = map.end_of(set.span);
    const std::optional<Range<Rba>> rbas = index.surviving(set.span);
    ledger.entries.push_back(
        {set.copy,
         {1, set.span.rbas.last.low - set.span.rbas.first.low + 1, 0},
         rbas,
         start && end ? std::optional(Range<Time>{*start, *end}) : std::nullopt,
         end ? end : set.entry->made});
    ledger.newest = std::max(ledger.newest, rbas.value_or(Range<Rba>{}).last);
  }
  return ledger;
}

}  // namespace

SpaceReport vault_space(const Vault& vault, const SpaceOptions& options, const Workers& workers) {
  SpaceReport report{vault.folder(), options.now};
  Breakdown breakdown;
  const Contents contents(vault, workers, [&](const Stored& file) { breakdown.add(file); });
  for (const Stored& file : contents.files()) {
    const Usage usage{1, file.summary.size, file.stored_size};
    report.total += usage;
    report.companions += file.companion() ? usage : Usage{};
    report.parity_size += file.parity_size;
    if (file.failure) {
      report.unreadable.push_back(fmt::format("{}: {}", file.label(), file.failure->what()));
    }
  }
  report.archives = report.total.count - report.companions.count;
  if (struct statvfs disk{};
      !vault.files().is_remote(vault.root()) && statvfs(vault.folder().c_str(), &disk) == 0) {
    report.free_size = u64{disk.f_bavail} * disk.f_frsize;
  }
  if (options.on_contents) {
    options.on_contents(contents);
  }
  bsds::Notes unheard;
  const bool wants_maps = options.maps.empty() && report.companions.count != 0 &&
                          std::ranges::contains(contents.logs(), Family::db2z, &Log::family);
  const bsds::Inventory found =
      wants_maps ? newest_listings(contents, {}, vault.files(), workers.pool, unheard)
                 : bsds::Inventory();
  const bsds::Inventory& maps = wants_maps ? found : options.maps;
  const std::vector<bsds::LogIndex> indexes(maps.begin(), maps.end());
  std::vector<Ledger> ledgers;
  ledgers.reserve(contents.logs().size());
  for (const Log& log : contents.logs()) {
    ledgers.push_back(ledger_of(log, map_of(log, indexes), options.maxarch));
  }
  add_ledgers(report, ledgers, options.retentions);
  breakdown.finish(contents, options.catalog, report);
  return report;
}

SpaceReport listed_space(const SpaceOptions& options) {
  SpaceReport report{.made = options.now, .has_stored = false};
  std::vector<Ledger> ledgers;
  for (const bsds::Bsds& map : options.maps) {
    report.subject += (report.subject.empty() ? "" : ", ") + map.label();
    for (const Ledger::Entry& entry :
         ledgers.emplace_back(ledger_of(map, options.maxarch)).entries) {
      report.total += entry.usage;
    }
  }
  report.archives = report.total.count;
  add_ledgers(report, ledgers, options.retentions);
  return report;
}

}  // namespace arclog::vault
