#pragma once

#include <optional>

#include "codec/base/file_system.h"
#include "codec/base/sqlite.h"
#include "codec/rows/catalog.h"
#include "tools/capture/state.h"

// The capture database, which docs/capture.md describes.
namespace arclog::capture {

/// As the tables hold it.
std::array<u8, 16> stored(Seq seq);
/// NULL is 0. Anything else but such 16 bytes is Fault::damaged.
Seq seq_at(const sqlite::Statement& row, int column);

/// As an SQL identifier.
std::string quoted(std::string_view name);

/// Makes an empty file that only its owner can read, unless there is one.
void create_private(FileSystem& files, const Path& path);

/// The places of a CD table's columns. Each source column has two: its value, then its before
/// image.
enum CdColumn : u8 { kCommitSeq, kIntentSeq, kOperation, kAbsent, kValues };
/// ARCLOG_ABSENT has a digit for each source column, which is a sum of these.
enum Absence : u8 { kNoValue = 1, kNoBefore = 2 };

struct Registration {
  struct Columns {
    std::string value;
    std::string before;
    Seq since;  ///< Rows up to this do not have them.
  };

  /// Those of `CdColumn`, for a list in SQL.
  [[nodiscard]] std::string cd_columns() const;

  rows::Table table;             ///< With every column that it ever had.
  std::vector<Columns> columns;  ///< For each of those.
  std::string cd_table;
  std::string prefix;
  Seq old_synchpoint;  ///< A consumer before it needs a full refresh.
  bool active = true;
};

class Store {
 public:
  /// A file that is no capture database is Fault::damaged, unless `creates` is set. No path stands
  /// for a temporary one.
  Store(FileSystem& files, const Path& path, bool creates);

  sqlite::Database& database() { return database_; }

  /// Nothing before the first start.
  std::optional<State> read_state();
  void write_state(const State& state);
  std::vector<Registration> registrations();

  /// Removes all but the consumers' names.
  void clear();

 private:
  sqlite::Database database_;
};

}  // namespace arclog::capture
