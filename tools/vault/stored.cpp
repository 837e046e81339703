#include "tools/vault/stored.h"

#include "bsds/text.h"
#include "codec/container/parity.h"
#include "codec/reader/link_volumes.h"

namespace arclog::vault {
namespace {

std::string without_last_number(std::string name) {
  if (const size_t last = name.find_last_of("0123456789"); last != std::string::npos) {
    const size_t first = name.find_last_not_of("0123456789", last) + 1;
    name.replace(first, last + 1 - first, "*");
  }
  return name;
}

}  // namespace

Stored Stored::read(FileSystem& files, const Path& path, std::string source, WorkspacePool& pool) {
  struct stat status{};
  container::Summary summary;
  std::optional<Error> failure;
  try {
    const InputFile input(files, path);
    status = input.status();
    summary = container::Archive(input.regular(), pool).summary();
  } catch (const Error& error) {
    failure = error;
  }
  Stored file(path, std::move(source), std::move(summary));
  file.failure = std::move(failure);
  file.stored_size = static_cast<u64>(status.st_size);
  const std::optional<Range<Time>>& times = file.summary.extent.times;
  file.dated = times ? times->last : Time(std::chrono::seconds(status.st_mtim.tv_sec));
  return file;
}

Stored::Stored(Path where, std::string from, container::Summary what)
    : path(std::move(where)),
      source(std::move(from)),
      name(path.stem()),
      summary(std::move(what)),
      series{source} {
  const LogFormat format = summary.stream.format;
  // A Db2 LUW file that was never written to has no place, and is no fault.
  if (states_positions(format) && (summary.extent.positions || !summary.flaws.empty())) {
    const std::vector<Receiver>& receivers = summary.sequence.receivers;
    const std::string stem = receivers.empty() ? "" : stem_of(receivers[0].name);
    series = {source, family_of(format),
              format == LogFormat::luw_extent   ? "LUW"
              : format == LogFormat::luw_buffer ? "READLOG"
              : stem.empty()                    ? "JOURNAL"
                                                : stem,
              static_cast<u32>(summary.stream.system)};
    track = 1;
    return;
  }
  const std::optional<wal::SegmentName> segment = wal::SegmentName::parse(name);
  if (segment || (format == LogFormat::postgresql_wal && !wal::SegmentName::leading(name))) {
    series.family = Family::wal;
    track = segment ? segment->timeline : summary.stream.member.value_or(1);
    if (format != LogFormat::postgresql_wal) {
      summary.extent.positions.reset();
    }
    return;
  }
  const std::optional<bsds::DataSetName> parsed = bsds::DataSetName::parse(bsds::archive_name(
      name,
      summary.inner && !summary.inner->label.name_may_be_cut() ? summary.inner->label.name : ""));
  data_set = parsed && parsed->is_archive() ? *parsed : bsds::DataSetName();
  if (format == LogFormat::db2z_basic || format == LogFormat::db2z_extended ||
      (!data_set.empty() && !companion())) {
    series.family = Family::db2z;
    series.prefix = data_set.prefix();
    if (series.prefix.empty()) {
      series.prefix = without_last_number(name);
      series.member = summary.stream.member.value_or(0);
    }
    track = data_set.copy_by_habit();
  }
}

bool Stored::companion() const {
  const std::string upper = upper_case(name);
  const std::string type = Path(upper).extension();
  return series.family == Family::none &&
         (wal::SegmentName::leading(name) || wal::history_timeline(name) || type == ".TXT" ||
          type == ".LST" || type == ".JSON" || type == ".DSNJU004" ||
          (data_set.empty() && !goes_with().empty()));
}

bsds::DataSetName Stored::goes_with() const {
  const std::string upper = upper_case(name);
  for (const std::string_view qualifier : bsds::split_at(upper, '.')) {
    const auto start = bsds::DataSetName::parse({upper.data(), qualifier.end()});
    if (start && (start->numbered('A') || start->numbered('B') || start->numbered('C'))) {
      return start->sibling('A');
    }
  }
  return {};
}

std::vector<std::string> Stored::flaws() const {
  if (series.family == Family::none) {
    return {};
  }
  if (!placed()) {
    return {series.family == Family::wal ? "it is no WAL segment, though named like one"
            : summary.stream.format == LogFormat::other
                ? "it is no Db2 archive log that arclog knows, though named like one. Check that "
                  "it was sent in binary"
                : "its content does not prove its RBAs"};
  }
  std::vector<std::string> found = describe_flaws(summary);
  const u32 size = summary.stream.segment_size;
  if (const auto segment = wal::SegmentName::parse(name);
      segment && size != 0 && segment->positions(size).first != rbas().first) {
    found.push_back("it holds the WAL of another segment, from " + wal::format_lsn(rbas().first));
  }
  return found;
}

bsds::ArchiveFile Stored::as_db2z() const {
  return bsds::describe_archive(path, {summary, stored_size, true}).value_or(bsds::ArchiveFile{});
}

RbaSet link_stored(std::span<Stored* const> files) {
  reader::LogPlan plan;
  std::map<Path, Stored*> by_path;
  for (Stored* file : files) {
    reader::place(file->summary, plan.volumes.emplace_back(reader::Volume{file->path, file->name}));
    by_path[file->path] = file;
    file->abandoned = true;
  }
  reader::link_volumes(plan);
  std::vector<Range<Rba>> ranges;
  for (const reader::Volume& volume : plan.volumes) {
    Stored& file = *by_path[volume.path];
    file.abandoned = false;
    for (Receiver& receiver : file.summary.sequence.receivers) {
      receiver.number = volume.in_log({receiver.number, 0}).high;
    }
    file.summary.extent.positions = {volume.rbas.first,
                                     file.series.family == Family::luw
                                         ? std::max(volume.rbas.last, file.rbas().last)
                                         : volume.rbas.last};
    ranges.push_back(volume.rbas);
  }
  return RbaSet(std::move(ranges)).gaps();
}

std::string describe_range(const Range<Rba>& range, u32 timeline, u32 segment_size) {
  if (segment_size == 0) {
    return "RBA " + to_string(range);
  }
  const std::string first = wal::SegmentName::at(timeline, range.first, segment_size).text();
  const std::string last = wal::SegmentName::at(timeline, range.last, segment_size).text();
  return fmt::format("{}{}, LSN {} to {}, RBA {}", first, first == last ? "" : " to " + last,
                     wal::format_lsn(range.first), wal::format_lsn(range.last), to_string(range));
}

Path parity_path(const Path& archive) { return Path(archive) += container::kParitySuffix; }

std::string read_original(FileSystem& files, const Path& path, WorkspacePool& pool) {
  return concerning(path, [&] {
    InputFile input(files, path);
    return LogFile(input, path.filename(), {pool}).read_all(bsds::kMaxTextSize);
  });
}

}  // namespace arclog::vault
