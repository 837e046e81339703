#include <map>

#include "codec/base/folder.h"
#include "codec/base/pipeline.h"
#include "codec/container/writer.h"
#include "codec/framing/entry_framing.h"
#include "codec/framing/luw/names.h"
#include "codec/framing/wal/names.h"
#include "codec/reader/log_file.h"
#include "codec/reader/sources.h"

namespace arclog::reader {
namespace {

constexpr size_t kFilesPerJob = 16;
constexpr size_t kProbe = 64 * kKiB;

std::string name_of(const Path& path) {
  return path.extension() == kArchiveSuffix ? path.stem() : path.filename();
}

std::optional<Survey> survey_at(const RangeSource& file, u64 offset,
                                std::unique_ptr<Framing>& framing, Arena& arena) {
  const MutableBytes bytes = arena.take(kProbe);
  file.read_at(offset, bytes);
  const Window window{bytes, bytes.size(), offset};
  framing = detect_framing(window, framing.get());
  return framing && dynamic_cast<const EntryFraming*>(framing.get()) == nullptr
             ? std::optional(framing->parse(window, {}, arena).survey)
             : std::nullopt;
}

/// Places a plain log by its two ends, if they agree.
bool probe(const RangeSource& file, Volume& volume, WorkspacePool& pool) {
  if (file.size() < 4 * kProbe || file.size() % (4 * kKiB) != 0) {
    return false;
  }
  const WorkspacePool::Lease workspace(pool);
  std::unique_ptr<Framing> framing;
  const std::optional<Survey> head = survey_at(file, 0, framing, workspace->arena);
  if (!head || !head->base || !head->covered || !head->flaws.empty()) {
    return false;
  }
  volume.stream = head->stream;
  volume.base = *head->base;
  volume.rbas = {volume.base, volume.base + (file.size() - 1)};
  if (head->stream.format == LogFormat::postgresql_wal) {
    return file.size() == head->stream.segment_size;
  }
  const std::optional<Survey> tail =
      survey_at(file, file.size() - kProbe, framing, workspace->arena);
  if (!tail || tail->base != volume.base + (file.size() - kProbe) || !head->lrsns || !tail->lrsns ||
      tail->covered != Range<u64>{0, kProbe - 1}) {
    return false;
  }
  volume.clocks = {head->lrsns->first, tail->lrsns->last};
  return true;
}

void add_parts(const container::Summary& summary, Volume& volume) {
  bool flaw_before = false;
  for (size_t index = 0; index < summary.blocks.size(); ++index) {
    const std::optional<container::BlockLog>& log = summary.blocks[index].log;
    const Range<u64> offsets{
        index * volume.block_size,
        std::min<u64>((index + 1) * volume.block_size, summary.log_size()) - 1};
    if (log && log->extent.positions && (log->first_record || volume.parts.empty())) {
      volume.parts.push_back({log->extent.positions->first, offsets.first,
                              offsets.last - offsets.first + 1, summary.layouts[log->layout], *log,
                              std::exchange(flaw_before, false)});
    } else if (std::ranges::any_of(summary.flaws,
                                   [&](const Range<u64>& it) { return it.overlaps(offsets); })) {
      (volume.parts.empty() ? flaw_before : volume.parts.back().flaw_beside) = true;
    }
  }
  require(!volume.parts.empty(), "it is in a wrapper. Take it out with 'arclog unwrap'");
}

/// Null if it is no log. A Db2 LUW file that was never written to has no parts.
std::optional<Volume> examine(FileSystem& files, const Path& path, const Workers& workers) {
  InputFile input(files, path);
  LogFile file(input, path.filename(), workers);
  Volume volume{path, name_of(path), file.compressed()};
  if (!file.compressed() && probe(input.regular(), volume, workers.pool)) {
    return volume;
  }
  if (!file.recognised()) {
    return std::nullopt;
  }
  const FileInfo info = file.describe();
  if (info.summary.stream.format == LogFormat::other) {
    return std::nullopt;
  }
  if (states_positions(info.summary.stream.format) && !info.summary.extent.positions &&
      info.summary.flaws.empty()) {
    volume.stream = info.summary.stream;
    return volume;
  }
  place(info.summary, volume);
  volume.block_size =
      info.block_size != 0 && !info.summary.inner ? info.block_size : volume.block_size;
  if (states_positions(volume.stream.format)) {
    volume.block_size =
        info.block_size != 0 ? info.block_size : container::kSurveyBlocks.block_size();
    add_parts(info.summary, volume);
  }
  return volume;
}

/// As a z/OS archive log's name ends, or as a WAL segment's or a Db2 LUW file's is.
bool is_archive_name(const std::string& name) {
  constexpr size_t kDigits = 7;
  const std::string last = name.substr(name.rfind('.') + 1);
  return wal::SegmentName::parse(name) || luw::is_log_name(luw::StoredName(name).plain) ||
         (last.size() == kDigits + 1 && last[0] == 'A' &&
          last.find_first_not_of("0123456789", 1) == std::string::npos);
}

/// A file of a few records cannot show its own layout, but may fit that of its neighbour.
std::optional<Volume> place_beside(const Volume& neighbour, const Path& path, FileSystem& files,
                                   WorkspacePool& pool) try {
  const WorkspacePool::Lease workspace(pool);
  const auto framing_of = [&](const Volume& volume, u64 offset, const Framing* known, u64& size) {
    const OpenVolume file(files, volume, pool);
    size = file.content.log().size();
    const Bytes bytes = file.content.read(0, std::min<u64>(size, kMiB), *workspace);
    return detect_framing({bytes, bytes.size(), offset}, known);
  };
  Volume volume{path, name_of(path), path.extension() == kArchiveSuffix, neighbour.stream,
                neighbour.rbas.last + 1};
  u64 size = 0;
  const std::unique_ptr<Framing> known = framing_of(neighbour, neighbour.base.low, nullptr, size);
  const std::unique_ptr<Framing> own =
      known ? framing_of(volume, volume.base.low, known.get(), size) : nullptr;
  volume.rbas = {volume.base, volume.base + (size - 1)};
  return own && own->base() == volume.base.low && size <= kProbe ? std::optional(volume)
                                                                 : std::nullopt;
} catch (const Error&) {
  return std::nullopt;
}

struct Job {
  void work() {
    for (const FoundFile& file : paths) {
      try {
        const std::string name = name_of(file.path);
        if (wal::history_timeline(name)) {
          own.histories.push_back(file.path);
        } else if (std::optional<Volume> volume = examine(files, file.path, workers)) {
          if (!states_positions(volume->stream.format) || !volume->parts.empty()) {
            own.volumes.push_back(*std::move(volume));
          }
        } else if (file.from_folder ? is_archive_name(name) : !wal::backup_offset(name)) {
          throw Error(Fault::damaged, "it is no log that arclog knows");
        }
      } catch (const Error& error) {
        own.unusable.push_back({file.path, error, is_archive_name(name_of(file.path))});
      }
    }
  }

