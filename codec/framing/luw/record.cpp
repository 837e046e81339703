#include "codec/framing/luw/record.h"

#include <algorithm>
#include <array>

namespace arclog::luw {
namespace {

constexpr u8 kRedoOnly = 0x52;
constexpr u8 kUndoOnly = 0x55;
constexpr u8 kHeuristicAbort = 0x49;
constexpr u8 kGlobalPending = 0x51;
constexpr u8 kObjectManager = 4;
constexpr size_t kCommitAuthid = 8;

bool has_time(u16 type) { return (type >= 0x84 && type <= 0x87) || type == 0x8A; }
bool has_component(u16 type) {
  return type == kNormal || type == kCompensation || type == kRedoOnly || type == kUndoOnly;
}

/// IBM's sample reads the first 4 of the 8 bytes. A big-endian server may have them last.
std::optional<Lrsn> commit_time(Bytes body, std::endian order) {
  constexpr u32 kEarliest = 600'000'000;
  for (size_t at = 0; at < (order == std::endian::big ? 8U : 4U) && body.size() >= 8; at += 4) {
    if (const auto seconds = load_in<u32>(order, &body[at]); seconds >= kEarliest) {
      return Lrsn::at(Time(std::chrono::seconds(seconds)));
    }
  }
  return std::nullopt;
}

bool changes_row(u16 function) {
  return (function >= kDelete && function <= kInsertInEmpty) || function == kMultiInsert;
}

std::string_view name_in(std::initializer_list<std::pair<u16, std::string_view>> names, u16 code) {
  const auto* found = std::ranges::find(names, code, &std::pair<u16, std::string_view>::first);
  return found != names.end() ? found->second : "";
}

}  // namespace

int Dialect::credit(Bytes record) const {
  const auto type = get<u16>(&record[kType]);
  if (record.size() < header || type == 0 || type > 0xFF) {
    return -2;
  }
  const Bytes body = record.subspan(header);
  if (has_time(type)) {
    return commit_time(body, order) ? 2 : -1;
  }
  if (type == kAbort && body.size() >= 2) {
    return get<u16>(body.data()) + size_t{2} == body.size() ? 2 : 0;
  }
  LogRecord described{.bytes = record};
  describe(described);
  if (!has_component(type) || described.body().size() < 2) {
    return !type_name(type).empty() && get<u16>(&record[kFlags]) < 0x1000 ? 1 : 0;
  }
  const u8 component = described.body()[0];
  return !function_name(described.subtype).empty()                       ? 2
         : component >= 1 && component <= 15 && described.body()[1] != 0 ? 1
                                                                         : -1;
}

bool Dialect::describe(LogRecord& record) const {
  if (record.bytes.size() < header) {
    return false;
  }
  const u8* data = record.bytes.data();
  record.order = order;
  record.type = get<u16>(data + kType);
  record.flags = get<u16>(data + kFlags);
  const size_t links =
      record.type != kCompensation
          ? 0
          : (header == kNewHeader ? 16U : 8U) + ((record.flags & kPropagatable) != 0 ? 8U : 0U);
  record.header_size = static_cast<u32>(std::min(header + links, record.bytes.size()));
  record.previous = {0, get<u64>(data + previous_at())};
  record.unit = {0, tid(data)};
  record.starts_unit = record.previous == Rba{};
  const Bytes body = record.body();
  record.subtype = has_component(record.type) && body.size() >= 2 ? load_big<u16>(body.data()) : 0;
  const size_t ids_at = record.type == kLoadStart   ? 4
                        : record.subtype == 0       ? body.size()
                        : body[0] == kObjectManager ? 6
                                                    : 2;
  record.object = ids_at + 4 <= body.size()
                      ? u64{get<u16>(&body[ids_at])} << 16 | get<u16>(&body[ids_at + 2])
                      : 0;
  record.lrsn = has_time(record.type) ? commit_time(body, order) : std::nullopt;
  record.role = has_time(record.type) || record.type == kGlobalPending    ? Role::commit
                : record.type == kAbort || record.type == kHeuristicAbort ? Role::rollback
                : record.type >= 0x7B && record.type <= 0x7E              ? Role::prepare
                : record.type == kCompensation                            ? Role::compensation
                : changes_row(record.subtype)                             ? Role::change
                                                                          : Role::other;
  record.ends_unit = record.role == Role::commit || record.role == Role::rollback ||
                     (record.flags & kSingular) != 0;
  return true;
}

std::string authid_of(const LogRecord& record) {
  const Bytes body = record.body();
  const size_t at = has_time(record.type) ? kCommitAuthid : record.type == kAbort ? 0 : body.size();
  const size_t size = at + 2 <= body.size() ? load_in<u16>(record.order, &body[at]) : 0;
  if (size == 0 || at + 2 + size > body.size()) {
    return "";
  }
  std::string name(as_chars(&body[at + 2]), size);
  name.erase(name.find_last_not_of(std::string_view(" \0", 2)) + 1);
  std::ranges::replace_if(name, [](u8 c) { return c < ' ' || c > '~'; }, '?');
  return name;
}

std::string_view type_name(u16 type) {
  return name_in({{kAbort, "Abort"},
                  {0x42, "Backout free"},
                  {kCompensation, "Compensation"},
                  {0x46, "Subtransaction"},
                  {kHeuristicAbort, "Heuristic abort"},
                  {kLoadStart, "Load start"},
                  {kNormal, "Normal"},
                  {kGlobalPending, "Global pending list"},
                  {kRedoOnly, "Redo only"},
                  {kUndoOnly, "Undo only"},
                  {0x69, "Information only"},
                  {0x7B, "MPP prepare"},
                  {0x7C, "XA prepare"},
                  {0x7D, "TM prepare"},
                  {0x7E, "Federated prepare"},
                  {0x84, "Commit"},
                  {0x85, "Subordinate commit"},
                  {0x86, "Coordinator commit"},
                  {0x87, "Heuristic commit"},
                  {0x8A, "Local pending list"}},
                 type);
}

std::string_view function_name(u16 subtype) {
  return name_in({{kInsert, "Insert Record"},
                  {kUpdate, "Update Record"},
                  {kDelete, "Delete Record"},
                  {kAddColumns, "Add Columns"},
                  {kUndoInsert, "Undo Insert Record"},
                  {kUndoDelete, "Undo Delete Record"},
                  {kUndoUpdate, "Undo Update Record"},
                  {kAlterColumn, "Alter Column"},
                  {0x100 + 124, "Alter Table Attribute"},
                  {0x100 + 128, "Initialize Table"},
                  {kUndoInsertInEmpty, "Undo Insert Record to Empty Page"},
                  {kDeleteToEmpty, "Delete Record to Empty Page"},
                  {kInsertInEmpty, "Insert Record to Empty Page"},
                  {kUndoDeleteToEmpty, "Undo Delete Record to Empty Page"},
                  {kMultiInsert, "Insert Multiple Records"},
                  {kUndoMultiInsert, "Undo Insert Multiple Records"},
                  {kDropColumns, "Drop Columns"},
                  {kDropTable, "Drop Table"},
                  {kTruncate, "Truncate Table"},
                  {kNotLogged, "Activate Not Logged Initially"}},
                 subtype);
}

}  // namespace arclog::luw
