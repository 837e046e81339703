#include "codec/rows/change_stream.h"

#include <fmt/format.h>

#include "codec/base/spool.h"
#include "codec/framing/db2z/layout.h"
#include "codec/rows/db2z/tables.h"
#include "codec/rows/db2z/tied_records.h"
#include "codec/rows/unit_key.h"

namespace arclog::rows {
namespace {

using reader::Status;

/// Documented types whose bodies are not.
constexpr u16 kSavepointOrTruncate = 0x4200;
constexpr u16 kAlter = 0x4400;
constexpr u32 kResetWrite = 0x0002'0008;
constexpr u16 kUndoOnly = 0x0200;

/// What a unit's spool has in front of a change's two rows, or of the cause of a fault.
struct Pending {
  enum class Kind : u8 { change, partial, fault };

  Rba position;
  const Table* table;
  const Dictionary* dictionary;
  u64 rid;
  u32 offset;
  u32 before_size;
  Operation operation;
  Kind kind;

  static Pending of(Bytes entry) {
    std::array<u8, sizeof(Pending)> bytes{};
    std::ranges::copy(entry.first(bytes.size()), bytes.begin());
    return std::bit_cast<Pending>(bytes);
  }
};

struct Unit {
  explicit Unit(SpoolSpace& space) : changes(space) {}
  void push(const Pending& pending, Bytes first, Bytes second = {}) {
    changes.push({std::bit_cast<std::array<u8, sizeof pending>>(pending), first, second});
  }

  Spool changes;
  std::optional<Identity> who;
  std::optional<Lrsn> began;
  bool committed = false;
  std::vector<Hazard> hazards;
  std::vector<Hazard> segments;  ///< They are hazards unless the unit writes rows there.
};

class Stream {
 public:
  Stream(const StreamRequest& request, ChangeSink& sink, FileSystem& files)
      : request_(request),
        sink_(sink),
        bodies_(request.layout),
        history_(request.layout),
        tables_(request.catalog, request.layout, request.dictionaries, request.logs, files),
        space_(files) {
    for (const Table& table : request.catalog.tables()) {
      if (is_wanted(table)) {
        objects_.insert(table.object());
      }
    }
  }

  StreamEnd run() {
    TiedRecords tied(bodies_, history_, [&](const reader::Log& log, u64 unit) {
      const auto found = std::ranges::find_if(units_, [&](const auto& it) {
        return it.first.log == &log && it.first.unit.low == unit;
      });
      return found != units_.end() && !found->second.committed;
    });
    reader::Reader reader(request_.logs, request_.range);
    for (Status status = Status::record; status != Status::end;) {
      status = reader.next();
      while (!tied.empty() && (status >= Status::end || reader.record().lrsn != tied.lrsn())) {
        const TiedRecords::Item item = tied.take();
        take(item.record, *item.log, item.cut);
      }
      if (status > Status::end) {
        request_.on_problem(reader.problem());
        lose_track(reader.problem().rbas ? &reader.log() : nullptr);
      } else if (status < Status::end && (!tied.empty() || reader.is_tied())) {
        tied.add(reader.record(), reader.log(), status == Status::cut);
      } else if (status < Status::end) {
        take(reader.record(), reader.log(), status == Status::cut);
      }
    }
    for (const reader::Log& log : request_.logs.all()) {
      lose_track(&log);
      if (const auto last = last_.find(&log); last != last_.end()) {
        end_.ends.push_back({log.plan().label, last->second.first, last->second.second});
      }
    }
    std::ranges::sort(end_.unfinished, {},
                      [](const auto& it) { return std::pair(it.member, it.unit); });
    return std::move(end_);
  }

 private:
  [[nodiscard]] bool is_wanted(const Table& table) const {
    return request_.tables.empty() || request_.tables[table.index];
  }
  [[nodiscard]] bool is_watched(u64 object) const {
    return request_.tables.empty() || objects_.contains(object);
  }

  void lose_track(const reader::Log* log) {
    history_.images().forget();
    std::erase_if(units_, [&](const auto& it) {
      if (it.first.log == log && !it.second.committed && !it.second.changes.empty()) {
        end_.unfinished.push_back({log->plan().member, it.first.unit, it.second.who});
      }
      return it.first.log == log;
    });
  }