  void finish() {
    std::ranges::move(own.volumes, std::back_inserter(all.volumes));
    std::ranges::move(own.unusable, std::back_inserter(all.unusable));
    std::ranges::move(own.histories, std::back_inserter(all.histories));
  }

  FileSystem& files;
  Workers workers;
  std::span<const FoundFile> paths;
  bool last;
  Found& all;
  Found own{};
};

}  // namespace

void place(const container::Summary& summary, Volume& volume) {
  require((summary.base || states_positions(summary.stream.format)) && summary.extent.positions,
          "its content does not prove its RBAs");
  volume.stream = summary.stream;
  volume.base = summary.base.value_or(Rba{});
  volume.rbas = summary.extent.positions.value_or(Range<Rba>{});
  // What does not parse at either end is to be reported, not left out.
  if (!summary.flaws.empty() && summary.base) {
    volume.rbas = {std::min(volume.rbas.first, volume.base + summary.flaws.front().first),
                   std::max(volume.rbas.last, volume.base + std::min(summary.flaws.back().last,
                                                                     summary.log_size() - 1))};
  }
  // Zeros may pad the last block of a Db2 archive.
  constexpr u64 kInterval = 4 * kKiB;
  constexpr u64 kLargestBlock = 7 * kInterval;
  const u64 whole = (volume.rbas.last.low - volume.base.low + 1) / kInterval * kInterval;
  if (const u64 rest = summary.log_size() - whole;
      is_db2z(summary.stream.format) && whole != 0 &&
      (rest % kInterval != 0 || rest >= kLargestBlock)) {
    volume.rbas.last = volume.base + (whole - 1);
    volume.lost = round_up(rest, kInterval);
  }
  volume.sequence = summary.sequence;
  volume.clocks = summary.extent.clocks();
  volume.clockless = !volume.clocks && summary.flaws.empty();
  volume.digest = summary.log_digest();
  volume.name = summary.inner && !summary.inner->label.name.empty() ? summary.inner->label.name
                : summary.name.empty()                              ? volume.name
                                                                    : summary.name;
  if (const u32 segment = summary.stream.segment_size;
      segment != 0 && !volume.name.ends_with(".partial")) {
    volume.lost = segment - 1 - volume.rbas.last.low % segment;
  }
}

Found find_volumes(FileSystem& files, std::span<const std::string> paths, const Workers& workers) {
  const std::vector<FoundFile> candidates = find_files(paths);
  Found found;
  Pipeline(workers.threads, [&, rest = std::span(candidates)]() mutable {
    const auto part = rest.first(std::min(rest.size(), kFilesPerJob));
    rest = rest.subspan(part.size());
    return std::make_unique<Job>(
        Job{files,
            {workers.pool, candidates.size() <= kFilesPerJob ? workers.threads : 1},
            part,
            rest.empty(),
            found});
  }).run();
  std::map<Path, Volume> by_path;
  for (const Volume& volume : found.unusable.empty() ? std::span<const Volume>() : found.volumes) {
    by_path.emplace(volume.path, volume);
  }
  std::erase_if(found.unusable, [&](const Unusable& file) {
    const auto after = by_path.lower_bound(file.path);
    const auto placed =
        after != by_path.begin() && !states_positions(std::prev(after)->second.stream.format)
            ? place_beside(std::prev(after)->second, file.path, files, workers.pool)
            : std::nullopt;
    if (placed) {
      found.volumes.push_back(by_path[file.path] = *placed);
    }
    return placed.has_value();
  });
  return found;
}

OpenVolume::OpenVolume(FileSystem& files, const Volume& volume, WorkspacePool& pool)
    : input(files, volume.path), content(input.regular(), volume.compressed, pool) {
  content.unwrap();
}

}  // namespace arclog::reader
