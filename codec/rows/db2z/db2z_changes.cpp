#include <fmt/format.h>

#include "codec/framing/db2z/layout.h"
#include "codec/rows/db2z/tables.h"
#include "codec/rows/db2z/tied_records.h"
#include "codec/rows/families.h"

namespace arclog::rows {
namespace {

using reader::Status;

/// Documented types whose bodies are not.
constexpr u16 kSavepointOrTruncate = 0x4200;
constexpr u16 kAlter = 0x4400;
constexpr u32 kResetWrite = 0x0002'0008;
constexpr u16 kUndoOnly = 0x0200;

constexpr std::string_view kReset = "a LOAD, a REORG or another reset of its page set";

class Db2zChanges final : public ChangeStream {
 public:
  Db2zChanges(const StreamRequest& request, ChangeSink& sink, FileSystem& files)
      : ChangeStream(request, sink, files),
        layout_(request.layout),
        bodies_(layout_),
        history_(layout_),
        tables_(request.catalog, layout_, request.dictionaries, request.logs, files),
        tied_(bodies_, history_, [this](const reader::Log& log, u64 unit) {
          return std::ranges::any_of(units(), [&](const auto& it) {
            return it.first.log == &log && it.first.unit.low == unit && !it.second.committed;
          });
        }) {}

 private:
  void accept(const reader::Reader& reader, Status status) override {
    while (!tied_.empty() && (status >= Status::end || reader.record().lrsn != tied_.lrsn())) {
      const TiedRecords::Item item = tied_.take();
      advance(item.record, *item.log, item.cut);
    }
    if (status < Status::end && (!tied_.empty() || reader.is_tied())) {
      tied_.add(reader.record(), reader.log(), status == Status::cut);
    } else {
      ChangeStream::accept(reader, status);
    }
  }

  void forget() override { history_.images().forget(); }
  std::vector<u64> remember() override { return history_.images().save(); }
  void recall(std::span<const u64> memory, ImageKeeper& keeper) override {
    history_.images().attach(keeper, memory);
  }
  [[nodiscard]] bool holds_back() const override { return !tied_.empty(); }

  void decode(const Pending& pending, Bytes logged, Row& row) override {
    tables_.decode(*pending.table, logged, pending.dictionary, row);
  }

  void take(const LogRecord& record, const reader::Log& log, bool cut) override {
    if (!record.lrsn) [[unlikely]] {
      throw Error(Fault::usage, log.plan().label + ": its records show no LRSN");
    }
    if (record.unit == Rba{}) {
      return take_outside_unit(record, log);
    }
    OpenUnit& unit = unit_of({&log, record.unit}, record);
    if (record.role == Role::begin) {
      unit.began = record.lrsn;
      unit.who = bodies_.identity(record);
    } else if (is_data_change(record)) {
      cut ? take_fault(record, unit, nullptr, "the record's end is missing")
          : take_change(record, unit);
    } else if (record.role == Role::commit && !unit.committed) {
      for (const Hazard& hazard : unit.suspicions) {
        history_.images().forget(hazard.object);
        unit.note(hazard);
      }
      commit(record, log, unit);
    } else if (record.role == Role::change || record.role == Role::compensation) {
      take_other(record, unit);
    }
    if (record.ends_unit) {
      units().erase({&log, record.unit});
    }
  }

  void take_outside_unit(const LogRecord& record, const reader::Log& log) {
    const u32 type = u32{record.type} << 16 | record.subtype;
    const u64 object = record.object.value_or(0);
    const bool resets = record.page && record.subtype == layout_.reset_subtype;
    if (type == db2z::kDictionary || type == kResetWrite || is_data_change(record) || resets) {
      history_.images().forget(object);
    } else if (const auto id =
                   record.role == Role::open_unit ? Bodies::open_unit(record) : std::nullopt) {
      OpenUnit& unit = unit_of({&log, *id}, record);
      unit.who = unit.who ? unit.who : bodies_.identity(record);
    }
    if (resets && is_known(object)) {
      OpenUnit utility(space(), record.position);
      utility.who.emplace();
      utility.began = record.lrsn;
      utility.note({object, record.position, kReset});
      commit(record, log, utility);
    }
  }

