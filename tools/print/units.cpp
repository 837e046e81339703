#include "tools/print/units.h"

#include "codec/framing/wal/record.h"

namespace arclog::print {
namespace {

using Outcome = Unit::Outcome;

Point point_of(const LogRecord& record) {
  return {record.position, record.lrsn, record.member, record.format};
}

Outcome outcome_after(const LogRecord& record, Outcome before) {
  return record.role == Role::prepare    ? Outcome::in_doubt
         : record.role == Role::commit   ? Outcome::in_commit
         : record.role == Role::rollback ? Outcome::in_abort
                                         : before;
}

}  // namespace

UnitSurvey::UnitSurvey(const rows::Bodies& bodies, const reader::Logs& logs,
                       std::function<void(const Unit&)> on_end)
    : bodies_(bodies), on_end_(std::move(on_end)) {
  for (const reader::Log& log : logs.all()) {
    members_[&log];
  }
}

Unit& UnitSurvey::unit_of(Rba id, const LogRecord& record, const reader::Log& log) {
  const auto [found, fresh] = open_.try_emplace({&log, id});
  Unit& unit = found->second;
  if (!fresh) {
    return unit;
  }
  unit.id = id;
  unit.first = unit.last = point_of(record);
  unit.complete = record.role == Role::begin || record.starts_unit;
  if (record.role == Role::begin) {
    if (!quiet_.empty() && !quiet_.back().first.until && open_.size() == 1) {
      quiet_.back().first.until = unit.first;
    }
    unit.who = bodies_.identity(record);
  } else if (is_db2z(record.format)) {
    // It has been open all along, unseen.
    quiet_.resize(std::min(quiet_.size(), members_[&log].known_from));
    for (auto& [other, member] : members_) {
      member.known_from = std::min(member.known_from, quiet_.size());
    }
    if (reader::LogCursor begin(log, {id, id}, false);
        begin.next() == reader::Status::record && begin.record().role == Role::begin) {
      unit.who = bodies_.identity(begin.record());
    }
  }
  return unit;
}

void UnitSurvey::start_at(const reader::Log& log, Rba position) {
  if (position <= log.rbas().first || position > log.rbas().last || !is_db2z(log.format())) {
    return;
  }
  std::set<Rba> ended;
  bool in_checkpoint = false;
  bool all_listed = true;
  for (reader::LogCursor cursor(log, {log.rbas().first, position - 1}, true);
       cursor.next() < reader::Status::end;) {
    const LogRecord& record = cursor.record();
    if (record.role == Role::begin_checkpoint && in_checkpoint) {
      members_[&log].proved = all_listed;
      return;
    }
    in_checkpoint = in_checkpoint || record.role == Role::end_checkpoint;
    const Rba id = record.role == Role::open_unit ? rows::Bodies::open_unit(record).value_or(Rba{})
                                                  : record.unit;
    all_listed = all_listed && (record.role != Role::open_unit || id != Rba{});
    if (record.ends_unit) {
      ended.insert(id);
    } else if (record.role == Role::begin && ended.erase(id) != 0) {
      continue;
    } else if (id != Rba{} && !ended.contains(id)) {
      Unit& unit = unit_of(id, record, log);
      unit.complete = false;
      unit.who = unit.who || record.role != Role::open_unit ? unit.who : bodies_.identity(record);
      unit.outcome =
          unit.outcome == Outcome::in_flight ? outcome_after(record, unit.outcome) : unit.outcome;
    }
  }
}

void UnitSurvey::add(const LogRecord& record, const reader::Log& log, bool selected) {
  Member& member = members_[&log];
  member.first = member.first ? member.first : record.lrsn;
  member.last = record.lrsn;
  if (record.role >= Role::begin_checkpoint) {
    return add_checkpoint(record, log, member);
  }
  if (record.unit == Rba{}) {
    return;
  }
  Unit& unit = unit_of(record.unit, record, log);
  unit.last = point_of(record);
  unit.first = unit.records == 0 ? unit.last : unit.first;
  unit.selected = unit.selected || selected;
  ++unit.records;
  unit.bytes += record.bytes.size();
  if (const u64 object = record.object.value_or(0); object != 0) {
    const auto known = std::ranges::find(unit.objects, object, &std::pair<u64, u64>::first);
    ++(known != unit.objects.end() ? *known : unit.objects.emplace_back(object, 0)).second;
  }
  unit.outcome = outcome_after(record, unit.outcome);
  if (!record.ends_unit) {
    return;
  }
  if (states_positions(record.format) && !unit.who) {
    unit.who = rows::identity_of(record);
  }
  end(log, record.unit, record);
  if (record.format == LogFormat::postgresql_wal) {
    const Bytes children = wal::outcome_of(record.bytes).value_or(wal::Outcome{}).subtransactions;
    for (size_t at = 0; at < children.size(); at += sizeof(u32)) {
      end(log, {0, load_little<u32>(&children[at])}, record);
    }
  } else if (open_.empty() && is_db2z(record.format)) {
    quiet_.push_back({{point_of(record)},
                      static_cast<size_t>(std::ranges::count_if(
                          members_, [](const auto& it) { return !it.second.proved; }))});
  }
}

void UnitSurvey::end(const reader::Log& log, Rba id, const LogRecord& record) {
  if (auto node = open_.extract({&log, id})) {
    node.mapped().last = point_of(record);
    node.mapped().outcome = record.role == Role::rollback ? Outcome::aborted : Outcome::committed;
    on_end_(node.mapped());
  }
}

void UnitSurvey::add_checkpoint(const LogRecord& record, const reader::Log& log, Member& member) {
  if (record.role == Role::begin_checkpoint || record.format == LogFormat::postgresql_wal) {
    member.checkpoint = {point_of(record)};
  }
  if (record.role == Role::open_unit) {
    if (member.checkpoint) {
      ++member.checkpoint->open_units;
    }
    if (const std::optional<Rba> id = rows::Bodies::open_unit(record)) {
      Unit& unit = unit_of(*id, record, log);
      unit.who = unit.who ? unit.who : bodies_.identity(record);
    }
  }
  if (record.role != Role::end_checkpoint || !member.checkpoint) {
    return;
  }
  Checkpoint& checkpoint = checkpoints_.emplace_back(*member.checkpoint);
  member.checkpoint.reset();
  checkpoint.end = point_of(record);
  const auto known =
      std::ranges::count_if(open_, [&](const auto& it) { return it.first.log == &log; });
  if (!member.proved && std::cmp_less_equal(checkpoint.open_units, known)) {
    member.proved = true;
    for (auto& [point, doubts] : std::span(quiet_).subspan(member.known_from)) {
      --doubts;
    }
  }
}

void UnitSurvey::lose_track(const reader::Log& log) {
  for (Unit& unit : open_units()) {
    if (open_.erase({&log, unit.id}) != 0) {
      unit.outcome = Outcome::unknown;
      unit.complete = false;
      on_end_(unit);
    }
  }
  Member& member = members_[&log];
  if (!quiet_.empty() && !quiet_.back().first.until) {
    quiet_.back().first.until = quiet_.back().first.after;
  }
  member = {.known_from = quiet_.size(), .first = member.first, .last = member.last};
}

std::vector<Unit> UnitSurvey::open_units() const {
  std::vector<Unit> units;
  units.reserve(open_.size());
  for (const auto& [key, unit] : open_) {
    units.push_back(unit);
  }
  std::ranges::sort(units, {}, [](const Unit& it) { return std::pair(it.first.member, it.id); });
  return units;
}

std::vector<QuietPoint> UnitSurvey::quiet_points() const {
  std::vector<QuietPoint> points;
  for (const auto& [point, doubts] : quiet_) {
    // Nothing is known of a member before its log starts, or after it ends.
    const bool all_seen =
        std::ranges::all_of(members_, [&, lrsn = point.after.lrsn](const auto& it) {
          return it.second.first <= lrsn && lrsn <= it.second.last;
        });
    points.push_back({point.after, point.until, doubts == 0 && all_seen});
  }
  return points;
}

}  // namespace arclog::print