  void take(const LogRecord& record, const reader::Log& log, bool cut) {
    if (record.format == LogFormat::postgresql_wal || !record.lrsn) [[unlikely]] {
      throw Error(Fault::usage, log.plan().label + (record.format == LogFormat::postgresql_wal
                                                        ? ": rows are not read from WAL"
                                                        : ": its records show no LRSN"));
    }
    end_.first = end_.first ? end_.first : record.lrsn;
    last_[&log] = {record.position, *record.lrsn};
    if (record.unit == Rba{}) {
      return take_outside_unit(record, log);
    }
    const auto found = units_.try_emplace({&log, record.unit}, space_).first;
    Unit& unit = found->second;
    if (record.role == Role::begin) {
      unit.began = record.lrsn;
      unit.who = bodies_.identity(record);
    } else if (is_data_change(record)) {
      cut ? take_fault(record, unit, nullptr, "the record's end is missing")
          : take_change(record, unit);
    } else if (record.role == Role::commit && !std::exchange(unit.committed, true)) {
      commit({record.member, record.unit, record.position, *record.lrsn,
              unit.began.value_or(Lrsn{}), std::move(unit.who), !unit.began},
             unit);
    } else if (record.role == Role::change || record.role == Role::compensation) {
      take_other(record, unit);
    }
    if (record.ends_unit) {
      units_.erase(found);
    }
  }

  void take_outside_unit(const LogRecord& record, const reader::Log& log) {
    const u32 type = u32{record.type} << 16 | record.subtype;
    if (type == db2z::kDictionary || type == kResetWrite || is_data_change(record) ||
        (record.page && record.subtype == request_.layout.reset_subtype)) {
      history_.images().forget(record.object.value_or(0));
    } else if (const auto id =
                   record.role == Role::open_unit ? Bodies::open_unit(record) : std::nullopt) {
      Unit& unit = units_.try_emplace({&log, *id}, space_).first->second;
      unit.who = unit.who ? unit.who : bodies_.identity(record);
    }
  }

  void take_other(const LogRecord& record, Unit& unit) {
    const u64 object = record.object.value_or(0);
    const bool is_known = objects_.contains(object);
    const auto note = [&](std::vector<Hazard>& list, u64 where, std::string_view what) {
      if (std::ranges::count(list, where, &Hazard::object) == 0) {
        list.push_back({where, record.position, what});
      }
    };
    if (record.type == kSavepointOrTruncate && record.subtype != 0x84 && record.subtype != 0x85) {
      history_.images().forget();
      note(unit.hazards, is_known ? object : 0, "a TRUNCATE");
    } else if (record.type == kAlter) {
      note(unit.hazards, is_known ? object : 0, "an ALTER");
    } else if (!is_known || (record.type & ~0x0600) != 0) {
      return;
    } else if (record.subtype == request_.layout.reset_subtype) {
      history_.images().forget(object);
      note(unit.hazards, object, "a LOAD, a REORG or another reset of its page set");
    } else if (record.subtype == request_.layout.segment_subtype) {
      note(unit.segments, object, "a mass delete, by its signs");
    } else {
      history_.follow(record);
    }
  }

  static void take_fault(const LogRecord& record, Unit& unit, const Table* table,
                         const std::string& cause) {
    if (record.role != Role::compensation) {
      unit.push({.position = record.position, .table = table, .kind = Pending::Kind::fault},
                bytes_of(cause));
    }
  }

  void take_change(const LogRecord& record, Unit& unit) {
    while (record.role == Role::compensation && !unit.changes.empty() &&
           Pending::of(unit.changes.back()).position > record.undo_next) {
      unit.changes.pop();
    }
    if (record.object && !is_watched(*record.object)) {
      return;
    }
    const Table* table = nullptr;
    try {
      require(record.object.has_value(),
              "the record has no DBID and PSID where the one real record has them");
      const std::optional<Entry> entry = bodies_.entry(record);
      if (!entry) {
        history_.images().forget(record.object.value_or(0));
        throw Error(Fault::damaged, "no entry in the record reaches to its end");
      }
      table = request_.catalog.find(record.object.value_or(0), entry->obid, record.position,
                                    record.lrsn.value_or(Lrsn{}));
      if (table == nullptr) {
        const auto [dbid, psid] = split_object(record.object.value_or(0), record.format);
        throw Error(Fault::damaged,
                    fmt::format("the catalog has no table with DBID {}, PSID {} and OBID {} at "
                                "that point. Add it, or choose others with --table",
                                dbid, psid, entry->obid));
      }
      is_wanted(*table) ? take_row(record, *entry, *table, unit) : history_.follow(record);
    } catch (const Error& error) {
      if (error.fault() != Fault::damaged) {
        throw;
      }
      take_fault(record, unit, table, error.what());
    }
  }

