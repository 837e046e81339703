#include "tools/vault/restore.h"

#include "tools/vault/stored.h"
#include "tools/vault/timelines.h"

namespace arclog::vault {
namespace {

/// The WAL of a folder, by its names.
struct Listing {
  explicit Listing(const Vault& vault) {
    for (const std::string& file : list_folder(vault.files(), vault.folder())) {
      if (!file.ends_with(kArchiveSuffix)) {
        continue;
      }
      const std::string_view name(file.data(), file.size() - kArchiveSuffix.size());
      if (const auto segment = wal::SegmentName::parse(name)) {
        segments.push_back(*segment);
      } else if (const auto timeline = wal::history_timeline(name)) {
        histories.push_back(*timeline);
      }
    }
  }

  [[nodiscard]] bool any(auto test) const { return std::ranges::any_of(segments, test); }

  std::vector<wal::SegmentName> segments;
  std::vector<u32> histories;
};

bool is_on_the_way(const Vault& vault, const Listing& listing, const wal::SegmentName& wanted,
                   WorkspacePool& pool) {
  Timelines timelines;
  for (const u32 timeline : listing.histories) {
    if (timeline >= wanted.timeline) {
      const Path path = vault.path_of(wal::history_name(timeline));
      const std::string text = read_original(vault.files(), path, pool);
      timelines.histories[timeline] = concerning(path, [&] { return wal::parse_history(text); });
    }
  }
  if (timelines.histories.empty() || listing.segments.empty()) {
    return false;
  }
  for (const wal::SegmentName& segment : listing.segments) {
    timelines.segment_size = Stored::read(vault.files(), vault.path_of(segment.text()), "", pool)
                                 .summary.stream.segment_size;
    if (timelines.segment_size != 0) {
      break;
    }
  }
  require(timelines.segment_size != 0, "no stored segment can be read");
  std::map<u32, std::vector<Range<Rba>>> ranges;
  for (const wal::SegmentName& segment : listing.segments) {
    ranges[segment.timeline].push_back(segment.positions(timelines.segment_size));
  }
  for (auto& [timeline, list] : ranges) {
    timelines.stored[timeline] = RbaSet(std::move(list));
  }
  return timelines.holes()[wanted.timeline].overlaps(wanted.positions(timelines.segment_size));
}

/// Why the log cannot end at a name that is not stored, or nothing if it can.
std::string why_needed(const Vault& vault, const std::string& name, WorkspacePool& pool) {
  if (const std::optional<u32> timeline = wal::history_timeline(name)) {
    const Listing listing(vault);
    return listing.any([&](const auto& it) { return it.timeline == timeline; }) &&
                   listing.any([&](const auto& it) { return it.timeline < timeline; })
               ? "segments of its timeline and of an earlier one are. Offload it from pg_wal"
               : "";
  }
  const std::optional<wal::SegmentName> wanted = wal::SegmentName::parse(name);
  if (!wanted) {
    return "";
  }
  const Listing listing(vault);
  const bool between = listing.any([&](const auto& it) {
    return it.timeline == wanted->timeline && it < wanted;
  }) && listing.any([&](const auto& it) { return it.timeline == wanted->timeline && it > wanted; });
  return between || is_on_the_way(vault, listing, *wanted, pool)
             ? "segments before and after it are. Offload it, or set a recovery target before it"
             : "";
}

bool has_only_sources(const Vault& vault) {
  constexpr size_t kEnough = 100;
  const std::vector<std::string> names = list_folder(vault.files(), vault.folder(), kEnough);
  return vault.source().empty() &&
         std::ranges::none_of(names,
                              [](const std::string& it) { return it.ends_with(kArchiveSuffix); }) &&
         std::ranges::any_of(names, [&](const std::string& it) {
           std::error_code unknown;
           return it[0] != '.' && it != "lost+found" &&
                  std::filesystem::is_directory(vault.folder() / it, unknown);
         });
}

/// PostgreSQL takes another segment's bytes for the end of the log.
void require_own_name(const container::Summary& summary, const Path& stored) {
  if (wal::SegmentName::parse(summary.name) && wal::SegmentName::parse(stored.stem().string()) &&
      summary.name != stored.stem()) {
    throw Error(Fault::damaged, "it holds the segment " + summary.name);
  }
}

}  // namespace

void restore_file(FileSystem& files, const Path& stored, OutputFile& out, const Workers& workers) {
  concerning(stored, [&] {
    InputFile input(files, stored);
    if (out.is(input)) {
      throw Error(Fault::usage, "the output is the stored file itself");
    }
    require_own_name(LogFile(input, stored.filename(), workers).decompress(input, out), stored);
    out.commit(&input);
  });
}

bool is_stored(const Vault& vault, const std::string& name, WorkspacePool& pool) {
  const Path path = vault.path_of(name);
  if (present(path)) {
    return true;
  }
  vault.require_mounted();
  const std::string reason = has_only_sources(vault) ? "its sources may have it. Give --source"
                                                     : why_needed(vault, name, pool);
  // It may have come with the segments after it.
  if (present(path)) {
    return true;
  }
  vault.require_mounted();
  if (!reason.empty() || present(parity_path(path))) {
    throw Error(Fault::damaged, fmt::format("{} is not in the vault, though {}", name,
                                            reason.empty() ? "its parity file is" : reason));
  }
  return false;
}

void require_own_wal(const Vault& vault, const std::string& name, WorkspacePool& pool) {
  const Stored file = Stored::read(vault.files(), vault.path_of(name), vault.source(), pool);
  const std::optional<wal::SegmentName> segment = wal::SegmentName::parse(name);
  if (segment && !file.failure &&
      (!file.placed() ||
       file.rbas().first != segment->positions(file.summary.stream.segment_size).first)) {
    throw Error(Fault::damaged, file.path.string() + " does not hold the WAL of that name");
  }
}

bool holds_original(const InputFile& file, const Path& stored, FileSystem& files,
                    WorkspacePool& pool) {
  const Stored wanted = Stored::read(files, stored, "", pool);
  concerning(stored, [&] { require_own_name(wanted.summary, stored); });
  RangeReader in(file.regular());
  return !wanted.failure && file.regular().size() == wanted.summary.size &&
         digest_of(in) == wanted.summary.digest;
}

}  // namespace arclog::vault