  void take_other(const LogRecord& record, OpenUnit& unit) {
    const u64 object = record.object.value_or(0);
    const bool truncates =
        record.type == kSavepointOrTruncate && record.subtype != 0x84 && record.subtype != 0x85;
    if (truncates || record.type == kAlter) {
      // Where these name their object is not known, so ids count only if the catalog has them.
      const bool is_named =
          std::ranges::contains(request().catalog.tables(), object, &Table::object);
      if (truncates) {
        is_named ? history_.images().forget(object) : history_.images().forget();
      }
      if (!is_named || is_known(object)) {
        unit.note({is_named ? object : 0, record.position, truncates ? "a TRUNCATE" : "an ALTER"});
      }
    } else if (!is_known(object) || (record.type & ~0x0600) != 0) {
      return;
    } else if (record.subtype == layout_.reset_subtype) {
      history_.images().forget(object);
      unit.note({object, record.position, kReset});
    } else if (record.subtype != layout_.segment_subtype) {
      history_.follow(record);
    } else if (!std::ranges::contains(unit.suspicions, object, &Hazard::object)) {
      unit.suspicions.push_back({object, record.position, "a mass delete, by its signs"});
    }
  }

  /// A segment record is explained by a row in a page that had none. If the row lands where others
  /// should be, they were freed.
  void judge_segment(const LogRecord& record, const Entry& entry, OpenUnit& unit) {
    const auto found =
        std::ranges::find(unit.suspicions, record.object.value_or(0), &Hazard::object);
    if (found == unit.suspicions.end() || entry.operation != Entry::Operation::insert) {
      return;
    }
    if (history_.has_rows(record)) {
      history_.images().forget(found->object);
      unit.note(*found);
    }
    unit.suspicions.erase(found);
  }

  static void take_fault(const LogRecord& record, OpenUnit& unit, const Table* table,
                         const std::string& cause) {
    if (record.role != Role::compensation) {
      unit.push_fault({record.position, table}, cause);
    }
  }

  void take_change(const LogRecord& record, OpenUnit& unit) {
    if (record.role == Role::compensation) {
      unit.pop_while([&](const Pending& it) { return it.position > record.undo_next; });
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
      table = request().catalog.find(record.object.value_or(0), entry->obid, record.position,
                                     record.lrsn.value_or(Lrsn{}));
      if (table == nullptr) {
        const auto [dbid, psid] = split_object(record.object.value_or(0), record.format);
        throw Error(Fault::damaged,
                    fmt::format("the catalog has no table with DBID {}, PSID {} and OBID {} at "
                                "that point. Add it, or choose others with --table",
                                dbid, psid, entry->obid));
      }
      is_wanted(*table) ? take_row(record, *entry, *table, unit) : void(history_.follow(record));
    } catch (const Error& error) {
      if (error.fault() != Fault::damaged) {
        throw;
      }
      take_fault(record, unit, table, error.what());
    }
  }

  void take_row(const LogRecord& record, const Entry& entry, const Table& table, OpenUnit& unit) {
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
    RowChange logged;
    try {
      require(table.refusal.empty(), table.refusal.c_str());
      require(record.type != kUndoOnly, "the record has only an undo image");
      logged = history_.logged(entry);
      find_dictionary(logged);
    } catch (const Error&) {
      history_.images().forget(table.object());
      throw;
    }
    // With DATA CAPTURE CHANGES, no update needs an earlier image.
    if ((entry.bytes[layout_.entry_flags_at] & layout_.capture_flags) == 0) {
      history_.images().keep(table.object());
    }
    judge_segment(record, entry, unit);
    if (history_.follow(record)) {
      unit.note({table.object(), record.position, "a page that another member had changed", true,
                 history_.previous_lrsn(record)});
    }
    RowChange change = history_.apply(record, entry);
    // A row that was completed from an image under another dictionary is not known after all.
    if (!change.partial && find_dictionary(change)) {
      change = logged;
    }
    if (record.role != Role::compensation && (!logged.before.empty() || !logged.after.empty())) {
      unit.push({.position = record.position,
                 .table = &table,
                 .dictionary = dictionary,
                 .rid = u64{record.page.value_or(0)} << 8 | entry.row,
                 .offset = change.offset,
                 .operation = change.operation,
                 .kind = change.partial ? Pending::Kind::partial : Pending::Kind::change},
                change.before, change.after);
    }
  }

  const BodyLayout& layout_;
  Bodies bodies_;
  RowHistory history_;
  Tables tables_;
  TiedRecords tied_;
};

}  // namespace

std::unique_ptr<ChangeStream> open_db2z(const StreamRequest& request, ChangeSink& sink,
                                        FileSystem& files) {
  return std::make_unique<Db2zChanges>(request, sink, files);
}

}  // namespace arclog::rows
