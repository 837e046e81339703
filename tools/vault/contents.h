#pragma once

#include <map>

#include "codec/base/rba_set.h"
#include "tools/vault/stored.h"
#include "tools/vault/vault.h"

namespace arclog::vault {

/// By their last positions.
using Track = std::vector<const Stored*>;

RbaSet coverage(const Track& track);

/// One member's or one cluster's archives.
struct Log {
  Family family = Family::none;
  std::string source;
  std::string label;
  std::set<std::string> prefixes;
  u32 member = 0;               ///< 0 without data sharing.
  std::map<u32, Track> tracks;  ///< By timeline, or by copy. None is empty.
  Track chain;                  ///< All tracks together, with each archive in only one copy.
  Track unplaced;               ///< Unreadable, no log, or of another cluster.

  RbaSet gaps{};  ///< Only of Db2 LUW and IBM i, on the way to the latest chain.

  /// By its label, its source, a prefix, a qualifier of one, or "member" and its id.
  [[nodiscard]] bool answers_to(const std::string& word) const;
  /// As in "copy 2" or "timeline 1".
  [[nodiscard]] std::string track_name(u32 track) const;
  /// The chain must not be empty.
  [[nodiscard]] const Stored& newest() const;
};

/// What a vault holds, by the summaries of its files.
class Contents {
 public:
  /// Hears of each file, one at a time, before its index, tallies and names are dropped.
  using Visitor = std::function<void(const Stored&)>;

  /// Reads all sources, unless the vault was opened for one.
  Contents(const Vault& vault, const Workers& workers, const Visitor& visit = {});
  Contents(const Contents&) = delete;
  Contents& operator=(const Contents&) = delete;
  ~Contents() = default;

  /// By source and name.
  [[nodiscard]] const std::vector<Stored>& files() const { return files_; }
  [[nodiscard]] const std::vector<Log>& logs() const { return logs_; }
  [[nodiscard]] const Stored* find(const std::string& source, const std::string& name) const;
  /// Null for a file that is no archive.
  [[nodiscard]] const Log* log_of(const Stored& file) const;
  /// The logs that answer to `word`, or all if that is empty. If none does, that is Fault::usage.
  [[nodiscard]] std::vector<const Log*> choose(const std::string& word) const;

  /// For each companion, the archive that it is named for, if that is here.
  [[nodiscard]] std::map<const Stored*, const Stored*> owners() const;

  /// Parity files whose archives are gone.
  [[nodiscard]] const std::vector<Path>& orphans() const { return orphans_; }
  /// Outputs that are unfinished, or whose writers died.
  [[nodiscard]] const std::vector<Path>& temporaries() const { return temporaries_; }

 private:
  /// Returns the names that may be sources.
  std::vector<std::string> read_folder(const Vault& vault, const std::string& source,
                                       const Workers& workers, const Visitor& visit);

  std::vector<Stored> files_;
  std::vector<Log> logs_;
  std::map<SeriesKey, const Log*> by_series_;
  std::vector<Path> orphans_;
  std::vector<Path> temporaries_;
};

/// Sorts archives into logs, on evidence alone, and numbers their copies.
std::vector<Log> gather_logs(std::vector<Stored>& files);

}  // namespace arclog::vault
