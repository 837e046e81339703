#pragma once

#include "codec/reader/reader.h"
#include "codec/rows/bookmark.h"
#include "codec/rows/db2z/body_layout.h"
#include "codec/rows/dictionary_store.h"
#include "codec/rows/open_unit.h"
#include "codec/rows/unit_key.h"

namespace arclog::rows {

struct StreamRequest {
  const reader::Logs& logs;
  reader::Selection range;
  const Catalog& catalog;
  /// By index. If it is empty all are wanted, and a table that the catalog lacks is undecodable.
  std::vector<bool> tables;
  const BodyLayout& layout;
  DictionaryStore& dictionaries;
  std::function<void(const reader::Problem&)> on_problem;
};

/// Logs whose rows cannot be read together are Fault::usage.
Family family_of_rows(const reader::Logs& logs);

/// Members' logs that one command archived start and end within this of each other.
inline constexpr std::chrono::minutes kTogether(1);

/// The last whole record that was read of a log.
struct LogEnd {
  const reader::Log* log = nullptr;
  std::optional<Rba> position;
  Lrsn lrsn;  ///< The last that the log showed.
};

struct StreamEnd {
  /// A unit with changes and no outcome: it is open at the end, or at a gap.
  struct Unfinished {
    u32 member;
    Rba unit;
    std::optional<Identity> who;
  };

  std::vector<LogEnd> ends;
  std::vector<Unfinished> unfinished;
};

/// Gives a sink the committed changes: none that was aborted, or undone inside its unit. Memory
/// does not grow with the size of a unit or of a table. Each log family derives from it.
class ChangeStream : public Interface {
 public:
  /// All arguments must outlive it.
  static std::unique_ptr<ChangeStream> open(const StreamRequest& request, ChangeSink& sink,
                                            FileSystem& files);

  StreamEnd run();

  /// Runs from a bookmark to the end of the logs, or up to `horizon`. It calls `between` wherever a
  /// bookmark can be made, as one can after it. Returns the members whose logs ended with a
  /// whole record.
  std::set<u32> resume(const Bookmark& start, std::optional<Lrsn> horizon, ImageKeeper& keeper,
                       const std::function<void()>& between);
  Bookmark bookmark();
  /// The first record that a later stream must read again, to have all of each open unit.
  [[nodiscard]] std::optional<Rba> oldest_open(const reader::Log& log) const;
  [[nodiscard]] const std::vector<LogEnd>& ends() const { return end_.ends; }

 protected:
  ChangeStream(const StreamRequest& request, ChangeSink& sink, FileSystem& files);

  /// After each result of the reader. It calls `advance` for each record, now or later.
  virtual void accept(const reader::Reader& reader, reader::Status status);
  virtual void take(const LogRecord& record, const reader::Log& log, bool cut) = 0;
  /// At a gap or damage.
  virtual void forget() {}
  /// For a bookmark.
  virtual std::vector<u64> remember() = 0;
  virtual void recall(std::span<const u64> memory, ImageKeeper& keeper) = 0;
  /// Whether `accept` has kept records for later.
  [[nodiscard]] virtual bool holds_back() const { return false; }
  /// Calls `deliver` for each of a committed unit's changes.
  virtual void deliver_all(const Commit& commit, const OpenUnit& unit);
  /// A fault is Fault::damaged.
  virtual void decode(const Pending& pending, Bytes logged, Row& row) = 0;

  void advance(const LogRecord& record, const reader::Log& log, bool cut);
  OpenUnit& unit_of(const UnitKey& key, const LogRecord& record) {
    return units_.try_emplace(key, space_, record.position).first->second;
  }
  void commit(const LogRecord& record, const reader::Log& log, OpenUnit& unit);
  void deliver(const Commit& commit, const Pending& pending, Bytes before, Bytes after);

  [[nodiscard]] const StreamRequest& request() const { return request_; }
  [[nodiscard]] bool is_wanted(const Table& table) const {
    return request_.tables.empty() || request_.tables[table.index];
  }
  /// Whether it is that of a wanted table.
  [[nodiscard]] bool is_known(u64 object) const { return objects_.contains(object); }
  [[nodiscard]] bool is_watched(u64 object) const {
    return request_.tables.empty() || is_known(object);
  }
  UnitMap<OpenUnit>& units() { return units_; }
  SpoolSpace& space() { return space_; }

  LogEnd& end_of(const reader::Log& log);

 private:
  void report(const reader::Reader& reader);
  void lose_track(const reader::Log* log);

  const StreamRequest& request_;
  ChangeSink& sink_;
  SpoolSpace space_;
  std::set<u64> objects_;
  UnitMap<OpenUnit> units_;
  StreamEnd end_;
  Bookmark start_;
  Row before_;
  Row after_;
};

}  // namespace arclog::rows
