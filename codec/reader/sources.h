#pragma once

#include <map>
#include <set>

#include "codec/base/input_file.h"
#include "codec/base/rba_set.h"
#include "codec/reader/content.h"

// The archives that a reader is given, and how they make up logs.
namespace arclog::reader {

/// A block in which records start, where they state their positions.
struct Part {
  Rba first;
  u64 offset = 0;
  size_t size = 0;
  Buffer layout;
  container::BlockLog log;
  bool flaw_beside = false;  ///< In a block with no record.
};

/// An archive, with what is known of it before it is read.
struct Volume {
  Path path;
  std::string name;  ///< Of the original, or of the data set in its wrapper.
  bool compressed = false;
  Stream stream;
  Rba base;         ///< The position of offset 0.
  Range<Rba> rbas;  ///< What is to be read of it.
  /// The earliest and the latest, where that is known. For WAL these are the times of commits.
  std::optional<Range<Lrsn>> clocks;
  bool clockless = false;  ///< It is known to have no record with a clock.
  std::optional<Digest> digest;
  size_t block_size = kMiB;
  u64 lost = 0;  ///< The bytes after `rbas` that the file shows it once had.

  // Only where records state their positions.
  Sequence sequence{};
  std::vector<Part> parts{};
  std::map<u16, u16> numbers{};  ///< Of its receivers: from the file's own to the log's.

  [[nodiscard]] Rba in_log(Rba own) const {
    return {numbers.contains(own.high) ? numbers.at(own.high) : own.high, own.low};
  }
  /// The part that holds a position, or the first.
  [[nodiscard]] std::vector<Part>::const_iterator part_at(Rba position) const {
    const auto after = std::ranges::upper_bound(parts, position, {}, &Part::first);
    return after != parts.begin() ? after - 1 : after;
  }
  [[nodiscard]] Range<Rba> range_of(std::vector<Part>::const_iterator part) const {
    return {part != parts.begin() ? part->first : rbas.first,
            part + 1 != parts.end() ? part[1].first - 1 : std::max(rbas.last, part->first)};
  }
};

/// A file that is meant to be an archive, and cannot be placed.
struct Unusable {
  Path path;
  Error error;
  bool has_archive_name = true;  ///< If not, it may be of any log.
};

struct Found {
  std::vector<Volume> volumes;
  std::vector<Unusable> unusable;
  std::vector<Path> histories;  ///< PostgreSQL's timeline history files.
};

/// The volume that a summary describes, with no parts. One that does not prove its place is
/// Fault::damaged.
void place(const container::Summary& summary, Volume& volume);

/// Looks at files and at the files under folders. In a folder, what is no log is passed over.
Found find_volumes(FileSystem& files, std::span<const std::string> paths, const Workers& workers);

/// One member's or one cluster's log.
struct LogPlan {
  u32 member = 0;
  std::string label;
  std::vector<Volume> volumes;         ///< Where several hold a position, the first is tried first.
  std::optional<Range<Rba>> expected;  ///< What an inventory says the log reaches over.
  RbaSet unused;                       ///< What cold starts passed over. It is no gap.
  std::set<Rba> restarts;              ///< No record goes on over these.
  std::vector<std::string> notes;
  std::vector<Receiver> receivers;
};

/// Sorts volumes into logs. Of WAL or Db2 LUW it keeps the way to that timeline or chain, or to the
/// latest.
std::vector<LogPlan> plan_logs(const Found& found, std::optional<u32> timeline, FileSystem& files,
                               WorkspacePool& pool, const std::optional<Receiver>& anchor = {});

/// A volume's file, open.
struct OpenVolume {
  OpenVolume(FileSystem& files, const Volume& volume, WorkspacePool& pool);

  InputFile input;
  Content content;
};

}  // namespace arclog::reader
