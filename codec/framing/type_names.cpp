#include "codec/framing/type_names.h"

#include <array>

namespace arclog {
namespace {

/// In the order of PostgreSQL's rmgrlist.h.
constexpr std::array<std::string_view, 22> kResourceManagers{
    "XLOG",       "Transaction",   "Storage", "CLOG",     "Database",
    "Tablespace", "MultiXact",     "RelMap",  "Standby",  "Heap2",
    "Heap",       "Btree",         "Hash",    "Gin",      "Gist",
    "Sequence",   "SPGist",        "BRIN",    "CommitTs", "ReplicationOrigin",
    "Generic",    "LogicalMessage"};

/// Documented: "Log record type codes" in the Db2 Administration Guide.
std::string_view db2z_kind(u32 type) {
  switch (type) {
    case 0x0002:
      return "page set control";
    case 0x0004:
      return "SYSCOPY utility";
    case 0x0010:
      return "system event";
    case 0x0020:
      return "unit of recovery control";
    case 0x0100:
      return "checkpoint";
    case 0x0200:
      return "undo";
    case 0x0400:
      return "redo";
    case 0x0600:
      return "undo and redo";
    case 0x0800:
      return "archive log command";
    case 0x2200:
      return "savepoint";
    case 0x4200:
      return "end of rollback to savepoint";
    case 0x4400:
      return "alter or modify recovery";
    default:
      return "other";
  }
}

}  // namespace

std::string_view kind_of_record(LogFormat format, u32 type) {
  if (format != LogFormat::postgresql_wal) {
    return db2z_kind(type >> 16);
  }
  return type >> 8 < kResourceManagers.size() ? kResourceManagers[type >> 8] : "other";
}

}  // namespace arclog
