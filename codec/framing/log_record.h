#pragma once

#include "codec/framing/survey.h"

namespace arclog {

/// What a record does, in terms that every family shares.
enum class Role : u8 {
  other,
  change,
  compensation,
  begin,
  prepare,   ///< The unit is in doubt from here on.
  commit,    ///< It is committed from here on.
  rollback,  ///< It is being undone from here on.
  begin_checkpoint,
  open_unit,  ///< A checkpoint's entry for a unit that is open.
  end_checkpoint,
};

/// One record, with its segments joined, and what its header says.
struct LogRecord {
  Bytes bytes;
  Rba position;
  LogFormat format = LogFormat::other;
  u32 member = 0;
  u32 header_size = 0;
  u16 type = 0;     ///< PostgreSQL: the resource manager.
  u16 subtype = 0;  ///< PostgreSQL: the operation.
  Role role = Role::other;
  bool ends_unit = false;
  std::optional<Lrsn> lrsn;  ///< PostgreSQL: the time of a commit or an abort.
  Rba unit;                  ///< The URID or the transaction id. 0 for none.
  Rba previous;              ///< Db2: the unit's record before this. PostgreSQL: the log's.
  Rba undo_next;
  /// As in a Tally. Nothing if the record has one, but the log does not show where.
  std::optional<u64> object = 0;
  std::optional<u32> page;

  // Db2 LUW and IBM i.
  bool starts_unit = false;
  bool counts_records = false;  ///< Its position is an LSN of 10.1 or later, and its link is not.
  u16 flags = 0;
  int sqlcode = 0;  ///< From db2ReadLog.
  std::endian order = std::endian::big;

  [[nodiscard]] Bytes body() const { return bytes.subspan(header_size); }
};

/// A record, or a stretch that does not parse, in some bytes of log.
struct Scanned {
  enum class Kind : u8 { whole, cut, flaw };

  const u8* data;  ///< A flaw has it only if it is blank where the log should go on.
  u32 offset;
  u32 length;
  Kind kind;
};

struct Scan {
  std::span<const Scanned> items;  ///< In log order, in the arena.
  bool continues = false;          ///< The bytes start inside a record.
  bool open = false;               ///< They may end inside one. If that starts in them, it is cut.
  bool blank = false;              ///< They start with a page that was never written.
  bool may_end = true;             ///< Such pages may follow them.
};

}  // namespace arclog
