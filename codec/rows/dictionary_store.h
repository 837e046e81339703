#pragma once

#include <map>

#include "codec/base/input_file.h"
#include "codec/base/log_point.h"
#include "codec/rows/cmpsc.h"

namespace arclog::rows {

struct Partition {
  u16 dbid = 0;
  u16 psid = 0;
  u16 part = 1;  ///< Also 1 for a table space that has none.
  friend auto operator<=>(const Partition&, const Partition&) = default;
};

/// A point at which a dictionary came into force, as a user stated, or was replaced, as the log
/// did.
struct DictionaryMark {
  Partition partition;
  Lrsn lrsn;
  bool starts = false;
  friend auto operator<=>(const DictionaryMark&, const DictionaryMark&) = default;
};

/// A stretch of one member's log whose dictionary records are all known.
struct Harvested {
  u32 member = 0;
  Range<Rba> rbas;
  Range<Lrsn> lrsns;
  friend auto operator<=>(const Harvested&, const Harvested&) = default;
};

/// Any number of versions of each partition's dictionary: a folder with a file for each mark.
class DictionaryStore {
 public:
  struct Version {
    Partition partition;
    std::optional<Lrsn> from;   ///< As far back as it is proved.
    std::optional<Lrsn> until;  ///< It was no longer in force then.
    bool from_log = false;
    size_t size = 0;
  };
  struct InForce {
    const Dictionary* dictionary = nullptr;  ///< Null if none is known.
    Lrsn until;                              ///< The answer holds below this.
  };

  /// With an empty `folder` it has only what `learn` gives it. The folder need not exist.
  DictionaryStore(FileSystem& files, Path folder);

  /// Durably, with the permissions of `source`. Returns false if it is there already. Other bytes
  /// at that mark are Fault::conflict.
  bool save(const DictionaryMark& mark, Bytes entries, const InputFile& source);
  void save(const Harvested& stretch) { note(files_, folder_, stretch); }
  /// The same, in a time that does not grow with the store.
  static void note(FileSystem& files, const Path& folder, const Harvested& stretch);
  /// The same, for this process alone. With no entries, it only ends the version before.
  void learn(const DictionaryMark& mark, Bytes entries);
  void learn(const Harvested& stretch);

  /// The newest first.
  std::vector<Version> versions();
  [[nodiscard]] std::vector<u16> parts(u16 dbid, u16 psid) const;
  InForce in_force(const Partition& partition, Lrsn lrsn);

  /// The files of versions that ended before `lrsn`.
  [[nodiscard]] std::vector<Path> ended_before(Lrsn lrsn) const;

 private:
  struct Entry {
    std::optional<Buffer> bytes;  ///< Read when it is needed.
    std::optional<Dictionary> dictionary;
  };
  using Marks = std::map<DictionaryMark, Entry>;

  [[nodiscard]] Path path_of(const DictionaryMark& mark) const;
  const Buffer& bytes_of(Marks::iterator mark);
  const Dictionary* dictionary_of(Marks::iterator mark);
  /// From where on the log before an end mark is known to hold no other.
  std::optional<Lrsn> harvested_from(Lrsn end);

  FileSystem& files_;
  Path folder_;
  Marks marks_;
  bool read_harvests_ = false;
  std::vector<Harvested> harvests_;
};

}  // namespace arclog::rows
