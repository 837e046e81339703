#include <fmt/format.h>

#include <map>

#include "codec/base/folder.h"
#include "codec/framing/wal/names.h"
#include "codec/reader/link_volumes.h"
#include "codec/reader/log_file.h"
#include "codec/reader/sources.h"

namespace arclog::reader {
namespace {

/// Volumes of one stream whose names differ only in their numbers.
struct Series {
  std::string label;
  std::vector<const Volume*> volumes;
  std::optional<Range<Rba>> rbas;
  std::optional<Range<Lrsn>> clocks;
  std::set<std::string> receivers;
};

/// Its label, and what tells it from the other series of its stream.
std::pair<std::string, std::string> series_of(const Volume& volume) {
  const Path folder = volume.path.parent_path();
  if (is_db2z(volume.stream.format)) {
    return {volume.name.substr(0, volume.name.rfind('.')), without_numbers(folder / volume.name)};
  }
  if (!volume.sequence.receivers.empty()) {
    const std::string stem = stem_of(volume.sequence.receivers[0].name);
    return {stem.empty() ? "the journal" : stem, folder / stem};
  }
  return volume.stream.format == LogFormat::luw_buffer
             ? std::pair("db2ReadLog", folder.string())
             : std::pair(volume.stream.format == LogFormat::luw_extent ? "Db2 LUW" : "WAL",
                         std::string());
}

/// Only the path of a Db2 LUW file shows its partition and its log stream.
std::string stream_of(const Volume& volume) {
  const std::string folder = volume.path.parent_path();
  std::string found = volume.stream.format == LogFormat::luw_buffer ? "buffers" : "";
  for (const std::string_view word : {"NODE0", "LOGSTREAM0"}) {
    if (const size_t at = folder.rfind(word);
        at != std::string::npos && volume.stream.format == LogFormat::luw_extent) {
      const std::string number = folder.substr(at + word.size(), 3);
      found += number != "000" ? fmt::format("{}{}", word, number) : "";
    }
  }
  return found;
}

/// A Db2 log need not name its subsystem. But one log is not in two places at one time.
bool are_apart(const Series& a, const Series& b) {
  const bool meet =
      !a.receivers.empty()
          ? a.receivers.contains("") || b.receivers.contains("") ||
                std::ranges::any_of(a.receivers,
                                    [&](const std::string& it) { return b.receivers.contains(it); })
          : !a.rbas || !b.rbas || a.rbas->overlaps(*b.rbas);
  return a.clocks && b.clocks && !meet &&
         a.clocks->first.time() + std::chrono::microseconds(16) < b.clocks->last.time() &&
         b.clocks->first.time() + std::chrono::microseconds(16) < a.clocks->last.time();
}

u32 timeline_of(const Volume& volume) {
  const std::optional<wal::SegmentName> name = wal::SegmentName::leading(volume.name);
  return name ? name->timeline : volume.stream.member.value_or(1);
}

void follow_timeline(LogPlan& plan, const Found& found, std::optional<u32> wanted,
                     FileSystem& files, WorkspacePool& pool) {
  std::map<u32, Rba> starts;
  for (const Volume& volume : plan.volumes) {
    Rba& start = starts.try_emplace(timeline_of(volume), volume.rbas.first).first->second;
    start = std::min(start, volume.rbas.first);
  }
  const u32 target = wanted.value_or(starts.rbegin()->first);
  const u32 segment = std::max(plan.volumes[0].stream.segment_size, 1U);
  // Where each timeline on the way gives place to the next.
  std::map<u32, Rba> ends{{target, Rba{0xFFFF, ~u64{0}}}};
  const auto history = std::ranges::find_if(found.histories, [&](const Path& path) {
    return path.filename().string().starts_with(wal::history_name(target));
  });
  if (history == found.histories.end() && !starts.contains(target)) {
    throw Error(Fault::absent,
                fmt::format("found neither a segment nor the history of timeline {}", target));
  }
  if (history != found.histories.end()) {
    concerning(*history, [&] {
      InputFile input(files, *history);
      for (const wal::Ancestor& step :
           wal::parse_history(LogFile(input, history->filename(), {pool}).read_all(kMiB))) {
        ends[step.timeline] = step.end - step.end.low % segment;
      }
    });
  } else {
    Rba end = ends[target];
    for (auto it = starts.upper_bound(target); it != starts.begin();) {
      ends[(--it)->first] = end;
      end = std::min(end, it->second);
    }
  }
  std::erase_if(plan.volumes, [&](const Volume& volume) {
    const auto end = ends.find(timeline_of(volume));
    return end == ends.end() || volume.rbas.first >= end->second;
  });
  // A .partial segment is the start of the whole one.
  std::set<Rba> whole;
  for (const Volume& volume : plan.volumes) {
    if (!volume.name.ends_with(".partial")) {
      whole.insert(volume.base);
    }
  }
  std::erase_if(plan.volumes, [&](const Volume& it) {
    return it.name.ends_with(".partial") && whole.contains(it.base);
  });
}

}  // namespace

std::vector<LogPlan> plan_logs(const Found& found, std::optional<u32> timeline, FileSystem& files,
                               WorkspacePool& pool, const std::optional<Receiver>& anchor) {
  using StreamKey = std::tuple<Family, u64, u32, std::string>;
  std::map<StreamKey, std::map<std::string, Series>> streams;
  for (const Volume& volume : found.volumes) {
    const Family family = family_of(volume.stream.format);
    const auto [label, name] = series_of(volume);
    Series& series = streams[{family, volume.stream.system,
                              family == Family::db2z ? volume.stream.member.value_or(0) : 0,
                              stream_of(volume)}][name];
    series.label = label;
    for (const Receiver& receiver : volume.sequence.receivers) {
      series.receivers.insert(receiver.name);
    }
    series.volumes.push_back(&volume);
    widen(series.rbas, volume.rbas.first);
    widen(series.rbas, volume.rbas.last);
    if (const std::optional<Range<Lrsn>> clocks = volume.clocks) {
      widen(series.clocks, clocks->first);
      widen(series.clocks, clocks->last);
    }
  }
  std::vector<LogPlan> plans;
  for (const auto& [key, all] : streams) {
    std::vector<std::vector<const Series*>> logs;
    for (const auto& named : all) {
      const auto log = std::ranges::find_if(logs, [&](const std::vector<const Series*>& others) {
        return std::ranges::none_of(
            others, [&](const Series* other) { return are_apart(*other, named.second); });
      });
      (log != logs.end() ? *log : logs.emplace_back()).push_back(&named.second);
    }
    for (const std::vector<const Series*>& log : logs) {
      LogPlan plan{std::get<2>(key), log[0]->label};
      for (const Series* series : log) {
        std::ranges::transform(series->volumes, std::back_inserter(plan.volumes),
                               [](const Volume* it) { return *it; });
      }
      if (std::get<0>(key) == Family::wal) {
        follow_timeline(plan, found, timeline, files, pool);
      } else if (states_positions(std::get<0>(key))) {
        link_volumes(plan, timeline, anchor);
      }
      if (!plan.volumes.empty()) {
        plans.push_back(std::move(plan));
      }
    }
  }
  return plans;
}

}  // namespace arclog::reader
