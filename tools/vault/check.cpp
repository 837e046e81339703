#include "tools/vault/check.h"

#include "bsds/proofs.h"
#include "tools/vault/timelines.h"

namespace arclog::vault {
namespace {

using Findings = std::vector<Finding>;

void check_neighbours(const Track& track, const bsds::LogIndex* map, Findings& findings) {
  for (size_t at = 1; at < track.size(); ++at) {
    const Stored& before = *track[at - 1];
    const Stored& file = *track[at];
    const Range<Rba> shared{std::max(file.rbas().first, before.rbas().first), before.rbas().last};
    if (file.rbas() == before.rbas() && file.summary.log_digest() == before.summary.log_digest()) {
      continue;
    }
    if (shared.first <= shared.last && (map == nullptr || !map->superseded().covers(shared))) {
      findings.push_back({"overlap", file.label(),
                          fmt::format("it and {} both hold RBA {}. If a conditional restart "
                                      "explains that, give the log map with --bsds",
                                      before.name, to_string(shared)),
                          shared});
    } else if (before.rbas().last + 1 == file.rbas().first &&
               (map == nullptr || !map->restarted_at(file.rbas().first))) {
      if (const std::string problem = bsds::broken_seam(before.as_db2z(), file.as_db2z());
          !problem.empty()) {
        findings.push_back({"seam", file.label(),
                            fmt::format("it does not go on from {}: {}", before.name, problem)});
      }
    }
  }
}

void check_db2z(const Log& log, const bsds::LogIndex* map, Findings& findings) {
  const RbaSet whole = coverage(log.chain);
  const RbaSet gaps = map != nullptr ? map->gaps(whole) : whole.gaps();
  for (const Range<Rba>& gap : gaps.ranges()) {
    findings.push_back({"gap", log.label, "no archive holds RBA " + to_string(gap), gap});
  }
  check_neighbours(log.chain, map, findings);
  std::map<std::pair<Range<Rba>, std::optional<Range<Lrsn>>>, const Stored*> twins;
  for (const auto& [copy, track] : log.tracks) {
    const RbaSet lacking = coverage(track).gaps() & whole;
    for (const Range<Rba>& gap : lacking.ranges()) {
      findings.push_back(
          {"gap", log.label,
           fmt::format("copy {} lacks RBA {}, which another copy holds", copy, to_string(gap)),
           gap});
    }
    for (const Stored* file : track) {
      const Stored* twin =
          twins.try_emplace({file->rbas(), file->summary.extent.lrsns}, file).first->second;
      if (twin->summary.log_digest() != file->summary.log_digest()) {
        findings.push_back({"copies", file->label(),
                            "its bytes differ from those of its other copy, " + twin->name,
                            file->rbas()});
      }
    }
  }
}

void check_wal(const Vault& vault, const Contents& contents, const Log& log, WorkspacePool& pool,
               Findings& findings) {
  Timelines timelines{log.newest().summary.stream.segment_size};
  for (const auto& [timeline, track] : log.tracks) {
    timelines.stored[timeline] = coverage(track);
    const std::string name = wal::history_name(timeline);
    if (const Stored* history = contents.find(log.source, name)) {
      try {
        timelines.histories[timeline] =
            wal::parse_history(read_original(vault.files(), history->path, pool));
      } catch (const Error& error) {
        findings.push_back({"timeline", history->label(), error.what()});
      }
    } else if (timeline != log.tracks.begin()->first) {
      findings.push_back({"timeline", log.label,
                          fmt::format("{} is missing, so no recovery can follow the switch to "
                                      "timeline {}. Offload it from pg_wal",
                                      name, timeline)});
    }
  }
  for (const auto& [timeline, holes] : timelines.holes()) {
    for (const Range<Rba>& gap : holes.ranges()) {
      findings.push_back({"gap", log.label,
                          fmt::format("timeline {} lacks {}", timeline,
                                      describe_range(gap, timeline, timelines.segment_size)),
                          gap});
    }
  }
}

}  // namespace

const bsds::LogIndex* map_of(const Log& log, std::span<const bsds::LogIndex> maps) {
  const auto found = std::ranges::find_if(maps, [&](const bsds::LogIndex& map) {
    return log.family == Family::db2z && std::ranges::any_of(log.tracks, [&](const auto& track) {
             const bsds::DataSetName& name = track.second.back()->data_set;
             return !name.empty() && map.copy_of(name) != 0;
           });
  });
  return found != maps.end() ? &*found : nullptr;
}

std::vector<Finding> check_chains(const Vault& vault, const Contents& contents,
                                  std::span<const bsds::LogIndex> maps, WorkspacePool& pool) {
  Findings findings;
  for (const Stored& file : contents.files()) {
    for (std::string& flaw : file.failure ? std::vector<std::string>{} : file.flaws()) {
      findings.push_back({"flawed", file.label(), std::move(flaw)});
    }
  }
  for (const Path& parity : contents.orphans()) {
    findings.push_back({"missing", parity.stem(), "it is gone, though its parity file is there"});
  }
  for (const Log& log : contents.logs()) {
    for (const Stored* file : log.unplaced) {
      if (file->placed()) {
        findings.push_back(
            {"cluster", file->label(),
             fmt::format("it is WAL of another cluster, {}", file->summary.stream.system)});
      }
    }
    if (log.chain.empty()) {
      continue;
    }
    if (log.family == Family::wal) {
      check_wal(vault, contents, log, pool, findings);
    } else if (states_positions(log.family)) {
      for (const Range<Rba>& gap : log.gaps.ranges()) {
        findings.push_back({"gap", log.label, "no archive holds RBA " + to_string(gap), gap});
      }
    } else {
      check_db2z(log, map_of(log, maps), findings);
    }
  }
  return findings;
}

}  // namespace arclog::vault
