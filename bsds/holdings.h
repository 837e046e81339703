#pragma once

#include "bsds/proofs.h"

// Decides which BSDS's log each file at hand is part of. What it returns points into its inputs.
namespace arclog::bsds {

/// A sound file that is proved to be part of a log.
struct Held {
  const ArchiveFile* file = nullptr;
  Span span;                        ///< With the clocks as Db2 stated them, if it did.
  const DataSet* listed = nullptr;  ///< The archive of its name, or else one with the same log.
  /// Whether a listing, a message or the next file shows that it is not cut short.
  bool end_proved = false;

  [[nodiscard]] bool listed_by_name() const {
    return listed != nullptr && listed->name().text() == file->name;
  }
};

/// A file that claims to be part of a log, by its name or its place, and cannot be used.
struct Rejected {
  enum class Kind : u8 { damaged, mismatched, detached };

  const ArchiveFile* file = nullptr;
  Kind kind = Kind::damaged;
  std::string reason;
  std::optional<Range<Rba>> rbas;  ///< What it should hold, if that is known.
};

struct Holdings {
  std::vector<Held> held;  ///< By RBA.
  std::vector<Rejected> rejected;
};

struct Sorting {
  std::vector<Holdings> maps;              ///< One for each index.
  std::vector<const ArchiveFile*> strays;  ///< Nothing ties them to any.
};

Sorting sort_files(std::span<const LogIndex> indexes, std::span<const ArchiveFile> files,
                   const Console& console);

/// A fault between two held files: their bytes differ, or one does not go on from the other.
struct Clash {
  const Held* first;
  const Held* second;
  bool same_range;
  std::string text;
};

std::vector<Clash> find_clashes(const Holdings& holdings, const LogIndex& index);

}  // namespace arclog::bsds
