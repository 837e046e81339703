#include "codec/framing/type_names.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "codec/framing/ibmi/entry.h"
#include "codec/framing/luw/record.h"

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

std::string_view journal_kind(u32 type) {
  static constexpr std::array<std::string_view, 15> kNames{"RPT insert",
                                                           "RPX insert",
                                                           "RUB before image",
                                                           "RUP update",
                                                           "RDL delete",
                                                           "RDR undo of an insert",
                                                           "RBR before an undo",
                                                           "RUR undo",
                                                           "CSC start of a cycle",
                                                           "CCM commit",
                                                           "CRB rollback",
                                                           "CSB savepoint",
                                                           "CSQ savepoint released",
                                                           "CSU rollback to a savepoint",
                                                           "FCR member cleared"};
  const auto* found = std::ranges::find(kNames, type, ibmi::kind);
  return found != kNames.end() ? found->substr(4) : "other";
}

}  // namespace

std::string_view db2z_subtype_name(u16 type, u16 subtype) {
  static constexpr std::array<std::pair<u32, std::string_view>, 31> kNames{
      {{0x0002'0001, "page set open"},
       {0x0002'0002, "data set open"},
       {0x0002'0003, "page set close"},
       {0x0002'0004, "data set close"},
       {0x0002'0005, "page set checkpoint"},
       {0x0002'0006, "page set write"},
       {0x0002'0007, "page set write I/O"},
       {0x0002'0008, "page set reset write"},
       {0x0002'0009, "page set status"},
       {0x0002'000A, "compression dictionary"},
       {0x0010'0001, "begin checkpoint"},
       {0x0010'0002, "end checkpoint"},
       {0x0010'0003, "begin current status rebuild"},
       {0x0010'0004, "begin historic status rebuild"},
       {0x0010'0005, "begin active UR backout"},
       {0x0010'0006, "pacing"},
       {0x0020'0001, "begin UR"},
       {0x0020'0002, "begin commit phase 1"},
       {0x0020'0004, "end commit phase 1"},
       {0x0020'0008, "begin commit phase 2"},
       {0x0020'000C, "phase 1 to 2 transition"},
       {0x0020'0010, "end commit phase 2"},
       {0x0020'0020, "begin abort"},
       {0x0020'0040, "end abort"},
       {0x0020'0081, "end undo"},
       {0x0020'0084, "end todo"},
       {0x0020'0088, "end redo"},
       {0x0100'0001, "UR entry"},
       {0x0100'0002, "restart UR entry"},
       {0x2200'000E, "release to savepoint"},
       {0x2200'0014, "roll back to savepoint"}}};
  const auto* found = std::ranges::find(kNames, u32{type} << 16 | subtype,
                                        &std::pair<u32, std::string_view>::first);
  return found != kNames.end() ? found->second : "";
}

std::string object_label(LogFormat format, u64 object) {
  const auto [first, second] = split_object(object, format);
  return is_db2z(format)                     ? fmt::format("{:04X}.{:04X}", first, second)
         : family_of(format) == Family::ibmi ? fmt::format("{:016X}", object)
                                             : fmt::format("{}/{}", first, second);
}

bool has_objects(LogFormat format, u32 type) {
  constexpr u32 kDataPageChange = 0x0600'0001;
  return is_db2z(format) && type == kDataPageChange;
}

std::string_view kind_of_record(LogFormat format, u32 type) {
  if (family_of(format) == Family::luw) {
    const std::string_view name = type >> 16 == luw::kNormal
                                      ? luw::function_name(static_cast<u16>(type))
                                      : luw::type_name(static_cast<u16>(type >> 16));
    return name.empty() ? "other" : name;
  }
  if (family_of(format) == Family::ibmi) {
    return journal_kind(type);
  }
  if (is_db2z(format)) {
    return db2z_kind(type >> 16);
  }
  return type >> 8 < kResourceManagers.size() ? kResourceManagers[type >> 8] : "other";
}

}  // namespace arclog
