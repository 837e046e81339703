#include <fmt/format.h>

#include "codec/framing/luw/record.h"
#include "codec/rows/families.h"
#include "codec/rows/luw/luw_rows.h"

namespace arclog::rows {
namespace {

/// What a record holds of a change that takes several.
enum Mark : u8 { kOldIsPointer = 1, kNewIsPointer = 2, kOverflows = 4, kHalfOfUpdate = 8 };

constexpr u64 kWholeTable = ~u64{0};
constexpr size_t kRidSize = 6;

bool is_pointer(Bytes row) { return !row.empty() && (row[luw::kOuterType] & 0xEF) == 0x42; }
bool is_control(Bytes row) {
  return !row.empty() && !is_pointer(row) &&
         (row.size() <= luw::kInnerType || row[luw::kInnerType] == 0);
}

/// A record's body, read with care.
struct Body {
  [[nodiscard]] Bytes part(size_t at, size_t size) const {
    require(at + size <= bytes.size(), "the lengths in the record do not add up");
    return bytes.subspan(at, size);
  }
  [[nodiscard]] u16 number(size_t at) const { return load_in<u16>(order, part(at, 2).data()); }
  [[nodiscard]] u64 rid(size_t at) const {
    return u64{load_in<u32>(order, part(at + 2, 4).data())} << 16 | number(at);
  }
  [[nodiscard]] Bytes row(size_t at) const {
    return part(at, std::max<size_t>(number(at + luw::kRowLength), 4));
  }

  Bytes bytes;
  std::endian order;
};

/// Joins the records of a row that has overflowed, and a delete and an insert that are one update.
class Joiner {
 public:
  explicit Joiner(OpenUnit::Visitor deliver) : deliver_(std::move(deliver)) {}

  void add(const Pending& pending, Bytes before, Bytes after) {
    if (pending.marks == 0 && !open_) [[likely]] {
      return deliver_(pending, before, after);
    }
    const bool has_before = !before.empty() && !is_pointer(before);
    const bool has_after = !after.empty() && !is_pointer(after);
    const bool clashes = is_main(pending) ? main_.has_value()
                                          : (has_before && !before_.bytes.empty()) ||
                                                (has_after && !after_.bytes.empty());
    if (open_ && (pending.marks == 0 || pending.table != table_ || clashes)) {
      finish();
    } else if (is_main(pending)) {
      // It takes only the images that its pointers stand for.
      give_alone((pending.marks & kOldIsPointer) == 0, (pending.marks & kNewIsPointer) == 0);
    }
    if (pending.marks == 0) {
      return deliver_(pending, before, after);
    }
    open_ = true;
    table_ = pending.table;
    if (is_main(pending)) {
      main_ = pending;
    }
    if (has_before) {
      before_ = {pending, {before.begin(), before.end()}};
    }
    if (has_after) {
      after_ = {pending, {after.begin(), after.end()}};
    }
    if (!main_ && !before_.bytes.empty() && !after_.bytes.empty() &&
        (before_.from.marks & after_.from.marks & kHalfOfUpdate) != 0) {
      main_ = before_.from;
      main_->operation = Operation::update;
    }
    if (main_ && is_whole(*main_)) {
      finish();
    }
  }

  void finish() {
    open_ = false;
    const std::optional<Pending> main = std::exchange(main_, std::nullopt);
    if (!main) {
      return give_alone(true, true);
    }
    Pending change = *main;
    if (is_whole(change)) {
      deliver_(change, before_.bytes, after_.bytes);
    } else {
      change.kind = Pending::Kind::fault;
      deliver_(
          change, {},
          bytes_of("the row has overflowed, and its image is not in the records beside this one"));
    }
    before_.bytes.clear();
    after_.bytes.clear();
  }

 private:
  /// Of the row's own place, and not of where it overflowed to.
  static bool is_main(const Pending& pending) {
    return (pending.marks & (kOldIsPointer | kNewIsPointer)) != 0;
  }

  [[nodiscard]] bool is_whole(const Pending& main) const {
    return before_.bytes.empty() == (main.operation == Operation::insert) &&
           after_.bytes.empty() == (main.operation == Operation::remove);
  }

  /// A delete and then an insert are right, even if the two were one update.
  void give_alone(bool before, bool after) {
    if (before && !before_.bytes.empty()) {
      deliver_(before_.from, std::exchange(before_.bytes, {}), {});
    }
    if (after && !after_.bytes.empty()) {
      deliver_(after_.from, {}, std::exchange(after_.bytes, {}));
    }
  }

