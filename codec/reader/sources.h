#pragma once

#include <set>

#include "codec/base/input_file.h"
#include "codec/base/rba_set.h"
#include "codec/reader/content.h"

// The archives that a reader is given, and how they make up logs.
namespace arclog::reader {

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
};

/// Sorts volumes into logs. Of WAL it keeps the way to `timeline`, or to the latest.
std::vector<LogPlan> plan_logs(const Found& found, std::optional<u32> timeline, FileSystem& files,
                               WorkspacePool& pool);

/// A volume's file, open.
struct OpenVolume {
  OpenVolume(FileSystem& files, const Volume& volume, WorkspacePool& pool);

  InputFile input;
  Content content;
};

}  // namespace arclog::reader
