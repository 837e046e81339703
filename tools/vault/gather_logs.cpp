#include <numeric>
#include <ranges>

#include "bsds/proofs.h"
#include "codec/framing/luw/names.h"
#include "tools/vault/contents.h"

namespace arclog::vault {
namespace {

struct Series {
  SeriesKey key;
  std::vector<Stored*> placed;  ///< By their last positions.
  std::vector<Stored*> unplaced;

  [[nodiscard]] Range<Rba> hull() const {
    return {placed.front()->rbas().first, placed.back()->rbas().last};
  }
};

bool ends_earlier(const Stored* a, const Stored* b) { return a->rbas().last < b->rbas().last; }

/// Equal for the two copies of an archive. Without LRSNs, only the hash shows that.
auto identity(const Stored& file) {
  const auto& lrsns = file.summary.extent.lrsns;
  return std::tuple(file.rbas(), lrsns.value_or(Range<Lrsn>{}),
                    file.summary.stream.member.value_or(0),
                    lrsns ? Digest{} : file.summary.log_digest());
}

/// The segments of all but the commonest cluster have no place in its log.
void set_aside_other_clusters(Series& series) {
  std::map<u64, size_t> counts;
  for (const Stored* file : series.placed) {
    counts[file->summary.stream.system] += file->summary.stream.system != 0 ? 1 : 0;
  }
  const auto most = std::ranges::max_element(counts, {}, [](const auto& it) { return it.second; });
  std::erase_if(series.placed, [&](Stored* file) {
    const u64 system = file->summary.stream.system;
    const bool foreign = system != 0 && system != most->first;
    if (foreign) {
      series.unplaced.push_back(file);
    }
    return foreign;
  });
}

std::vector<Series> series_of(std::vector<Stored>& files) {
  std::map<SeriesKey, Series> by_key;
  for (Stored& file : files) {
    if (file.series.family != Family::none) {
      Series& series = by_key.try_emplace(file.series, file.series).first->second;
      (file.placed() ? series.placed : series.unplaced).push_back(&file);
    }
  }
  std::vector<Series> all;
  for (auto& [key, series] : by_key) {
    set_aside_other_clusters(series);
    Time later = Time::max();
    for (Stored* file : series.placed | std::views::reverse) {
      later = file->summary.extent.times ? file->dated : later;
      file->dated = std::min(file->dated, later);
    }
    std::ranges::stable_sort(series.placed, ends_earlier);
    all.push_back(std::move(series));
  }
  return all;
}

/// For each series, the first one of its log. Two are of one log if they share an archive, or if
/// one goes on where the other ends, as after a change of prefix.
std::vector<size_t> join(const std::vector<Series>& all) {
  std::vector<size_t> leaders(all.size());
  std::iota(leaders.begin(), leaders.end(), 0);
  const auto unite = [&](size_t a, size_t b) {
    if (const auto [low, high] = std::minmax({leaders[a], leaders[b]}); low != high) {
      std::ranges::replace(leaders, high, low);
    }
  };
  using Source = std::string_view;
  std::map<std::pair<Source, std::invoke_result_t<decltype(identity), Stored>>, size_t> holders;
  std::multimap<std::pair<Source, Rba>, size_t> by_end;
  for (size_t at = 0; at < all.size(); ++at) {
    const Series& series = all[at];
    if (series.key.family != Family::db2z || series.placed.empty()) {
      continue;
    }
    for (const Stored* file : series.placed) {
      unite(holders.try_emplace({series.key.source, identity(*file)}, at).first->second, at);
    }
    by_end.emplace(std::pair<Source, Rba>(series.key.source, series.hull().last), at);
  }
  for (const auto& [end, at] : by_end) {
    const Stored& first = *all[at].placed.front();
    const auto [from, to] = by_end.equal_range({end.first, first.rbas().first - 1});
    for (const auto& [previous_end, previous] : std::ranges::subrange(from, to)) {
      if (bsds::broken_seam(all[previous].placed.back()->as_db2z(), first.as_db2z()).empty()) {
        unite(previous, at);
      }
    }
  }
  return leaders;
}

/// A series takes the copy that its name suggests, or else the first that has room for it.
void number_copies(std::vector<Series*>& members) {
  const auto habit = [](const Series* series) {
    return (series->placed.empty() ? series->unplaced : series->placed).front()->track;
  };
  std::ranges::stable_partition(members, [&](const Series* it) { return habit(it) != 0; });
  std::map<u32, RbaSet> taken;
  for (Series* series : members) {
    u32 copy = std::max(habit(series), 1U);
    if (!series->placed.empty()) {
      while (taken[copy].overlaps(series->hull())) {
        ++copy;
      }
      taken[copy] = taken[copy] + RbaSet({series->hull()});
    }
    for (const std::vector<Stored*>* list : {&series->placed, &series->unplaced}) {
      std::ranges::for_each(*list, [&](Stored* file) { file->track = copy; });
    }
  }
}

Log log_of(std::vector<Series*> members) {
  Log log{.family = members[0]->key.family, .source = members[0]->key.source};
  if (log.family == Family::db2z) {
    number_copies(members);
  } else if (states_positions(log.family) && !members[0]->placed.empty()) {
    log.gaps = link_stored(members[0]->placed);
    const auto chain_of = [](const Stored* file) {
      return std::pair(luw::StoredName(file->name).chain, file->summary.stream.member);
    };
    const auto latest = chain_of(std::ranges::max(members[0]->placed, {}, chain_of));
    const auto track_of = [&](const Stored* file) {
      return std::pair(chain_of(file), chain_of(file) == latest && !file->abandoned);
    };
    std::set<std::invoke_result_t<decltype(track_of), Stored*>> tracks;
    std::ranges::transform(members[0]->placed, std::inserter(tracks, tracks.end()), track_of);
    for (Stored* file : members[0]->placed) {
      file->track = static_cast<u32>(std::distance(tracks.begin(), tracks.find(track_of(file))));
    }
  }
  for (const Series* series : members) {
    log.prefixes.insert(log.family == Family::wal ? "WAL" : series->key.prefix);
    log.unplaced.insert(log.unplaced.end(), series->unplaced.begin(), series->unplaced.end());
    for (const Stored* file : series->placed) {
      log.tracks[file->track].push_back(file);
    }
  }
  std::set<std::invoke_result_t<decltype(identity), Stored>> seen;
  for (auto& [number, track] : log.tracks) {
    std::ranges::stable_sort(track, ends_earlier);
    std::ranges::copy_if(track, std::back_inserter(log.chain), [&](const Stored* file) {
      return log.family != Family::db2z || seen.insert(identity(*file)).second;
    });
  }
  std::ranges::stable_sort(log.chain, ends_earlier);
  const SeriesKey& key =
      log.tracks.empty() ? members[0]->key : log.tracks.begin()->second.back()->series;
  log.label = (log.source.empty() ? "" : log.source + "/") +
              (log.family == Family::wal ? "WAL" : key.prefix) +
              (key.member != 0 && log.family == Family::db2z ? fmt::format(":{}", key.member) : "");
  if (log.family == Family::db2z && !log.chain.empty()) {
    log.member = log.newest().summary.stream.member.value_or(0);
  }
  return log;
}

}  // namespace

std::vector<Log> gather_logs(std::vector<Stored>& files) {
  std::vector<Series> all = series_of(files);
  const std::vector<size_t> leaders = join(all);
  std::map<size_t, std::vector<Series*>> groups;
  for (size_t at = 0; at < all.size(); ++at) {
    groups[leaders[at]].push_back(&all[at]);
  }
  std::vector<Log> logs;
  logs.reserve(groups.size());
  for (auto& [leader, members] : groups) {
    logs.push_back(log_of(std::move(members)));
  }
  return logs;
}

}  // namespace arclog::vault
