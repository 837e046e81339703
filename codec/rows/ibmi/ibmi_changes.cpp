#include <fmt/format.h>

#include "codec/base/checksum.h"
#include "codec/framing/ibmi/entry.h"
#include "codec/rows/families.h"
#include "codec/rows/ibmi/ibmi_rows.h"

namespace arclog::rows {
namespace {

using ibmi::kind;

constexpr u64 kNone = ~u64{0};

/// What changes a file's rows, or may, with no entry for each.
std::string_view hazard_of(u32 code) {
  switch (code) {
    case kind("DCG"):
      return "a change of the file, which may be a TRUNCATE or a fast DELETE";
    case kind("DDT"):
    case kind("FMD"):
      return "the removal of the file or a member";
    case kind("FIZ"):
    case kind("FMR"):
      return "a member that was initialised or restored";
    default:
      return "";
  }
}

/// Empty if the row can be read. With IMAGES(*AFTER), a delete has none.
std::string_view why_unreadable(const LogRecord& record) {
  const ibmi::Entry entry(record);
  if (entry.minimized() == ibmi::Entry::Minimized::unreadably) {
    return "the entry is minimized with MINENTDTA(*FILE), which cannot be read";
  }
  if (entry.minimized() == ibmi::Entry::Minimized::by_fields && entry.nulls().empty()) {
    return "the entry is minimized, and has no indicators to say how. Export it with "
           "FMTMINDTA(*YES)";
  }
  return record.body().empty() && ibmi::kind_of(record) != kind("RDL") ? "the entry has no data"
                                                                       : "";
}

class IbmiChanges final : public ChangeStream {
 public:
  IbmiChanges(const StreamRequest& request, ChangeSink& sink, FileSystem& files)
      : ChangeStream(request, sink, files) {}

 private:
  void forget() override { floor_ = kNone; }

  std::vector<u64> remember() override {
    std::vector<u64> memory{floor_};
    for (const auto& [file, members] : members_) {
      for (const u64 member : members) {
        memory.insert(memory.end(), {file, member});
      }
    }
    return memory;
  }

  void recall(std::span<const u64> memory, ImageKeeper& /*keeper*/) override {
    floor_ = memory.empty() ? kNone : memory[0];
    for (size_t at = 1; at + 1 < memory.size(); at += 2) {
      members_[memory[at]].insert(memory[at + 1]);
    }
  }

  void decode(const Pending& pending, Bytes logged, Row& row) override {
    decode_ibmi_row(*pending.table, logged, builders_.of(*pending.table), row);
  }

  void take(const LogRecord& record, const reader::Log& log, bool cut) override {
    require(!cut, "a journal entry is longer than 64 MiB");
    floor_ = std::min(floor_, record.position.low);
    if (record.unit == Rba{}) {
      OpenUnit alone(space(), record.position);
      alone.began = record.lrsn.value_or(Lrsn{});
      take_work(record, log, alone);
      return commit(record, log, alone);
    }
    OpenUnit& unit = unit_of({&log, record.unit}, record);
    // A cycle's id is the sequence of its first entry, which an export may have left out.
    if (!unit.began && record.unit.low >= floor_) {
      unit.began = record.lrsn.value_or(Lrsn{});
    }
    if (record.role == Role::commit) {
      unit.who = unit.who ? unit.who : identity_of(record);
      commit(record, log, unit);
    } else if (ibmi::kind_of(record) == kind("CSU")) {
      const std::optional<u64> savepoint =
          record.body().size() >= 20 ? ibmi::read_digits(record.body().first(20)) : std::nullopt;
      savepoint ? unit.pop_while([&](const Pending& it) { return it.position.low > savepoint; })
                : unit.push_fault({record.position}, "a rollback to a savepoint does not name it");
    } else {
      take_work(record, log, unit);
    }
    if (record.ends_unit) {
      units().erase({&log, record.unit});
    }
  }

  void take_work(const LogRecord& record, const reader::Log& log, OpenUnit& unit) {
    const u64 object = record.object.value_or(0);
    const u32 code = ibmi::kind_of(record);
    if (object == 0 || !is_watched(object)) {
      return;
    }
    const ibmi::Entry entry(record);
    const Table* table =
        request().catalog.find(object, 0, record.position, record.lrsn.value_or(Lrsn{}));
    const u64 member = checksum(entry.member(), object);
    Pending pending{
        .position = record.position, .table = table, .object = member, .rid = entry.row_number()};
    if (record.role == Role::change || record.role == Role::compensation || code == kind("RUB")) {
      members_[object].insert(member);
      take_row(record, log, pending, unit);
    } else if (table == nullptr) {
      return;
    } else if (code == kind("FCR") && members_[object].size() == members_[object].count(member)) {
      pending.operation = Operation::truncate;
      pending.rid = 0;
      unit.push(pending, {});
    } else if (const std::string_view what =
                   code == kind("FCR") ? "the clearing of one member of several" : hazard_of(code);
               !what.empty()) {
      unit.note({object, record.position, what});
    }
    unit.who = unit.who ? unit.who : identity_of(record);
  }

  void take_row(const LogRecord& record, const reader::Log& log, Pending pending, OpenUnit& unit) {
    const ibmi::Entry entry(record);
    const u32 code = ibmi::kind_of(record);
    pack_ibmi_row(entry.nulls(), record.body(), row_);
    std::string fault(why_unreadable(record));
    // A before image waits for its after image as a unit of its own, under an id that no cycle has.
    const UnitKey waiting{&log, {1, pending.object + pending.rid}};
    if (code == kind("RUB")) {
      units().erase(waiting);
      OpenUnit& half = unit_of(waiting, record);
      return fault.empty() ? half.push(pending, row_) : half.push_fault(pending, fault);
    }
    if (record.role == Role::compensation) {
      return unit.cancel([&](const Pending& it, Bytes before) {
        return it.object == pending.object && it.rid == pending.rid &&
               (code == kind("RDR")) == (it.operation == Operation::insert) &&
               (code == kind("RDR") || before.empty() || same_bytes(before, row_) ||
                entry.minimized() != ibmi::Entry::Minimized::no);
      });
    }
    pending.operation = code == kind("RUP")   ? Operation::update
                        : code == kind("RDL") ? Operation::remove
                                              : Operation::insert;
    before_.clear();
    if (const auto found = code == kind("RUP") ? units().find(waiting) : units().end();
        found != units().end()) {
      found->second.for_each([&](const Pending& half, Bytes before, Bytes cause) {
        before_.assign(before.begin(), before.end());
        if (half.kind == Pending::Kind::fault) {
          fault.assign(cause.begin(), cause.end());
        }
      });
      units().erase(found);
    }
    if (pending.table == nullptr) {
      unit.push_fault(
          pending,
          fmt::format(
              "the catalog has no table {} at that point. Add it, or choose others with --table",
              entry.table()));
    } else if (!fault.empty()) {
      unit.push_fault(pending, fault);
    } else {
      pending.operation == Operation::remove ? unit.push(pending, row_)
                                             : unit.push(pending, before_, row_);
    }
  }

  RowBuilders builders_;
  u64 floor_ = kNone;                     ///< The lowest sequence that was read since a gap.
  std::map<u64, std::set<u64>> members_;  ///< By file.
  Buffer row_;
  Buffer before_;
};

}  // namespace

std::unique_ptr<ChangeStream> open_ibmi(const StreamRequest& request, ChangeSink& sink,
                                        FileSystem& files) {
  return std::make_unique<IbmiChanges>(request, sink, files);
}

}  // namespace arclog::rows
