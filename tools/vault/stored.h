#pragma once

#include "bsds/archive_file.h"
#include "codec/base/rba_set.h"
#include "codec/framing/wal/names.h"

namespace arclog::vault {

/// The archives of one source whose names differ only in their numbers: all WAL, or one copy of
/// one member's log under one prefix.
struct SeriesKey {
  std::string source;
  Family family = Family::none;
  std::string prefix;
  u32 member =
      0;  ///< Only where the names have no prefix to tell members apart. Db2 LUW: the seed.
  friend auto operator<=>(const SeriesKey&, const SeriesKey&) = default;
};

/// One file of a vault.
struct Stored {
  /// Reads the summary. A failure is kept, not thrown.
  static Stored read(FileSystem& files, const Path& path, std::string source, WorkspacePool& pool);
  /// Works out the rest from the name and the summary.
  Stored(Path where, std::string from, container::Summary what);

  Path path;
  std::string source;
  std::string name;
  container::Summary summary;
  std::optional<Error> failure;
  u64 stored_size = 0;
  u64 parity_size = 0;
  /// The time of its last record. With none, that of its file, or of a later archive if that is
  /// earlier.
  Time dated{};
  bsds::DataSetName data_set;  ///< If it is named like a Db2 archive log.
  SeriesKey series;            ///< Its family is `none` unless it is an archive, or named like one.
  u32 track = 0;               ///< Its timeline, or its copy.
  bool abandoned = false;      ///< Db2 LUW: it is not on the way to the latest chain.

  /// Whether it is an archive whose place in its log is proved.
  [[nodiscard]] bool placed() const {
    return series.family != Family::none && summary.extent.positions.has_value();
  }
  [[nodiscard]] Range<Rba> rbas() const { return summary.extent.positions.value_or(Range<Rba>{}); }
  /// Whether it only goes with archives, as a BSDS copy, a listing or a history file does.
  [[nodiscard]] bool companion() const;
  /// The archive that a BSDS copy or a listing is named for, or an empty name.
  [[nodiscard]] bsds::DataSetName goes_with() const;
  /// With the source in front, if there is one.
  [[nodiscard]] std::string label() const { return source.empty() ? name : source + "/" + name; }
  /// What is wrong with the log in it, however faithfully that is stored.
  [[nodiscard]] std::vector<std::string> flaws() const;
  /// For the proofs of `bsds`. It must be a placed Db2 archive.
  [[nodiscard]] bsds::ArchiveFile as_db2z() const;
};

/// Gives one Db2 LUW log's or one journal's placed files the positions that a reader would. Returns
/// the gaps.
RbaSet link_stored(std::span<Stored* const> files);

/// By its RBAs and, given a segment size, also by its LSNs and its WAL segments.
std::string describe_range(const Range<Rba>& range, u32 timeline, u32 segment_size);

Path parity_path(const Path& archive);

/// The whole original of a small stored file, such as a listing.
std::string read_original(FileSystem& files, const Path& path, WorkspacePool& pool);

}  // namespace arclog::vault