  struct Image {
    Pending from;
    Buffer bytes;
  };

  OpenUnit::Visitor deliver_;
  bool open_ = false;
  const Table* table_ = nullptr;
  std::optional<Pending> main_;
  Image before_;
  Image after_;
};

class LuwChanges final : public ChangeStream {
 public:
  LuwChanges(const StreamRequest& request, ChangeSink& sink, FileSystem& files)
      : ChangeStream(request, sink, files) {}

 private:
  void forget() override { floor_.reset(); }
  std::vector<u64> remember() override {
    return floor_ ? std::vector{floor_->low} : std::vector<u64>{};
  }
  void recall(std::span<const u64> memory, ImageKeeper& /*keeper*/) override {
    floor_ = memory.empty() ? std::nullopt : std::optional(Rba{0, memory[0]});
  }

  void decode(const Pending& pending, Bytes logged, Row& row) override {
    decode_luw_row(*pending.table, logged, order_, builders_.of(*pending.table), row);
  }

  void deliver_all(const Commit& commit, const OpenUnit& unit) override {
    Joiner joiner([&](const Pending& pending, Bytes before, Bytes after) {
      deliver(commit, pending, before, after);
    });
    unit.for_each([&](const Pending& pending, Bytes before, Bytes after) {
      joiner.add(pending, before, after);
    });
    joiner.finish();
  }

  void take(const LogRecord& record, const reader::Log& log, bool cut) override {
    order_ = record.order;
    if (cut || ((record.flags & luw::kTemporary) != 0 && record.role == Role::change)) {
      return;
    }
    // A LOAD replaces rows whether or not a commit follows.
    if ((record.flags & luw::kSingular) != 0 || record.type == luw::kLoadStart) {
      OpenUnit alone(space(), record.position);
      alone.began = Lrsn{0, 1};
      take_work(record, alone);
      return commit(record, log, alone);
    }
    OpenUnit& unit = open_unit(record, log);
    if (record.role == Role::commit) {
      unit.who = identity_of(record);
      commit(record, log, unit);
    } else {
      take_work(record, unit);
    }
    if (record.ends_unit) {
      units().erase({&log, record.unit});
    }
  }

  /// No record begins a unit, but its first one links to none. A filter may have left that out, so
  /// a unit is cut only if its link leads to before what was read.
  OpenUnit& open_unit(const LogRecord& record, const reader::Log& log) {
    const size_t known = units().size();
    OpenUnit& unit = unit_of({&log, record.unit}, record);
    const bool fresh = units().size() != known;
    if (!fresh && record.starts_unit && has_links_ && record.role == Role::change &&
        !unit.empty()) {
      unit.push_fault({record.position},
                      "its transaction id is that of an earlier one with no end");
    }
    has_links_ = has_links_ || !record.starts_unit;
    if (!record.counts_records) {
      floor_ = floor_.value_or(record.position);

    } else if (!fresh && !record.starts_unit) {
      floor_ = std::min(floor_.value_or(record.previous), record.previous);
    }
    if (fresh && (record.starts_unit || (floor_ && record.previous >= floor_))) {
      // All that is known is that it began after the last commit.
      unit.began = std::max(end_of(log).lrsn, Lrsn{0, 1});
      unit.needs_start = !floor_;
    }
    unit.needs_start = unit.needs_start && record.unit != Rba{};
    return unit;
  }

  void take_work(const LogRecord& record, OpenUnit& unit) {
    const u64 object = record.object.value_or(0);
    const Table* table =
        request().catalog.find(object, 0, record.position, record.lrsn.value_or(Lrsn{}));
    // Db2 logs the rows of its own tables too, but does not mark them for capture.
    if (table != nullptr ? !is_wanted(*table)
                         : !request().tables.empty() || (record.flags & luw::kPropagatable) == 0) {
      return;
    }
    const Body body{record.body(), record.order};
    Pending pending{.position = record.position, .table = table, .object = object};
    try {
      if (record.role == Role::compensation) {
        compensate(record, body, unit);
      } else if (record.role == Role::change) {
        take_rows(record, body, pending, unit);
      } else if (table != nullptr) {
        take_other(record, pending, unit);
      }
    } catch (const Error& error) {
      if (error.fault() != Fault::damaged) {
        throw;
      }
      unit.push_fault(pending, error.what());
    }
  }

