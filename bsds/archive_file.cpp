#include "bsds/archive_file.h"

#include "bsds/text.h"

namespace arclog::bsds {
namespace {

bool is_archive_name(const std::string& name) {
  const std::optional<DataSetName> parsed = DataSetName::parse(name);
  return parsed && parsed->is_archive();
}

FileInfo read(InputFile& input, const Path& path, const Workers& workers, bool quick) {
  LogFile file(input, path.filename(), workers);
  FileInfo info{.compressed = file.compressed()};
  try {
    if (!file.recognised()) {
      return {};
    }
    // The summary of a compressed file often outlives damage to its blocks.
    if (file.compressed() && input.ranges() != nullptr) {
      info = LogFile(input, path.filename(), workers).describe();
      const LogFormat format = info.summary.stream.format;
      if (!quick && (format == LogFormat::db2z_basic || format == LogFormat::db2z_extended)) {
        info.problems = file.verify().problems;
      }
      return info;
    }
    return file.verify();
  } catch (const Error& error) {
    if (error.fault() != Fault::damaged) {
      throw;
    }
    info.problems = {error.what()};
    return info;
  }
}

}  // namespace

std::string archive_name(const Path& path, const std::string& stored) {
  const std::string whole = upper_case(path.filename().string());
  const std::string stem = upper_case(path.stem().string());
  const std::string own =
      whole.ends_with(".ARCZ") || (!is_archive_name(whole) && is_archive_name(stem)) ? stem : whole;
  return !is_archive_name(own) && is_archive_name(upper_case(stored)) ? upper_case(stored) : own;
}

Span ArchiveFile::span(const Bsds& bsds) const {
  Span span{rbas.value_or(Range<Rba>{})};
  if (lrsns) {
    span.start_lrsn = lrsns->first;
    span.end_lrsn = lrsns->last;
    span.start_time = bsds.time_of(lrsns->first);
    // A basic-format LRSN is listed with the time of its start.
    span.end_time = bsds.time_of(
        stream.format == LogFormat::db2z_basic ? coarse(lrsns->last, Edge::start) : lrsns->last);
  }
  return span;
}

void complete_name(ArchiveFile& file, std::span<const Bsds> maps) {
  if (!file.named_by_label || !file.label.name_may_be_cut()) {
    return;
  }
  std::set<std::string> listed;
  std::set<std::string> prefixed;
  const std::string last = file.name.substr(file.name.rfind('.') + 1);
  for (const Bsds& map : maps) {
    if (file.stream.member.value_or(0) != 0 &&
        map.member_id().value_or(file.stream.member.value_or(0)) != file.stream.member) {
      continue;
    }
    for (const unsigned copy : kCopies) {
      const std::vector<LogEntry>& entries = map.log(copy).archives;
      for (const LogEntry& entry : entries) {
        if (entry.name.text().ends_with(file.name) && file.rbas &&
            entry.span.rbas.overlaps(*file.rbas)) {
          listed.insert(entry.name.text());
        }
      }
      const std::string next =
          entries.empty() ? "" : fmt::format("{}.{}", entries.back().name.prefix(), last);
      if (next.ends_with(file.name) && file.rbas &&
          entries.back().span.rbas.last < file.rbas->first &&
          (maps.size() == 1 || map.member_id() || file.rbas->first <= map.highest_written)) {
        prefixed.insert(next);
      }
    }
  }
  const std::set<std::string>& names = listed.empty() ? prefixed : listed;
  file.name = names.size() == 1 ? *names.begin() : "..." + file.name;
}

std::optional<ArchiveFile> examine_archive(InputFile& input, const Path& path,
                                           const Workers& workers, bool quick) {
  return describe_archive(path, read(input, path, workers, quick));
}

std::optional<ArchiveFile> describe_archive(const Path& path, FileInfo info) {
  container::Summary& summary = info.summary;
  ArchiveFile file{.path = path,
                   .name = archive_name(path, summary.name),
                   .compressed = info.compressed,
                   .size = summary.log_size(),
                   .digest = summary.log_digest(),
                   .problems = std::move(info.problems)};
  if (const auto& inner = summary.inner) {
    file.label = inner->label;
    file.named_by_label = !is_archive_name(file.name) && !inner->label.name.empty();
    file.name = file.named_by_label ? inner->label.name : file.name;
    if (inner->label.part) {
      file.problems.emplace_back(
          "it is one tape volume of several. Take the parts out with 'arclog unwrap', and join "
          "them");
    }
  }
  const LogFormat format = summary.stream.format;
  if (format != LogFormat::db2z_basic && format != LogFormat::db2z_extended) {
    const bool unreadable = !file.problems.empty();
    if (!is_archive_name(file.name) && (!unreadable || file.data_set().numbered('B'))) {
      return std::nullopt;
    }
    if (!unreadable) {
      file.problems = {"it is not a Db2 archive log. Transfer it again, in binary"};
    }
    return file;
  }
  file.problems = file.problems.empty() ? describe_flaws(summary) : file.problems;
  if (file.problems.empty() && !summary.extent.positions) {
    file.problems = {"its content does not prove its RBAs"};
  }
  file.rbas = summary.extent.positions;
  file.lrsns = summary.extent.lrsns;
  file.stream = summary.stream;
  file.seams = summary.seams;
  for (const Landmark& landmark : summary.landmarks) {
    if (landmark.kind == Landmark::Kind::begin_checkpoint) {
      file.checkpoints.push_back(landmark.position);
    }
  }
  file.units = std::move(summary.units);
  file.lists_whole = (summary.incomplete & (container::kLandmarksCut | container::kUnitsCut)) == 0;
  return file;
}

}  // namespace arclog::bsds
