#pragma once

#include "bsds/deck/deck.h"
#include "codec/reader/log_file.h"

namespace arclog::bsds {

/// What a plain or compressed Db2 archive log shows of itself.
struct ArchiveFile {
  Path path;
  std::string name;  ///< In upper case. It need not be a valid data set name.
  bool compressed = false;
  u64 size = 0;
  Digest digest{};
  Notes problems;  ///< If there are any, the rest may be unknown.

  std::optional<Range<Rba>> rbas;
  std::optional<Range<Lrsn>> lrsns;
  Stream stream;
  Seams seams;
  std::vector<Rba> checkpoints;  ///< Where they begin.
  std::vector<container::EdgeUnit> units;
  bool lists_whole = true;  ///< Whether the last two are complete.

  transfer::Label label;  ///< Of its wrapper.
  bool named_by_label = false;

  /// Empty if `name` is not valid.
  [[nodiscard]] DataSetName data_set() const {
    return DataSetName::parse(name).value_or(DataSetName());
  }
  /// With times by the clock of `bsds`.
  [[nodiscard]] Span span(const Bsds& bsds) const;
};

/// A tape label has only the end of a long name. This finds the rest among the maps' names and
/// prefixes, or else makes the name invalid.
void complete_name(ArchiveFile& file, std::span<const Bsds> maps);

/// Reads a file through, or with `quick` only the summary of a compressed one. Null if it is
/// neither a Db2 archive log nor named like one.
std::optional<ArchiveFile> examine_archive(InputFile& input, const Path& path,
                                           const Workers& workers, bool quick);
/// The same, of a file that has been read.
std::optional<ArchiveFile> describe_archive(const Path& path, FileInfo info);

/// In upper case: the file's own name, unless only the one stored in it looks like an archive
/// log's.
std::string archive_name(const Path& path, const std::string& stored);

}  // namespace arclog::bsds