  void take_row(const LogRecord& record, const Entry& entry, const Table& table, Unit& unit) {
    const Dictionary* dictionary = nullptr;
    const auto find_dictionary = [&](const RowChange& rows) {
      bool changed = false;
      if (dictionary == nullptr && rows.offset == 0 &&
          (tables_.is_compressed(rows.before) || tables_.is_compressed(rows.after))) {
        dictionary = &tables_.dictionary(table, record.page.value_or(0),
                                         record.lrsn.value_or(Lrsn{}), changed);
      }
      if (changed) {
        history_.images().forget(table.object());
      }
      return changed;
    };
    try {
      require(table.refusal.empty(), table.refusal.c_str());
      require(record.type != kUndoOnly, "the record has only an undo image");
      find_dictionary(history_.logged(entry));
    } catch (const Error&) {
      history_.images().forget(table.object());
      throw;
    }
    RowChange change = history_.apply(record, entry);
    // A row that was completed from an image under another dictionary is not known after all.
    if (!change.partial && find_dictionary(change)) {
      change = history_.logged(entry);
    }
    const bool is_nothing = change.operation == Operation::update &&
                            history_.logged(entry).before.empty() &&
                            history_.logged(entry).after.empty();
    if (record.role == Role::compensation || is_nothing) {
      return;
    }
    if (!unit.segments.empty() && change.operation != Operation::remove) {
      std::erase_if(unit.segments, [&](const Hazard& it) { return it.object == table.object(); });
    }
    unit.push({record.position, &table, dictionary, u64{record.page.value_or(0)} << 8 | entry.row,
               change.offset, static_cast<u32>(change.before.size()), change.operation,
               change.partial ? Pending::Kind::partial : Pending::Kind::change},
              change.before, change.after);
  }

  void commit(const Commit& commit, Unit& unit) {
    for (const Hazard& hazard : unit.segments) {
      history_.images().forget(hazard.object);
      unit.hazards.push_back(hazard);
    }
    if ((unit.changes.empty() && unit.hazards.empty()) || !sink_.begin(commit)) {
      return;
    }
    for (const Hazard& hazard : unit.hazards) {
      sink_.hazard(commit, hazard);
    }
    unit.changes.for_each(false, [&](Bytes entry) {
      deliver(commit, Pending::of(entry), entry.subspan(sizeof(Pending)));
    });
  }

  void deliver(const Commit& commit, const Pending& pending, Bytes rest) {
    if (pending.kind == Pending::Kind::fault) {
      return sink_.undecodable(commit, pending.table, pending.position, {rest.begin(), rest.end()});
    }
    Change change{pending.table, pending.operation, pending.position, pending.rid};
    const Bytes before = rest.first(pending.before_size);
    const Bytes after = rest.subspan(pending.before_size);
    if (pending.kind == Pending::Kind::partial) {
      change.partial = true;
      change.offset = pending.offset;
      change.undo = before;
      change.redo = after;
      return sink_.change(commit, change);
    }
    try {
      for (const auto& [bytes, row, target] :
           {std::tuple{before, &before_, &change.before}, {after, &after_, &change.after}}) {
        if (!bytes.empty()) {
          tables_.decode(*pending.table, bytes, pending.dictionary, *row);
          *target = row;
        }
      }
    } catch (const Error& error) {
      return sink_.undecodable(commit, pending.table, pending.position, error.what());
    }
    sink_.change(commit, change);
  }

  const StreamRequest& request_;
  ChangeSink& sink_;
  Bodies bodies_;
  RowHistory history_;
  Tables tables_;
  SpoolSpace space_;
  std::set<u64> objects_;  ///< Of the tables that are wanted.
  UnitMap<Unit> units_;
  std::map<const reader::Log*, std::pair<Rba, Lrsn>> last_;
  StreamEnd end_;
  Row before_;
  Row after_;
};

}  // namespace

StreamEnd stream_changes(const StreamRequest& request, ChangeSink& sink, FileSystem& files) {
  return Stream(request, sink, files).run();
}

}  // namespace arclog::rows
