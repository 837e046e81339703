#include "tools/vault/stage.h"

namespace arclog::vault {
namespace {

void add_archives(const Log& log, const Range<Rba>& range, Staging& staging) {
  std::multimap<Digest, const Stored*> copies;
  for (const auto& [number, track] : log.tracks) {
    for (const Stored* file : track) {
      if (log.family == Family::db2z && file->rbas().overlaps(range)) {
        copies.emplace(file->summary.digest, file);
      }
    }
  }
  for (const Stored* file : log.chain) {
    if (!file->rbas().overlaps(range) || file->abandoned) {
      continue;
    }
    Track& own = staging.files.emplace_back(Track{file});
    const auto [from, to] = copies.equal_range(file->summary.digest);
    for (const auto& [digest, copy] : std::ranges::subrange(from, to)) {
      if (copy != file) {
        own.push_back(copy);
      }
    }
  }
}

}  // namespace

Staging plan_staging(const Contents& contents, const Log& log,
                     const std::optional<bsds::LogPoint>& from,
                     const std::optional<bsds::LogPoint>& to) {
  Staging staging;
  const bool early = log.chain.empty() || !from || starts_after(log, *from);
  const bool late = log.chain.empty() || !to || ends_before(log, *to);
  // What has no place may lie beyond either end.
  for (const Stored* file : log.unplaced) {
    const auto is_before = [&](const Stored* it) {
      return it->series == file->series && it < file;
    };
    const auto is_after = [&](const Stored* it) { return it->series == file->series && it > file; };
    const auto none = [&](auto test) {
      return std::ranges::none_of(
          log.tracks, [&](const auto& track) { return std::ranges::any_of(track.second, test); });
    };
    if (log.tracks.size() <= 1 && ((early && none(is_before)) || (late && none(is_after)))) {
      staging.gaps.push_back(fmt::format("{} cannot be used, and may be needed", file->name));
    }
  }
  if (log.chain.empty() || (from && ends_before(log, *from)) || (to && starts_after(log, *to))) {
    return staging;
  }
  const Range<Rba> range{from ? position_from(log, *from) : Rba{},
                         to ? position_to(log, *to) : log.chain.back()->rbas().last};
  // An RBA of all zeros or all Fs sets no limit, and a time may be one that is not archived yet.
  if (from && early && from != bsds::LogPoint(Rba{})) {
    staging.gaps.push_back("the vault's log starts only with " + log.chain.front()->name);
  }
  if (to && late) {
    const Rba* rba = std::get_if<Rba>(&*to);
    const bool limits = rba != nullptr && (rba->low & 0xFFFF'FFFF'FFFF) != 0xFFFF'FFFF'FFFF;
    (limits ? staging.gaps : staging.notes)
        .push_back("the vault's log ends with " + log.newest().name);
  }
  // A time in a gap gives the archives on either side, and so an inverted range.
  const RbaSet wanted({{std::min(range.first, range.last), std::max(range.first, range.last)}});
  RbaSet gaps = states_positions(log.family) ? log.gaps : coverage(log.chain).gaps();
  for (const auto& [number, track] : log.tracks) {
    gaps = log.family == Family::wal ? gaps + coverage(track).gaps() : gaps;
  }
  gaps = gaps & wanted;
  for (const Range<Rba>& gap : gaps.ranges()) {
    staging.gaps.push_back("no archive holds RBA " + to_string(gap));
  }
  add_archives(log, wanted.ranges()[0], staging);
  for (const Stored& file : contents.files()) {
    if (log.family == Family::wal && file.source == log.source &&
        wal::history_timeline(file.name)) {
      staging.files.push_back({&file});
    }
  }
  return staging;
}

}  // namespace arclog::vault
