#pragma once

#include "codec/base/io.h"
#include "codec/framing/log_record.h"
#include "codec/rows/catalog.h"

// Committed row changes, in terms that every log family shares.
namespace arclog::rows {

/// Who ran a unit of recovery.
struct Identity {
  std::string plan;
  std::string authid;
  std::string correlation;
  std::string connection;
  std::string connection_type;
};

/// A row's values as UTF-8 text: numbers in full, binary data in hexadecimal, times as in SQL.
class Row {
 public:
  /// An `absent` value was not logged since it did not change. An `unreadable` one may have.
  enum class State : u8 { value, null, absent, unreadable };
  struct Cell {
    u32 at = 0;
    u32 size = 0;
    State state = State::absent;
  };

  [[nodiscard]] State state(size_t column) const { return cells[column].state; }
  [[nodiscard]] std::string_view operator[](size_t column) const {
    return {text.data() + cells[column].at, cells[column].size};
  }
  [[nodiscard]] bool has(size_t column) const { return state(column) <= State::null; }
  [[nodiscard]] bool same(size_t column, const Row& other) const {
    return state(column) == other.state(column) && (*this)[column] == other[column];
  }

  std::vector<Cell> cells;
  std::vector<char> text;
};

enum class Operation : u8 { insert, update, remove, truncate };
inline constexpr std::array<std::string_view, 4> kOperationNames{"insert", "update", "delete",
                                                                 "truncate"};

/// What one Db2 LUW record or journal entry says of itself.
std::optional<Identity> identity_of(const LogRecord& record);
std::optional<Operation> operation_of(const LogRecord& record);

struct Commit {
  LogFormat format = LogFormat::other;
  u32 member = 0;
  Rba unit;
  Rba position;
  Lrsn lrsn;
  Lrsn began;
  std::optional<Identity> who;
  bool cut = false;  ///< Some of its changes may lie before the log that was read, or in a gap.
};

struct Change {
  const Table* table = nullptr;
  Operation operation = Operation::insert;
  Rba position;
  u64 rid = 0;
  const Row* before = nullptr;
  const Row* after = nullptr;
  /// An update whose row is not known. It has no rows, but the logged bytes and their offset.
  bool partial = false;
  u32 offset = 0;
  Bytes undo;
  Bytes redo;
};

/// Something that changed a page set, or may have, without logging its rows.
struct Hazard {
  u64 object = 0;  ///< 0 if the log does not say.
  Rba position;
  std::string_view what;
  bool is_unread_log = false;  ///< The changes are logged, by a member whose log is not at hand.
  Lrsn unread_at{};
  const Table* table = nullptr;  ///< The first one of that object.
};

/// Gets units in the order of their commits, and each one's changes in the order of the log.
class ChangeSink : public Interface {
 public:
  /// False if none of its changes is wanted.
  virtual bool begin(const Commit& commit) = 0;
  virtual void change(const Commit& commit, const Change& change) = 0;
  virtual void hazard(const Commit& commit, const Hazard& hazard) = 0;
  /// `table` is null if that is not known. The stream goes on unless this throws.
  virtual void undecodable(const Commit& commit, const Table* table, Rba position,
                           const std::string& cause) = 0;
};

}  // namespace arclog::rows