  static void take_other(const LogRecord& record, Pending pending, OpenUnit& unit) {
    const std::string_view what = record.type == luw::kLoadStart      ? "a LOAD"
                                  : record.subtype == luw::kNotLogged ? "NOT LOGGED INITIALLY"
                                  : record.subtype == luw::kDropTable ? "a DROP"
                                  : record.subtype == luw::kAddColumns ||
                                          record.subtype == luw::kAlterColumn ||
                                          record.subtype == luw::kDropColumns
                                      ? "an ALTER"
                                      : "";
    if (!what.empty()) {
      unit.note({pending.object, record.position, what});
    } else if (record.subtype == luw::kTruncate) {
      pending.rid = kWholeTable;
      pending.operation = Operation::truncate;
      unit.push(pending, {});
    }
  }

  static void compensate(const LogRecord& record, const Body& body, OpenUnit& unit) {
    const auto cancel = [&](u64 rid) {
      unit.cancel(
          [&](const Pending& it, Bytes) { return it.rid == rid && it.object == record.object; });
    };
    switch (record.subtype) {
      case luw::kUndoInsert:
      case luw::kUndoInsertInEmpty:
      case luw::kUndoDelete:
      case luw::kUndoDeleteToEmpty:
      case luw::kUndoUpdate:
        return cancel(body.rid(luw::kRid));
      case luw::kUndoMultiInsert:
        for (size_t item = body.number(luw::kCount); item-- != 0;) {
          cancel(body.rid(luw::kRow + item * (kRidSize + 2)));
        }
        return;
      case luw::kTruncate:
        return cancel(kWholeTable);
      default:
        return;
    }
  }

  /// `pending` keeps the RID for a fault.
  static void take_rows(const LogRecord& record, const Body& body, Pending& pending,
                        OpenUnit& unit) {
    pending.rid = body.rid(luw::kRid);
    if (record.sqlcode != 0) {
      throw Error(Fault::damaged,
                  fmt::format("db2ReadLog could not expand the row: sqlcode {}", record.sqlcode));
    }
    if (record.subtype == luw::kMultiInsert) {
      size_t at = luw::kRow;
      for (size_t left = body.number(luw::kCount); left != 0; --left) {
        pending.rid = body.rid(at);
        const Bytes row = body.row(at + kRidSize + 2);
        push(pending, {}, row, 0, unit);
        at += kRidSize + 2 + row.size();
      }
      return;
    }
    const bool in_empty =
        record.subtype == luw::kInsertInEmpty || record.subtype == luw::kDeleteToEmpty;
    const Bytes row = body.row(in_empty ? luw::kRowInEmpty : luw::kRow);
    const u8 half = (body.number(luw::kBodyFlags) & 0x8000) != 0 ? u8{kHalfOfUpdate} : u8{0};
    if (record.subtype == luw::kUpdate) {
      push(pending, row, body.row(2 * size_t{luw::kRow} + row.size()), 0, unit);
    } else if (record.subtype == luw::kInsert || record.subtype == luw::kInsertInEmpty) {
      push(pending, {}, row, half, unit);
    } else {
      push(pending, row, {}, half, unit);
    }
  }

  static void push(Pending pending, Bytes before, Bytes after, u8 marks, OpenUnit& unit) {
    pending.operation = before.empty()  ? Operation::insert
                        : after.empty() ? Operation::remove
                                        : Operation::update;
    if (is_control(before) || is_control(after)) {
      pending.kind = Pending::Kind::nothing;
      return unit.push(pending, {});
    }
    if (pending.table == nullptr) {
      return unit.push_fault(pending,
                             fmt::format("the catalog has no table with TBSPACEID {} and TABLEID "
                                         "{} at that point. Add it, or choose others with --table",
                                         pending.object >> 16, pending.object & 0xFFFF));
    }
    const bool overflows = pending.operation != Operation::update &&
                           ((before.empty() ? after : before)[luw::kOuterType] & 0x04) != 0;
    pending.marks =
        static_cast<u8>(marks | (is_pointer(before) ? kOldIsPointer : 0) |
                        (is_pointer(after) ? kNewIsPointer : 0) | (overflows ? kOverflows : 0));
    unit.push(pending, before, after);
  }

  RowBuilders builders_;
  std::endian order_ = std::endian::little;
  bool has_links_ = false;
  std::optional<Rba> floor_;  ///< The lowest link that leads into what was read.
};

}  // namespace

std::unique_ptr<ChangeStream> open_luw(const StreamRequest& request, ChangeSink& sink,
                                       FileSystem& files) {
  return std::make_unique<LuwChanges>(request, sink, files);
}

}  // namespace arclog::rows
