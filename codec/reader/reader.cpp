#include "codec/reader/reader.h"

#include <fmt/format.h>

#include "codec/reader/clock_search.h"

namespace arclog::reader {
namespace {

/// The end of a stretch that could not be read, if `position` starts one.
Rba past_unknown(const Log& log, Rba position) {
  if (position > log.rbas().last) {
    return position;
  }
  const std::shared_ptr<const Chunk> chunk = log.chunk(position);
  const auto item = std::ranges::find(chunk->scan.items, position,
                                      [&](const Scanned& it) { return chunk->position_of(it); });
  return chunk->problem ? chunk->rbas.last + 1
         : item != chunk->scan.items.end() && item->kind == Scanned::Kind::flaw
             ? position + item->length
             : position;
}

/// The basic format's clock has no finer steps.
Lrsn coarse(Lrsn clock) { return {clock.high, clock.low & ~u64{0xFF'FFFF}}; }

/// Whether a clock is before the first record of the archives.
bool precedes(const Log& log, Lrsn clock) {
  LogCursor cursor(log, log.rbas(), false);
  while (cursor.next() < Status::end) {
    if (const std::optional<Lrsn>& first = cursor.record().lrsn) {
      return coarse(clock) < coarse(*first);
    }
  }
  return false;
}

/// DSN1LOGP's defaults, in either width, stand for no limit.
Selection without_defaults(Selection selection) {
  constexpr Rba kLastBasic{0, 0xFFFF'FFFF'FFFF};
  const auto drop = [](auto& limit, bool is_default) { limit = is_default ? std::nullopt : limit; };
  drop(selection.from, selection.from == Rba{});
  drop(selection.to, selection.to == kLastBasic || selection.to == kLastRba);
  drop(selection.from_clock, selection.from_clock == Lrsn{});
  drop(selection.to_clock, selection.to_clock >= Lrsn{0x00FF, ~u64{0xFF'FFFF}});
  return selection;
}

bool holds_a_limit(const Log& log, const Selection& selection) {
  return (selection.from && log.rbas().contains(*selection.from)) ||
         (selection.to && log.rbas().contains(*selection.to));
}

}  // namespace

Range<Rba> range_in(const Log& log, const Selection& asked) {
  const Selection selection = without_defaults(asked);
  const Range<Rba> held = log.rbas();
  const Range<Rba> expected = log.expected();
  std::optional<Rba> first = selection.from;
  std::optional<Rba> last = selection.to;
  if (const std::optional<Lrsn>& clock = selection.from_clock) {
    const Rba found = first_at(log, *clock);
    const bool reaches_back =
        !first && log.chunk_range(held.first).contains(found) && precedes(log, *clock);
    first = !reaches_back                 ? std::max(first.value_or(found), found)
            : expected.first < held.first ? expected.first
                                          : Rba{};
  }
  if (const std::optional<Lrsn>& clock = selection.to_clock) {
    const Rba after = past_unknown(log, first_at(log, *clock + Lrsn{0, 1}));
    if (after == Rba{}) {
      return {after + 1, after};
    }
    if (after <= held.last) {
      last = std::min(last.value_or(kLastRba), after - 1);
    } else if (!last) {
      last = first_at(log, coarse(*clock)) <= held.last || expected.last > held.last ? expected.last
                                                                                     : kLastRba;
    }
  }
  // Archives that are older than the first at hand count as missing only if they are asked for.
  Range<Rba> range{first.value_or(last && last < held.first ? Rba{} : held.first),
                   last.value_or(first > expected.last ? kLastRba : expected.last)};
  if (selection.unit && is_db2z(log.format())) {
    range.first = std::max(range.first, *selection.unit);
  }
  return range;
}

Logs::Logs(std::vector<LogPlan> plans, std::vector<Unusable> unusable, FileSystem& files,
           const Workers& workers)
    : unusable_(std::move(unusable)) {
  for (const Unusable& file : unusable_) {
    if (const Fault fault = file.error.fault();
        plans.empty() || fault == Fault::absent || fault == Fault::usage) {
      throw Error(fault, fmt::format("{}: {}", file.path.string(), file.error.what()));
    }
  }
  if (plans.empty()) {
    throw Error(Fault::absent, std::string(kNoLog));
  }
  const size_t threads =
      workers.threads == 1 ? 1 : std::max<size_t>(2, workers.threads / plans.size());
  for (LogPlan& plan : plans) {
    if (!logs_.empty() && plan.member == logs_.back().plan().member) {
      plan.notes.push_back(fmt::format(
          "{} and {} are different logs, and no members of one group. They are read together",
          logs_.back().plan().label, plan.label));
    }
    logs_.emplace_back(std::move(plan), files, workers.pool, threads);
  }
}

std::vector<std::string> Logs::take_notes() const {
  std::vector<std::string> notes;
  for (const Log& log : logs_) {
    std::ranges::move(log.take_notes(), std::back_inserter(notes));
  }
  return notes;
}

Reader::Reader(const Logs& logs, Selection selection)
    : selection_(std::move(selection)), unusable_(logs.unusable()) {
  const bool is_meant = std::ranges::any_of(
      logs.all(), [&](const Log& log) { return holds_a_limit(log, selection_); });
  for (const Log& log : logs.all()) {
    if (selection_.pages && states_positions(log.format())) {
      throw Error(Fault::usage, "such a log is read by records, not by intervals");
    }
    Range<Rba> rbas = range_in(log, selection_);
    if (const auto start = selection_.starts.find(log.plan().member);
        start != selection_.starts.end()) {
      rbas.first = start->second;
    }
    // Each member has its own RBAs, so those of another are no gap.
    if (is_meant && !holds_a_limit(log, selection_)) {
      rbas = {std::max(rbas.first, log.rbas().first), std::min(rbas.last, log.rbas().last)};
    }
    members_.push_back({&log, rbas, LogCursor(log, rbas, selection_.backward, selection_.objects)});
    stale_.insert(stale_.begin(), &members_.back());
  }
}

Status Reader::interrupted(Status status) {
  problem_ = alone_->problem();
  return status;
}

Status Reader::merge() {
  if (!unusable_.empty()) [[unlikely]] {
    problem_ = {Status::damaged, std::nullopt, 0,
                fmt::format("{}: {}", unusable_[0].path.string(), unusable_[0].error.what())};
    unusable_ = unusable_.subspan(1);
    return Status::damaged;
  }
  while (!stale_.empty()) {
    Member& member = *(current_ = stale_.back());
    member.status = advance(member);
    if (member.status == Status::end) {
      stale_.pop_back();
    } else if (member.status > Status::end) {
      if (member.status == Status::fork) {
        stale_.clear();
        ready_.clear();
      }
      return member.status;
    } else if (selection_.pages || (stale_.size() == 1 && ready_.empty())) {
      record_ = selection_.pages ? &page_ : &member.cursor.record();
      alone_ = selection_.pages || selection_.unit ? nullptr : &member.cursor;
      return member.status;
    } else {
      ready_.push_back(&member);
      stale_.pop_back();
    }
  }
  if (ready_.empty()) {
    return Status::end;
  }
  current_ = first();
  std::erase(ready_, current_);
  stale_.push_back(current_);
  record_ = &current_->cursor.record();
  return current_->status;
}

Reader::Member* Reader::first() const {
  // Only the members of a z/OS group share a clock, so other logs follow whole.
  const auto key = [](const Member* member) {
    const LogRecord& record = member->cursor.record();
    const bool whole = !is_db2z(record.format);
    return std::tuple(whole, whole ? Lrsn{} : record.lrsn.value_or(Lrsn{}), record.member,
                      member->rbas.first, member);
  };
  return selection_.backward ? std::ranges::max(ready_, {}, key)
                             : std::ranges::min(ready_, {}, key);
}

Status Reader::advance(Member& member) {
  if (selection_.pages) [[unlikely]] {
    return next_page(member);
  }
  if (selection_.unit) [[unlikely]] {
    return follow_unit(member, *selection_.unit);
  }
  const Status status = member.cursor.next();
  if (status > Status::end) [[unlikely]] {
    problem_ = member.cursor.problem();
  }
  return status;
}

bool Reader::leaves_archives(const Member& member, Rba link) const {
  return link < member.log->rbas().first && !selection_.from && !selection_.from_clock;
}

Status Reader::follow_unit(Member& member, Rba unit) {
  const Range<Rba> before{unit, member.log->rbas().first - 1};
  const auto report = [&](Status status, const Range<Rba>& rbas, std::string_view text) {
    problem_ = {status, rbas, member.log->plan().member,
                fmt::format("unit {} {}", to_string(unit), text)};
    return status;
  };
  if (member.waiting) {
    return std::exchange(member.waiting, std::nullopt).value_or(Status::end);
  }
  if (member.linked && selection_.backward && !member.done) {
    if (member.done = leaves_archives(member, *member.linked); member.done) {
      return report(Status::gap, before, "has records there, before the archives");
    }
    member.cursor.jump(*member.linked);
  }
  while (!member.done) {
    const Status status = member.cursor.next();
    if (status >= Status::end) {
      problem_ = member.cursor.problem();
      member.linked.reset();
      return status;
    }
    const LogRecord& record = member.cursor.record();
    if (record.unit != unit && (!selection_.backward || !member.linked)) {
      continue;
    }
    const std::optional<Rba> linked = std::exchange(member.linked, std::nullopt);
    if (selection_.backward && linked && (record.position != linked || record.unit != unit)) {
      return report(Status::broken, {*linked, *linked},
                    "links back to it, but has no record there");
    }
    member.done = selection_.backward ? record.role == Role::begin : record.ends_unit;
    const bool has_link = record.previous < record.position && record.previous >= unit;
    if (!is_db2z(record.format)) {
      return status;
    }
    if (selection_.backward) {
      member.linked = has_link ? std::optional(record.previous) : std::nullopt;
      return status;
    }
    member.linked = record.position;
    if (!has_link ||
        (linked ? record.previous == linked : !leaves_archives(member, record.previous))) {
      return status;
    }
    member.waiting = status;
    return linked ? report(Status::broken, {*linked, record.position},
                           "has records there that do not link to each other")
                  : report(Status::gap, before, "has records there, before the archives");
  }
  return Status::end;
}

Status Reader::next_page(Member& member) {
  Range<Rba>& rest = member.rbas;
  while (!member.done && rest.first <= rest.last) {
    const Rba position = selection_.backward ? rest.last : rest.first;
    if (!page_chunk_ || !page_chunk_->rbas.contains(position) ||
        page_.member != member.log->plan().member) {
      page_chunk_.reset();
      page_chunk_ = member.log->chunk(position);
    }
    const Chunk& chunk = *page_chunk_;
    Range<Rba> taken{std::max(chunk.rbas.first, rest.first), std::min(chunk.rbas.last, rest.last)};
    page_.member = member.log->plan().member;
    if (!chunk.problem) {
      const u32 size = chunk.framing->page_size();
      const size_t offset = (position.low - chunk.rbas.first.low) / size * size;
      page_.position = chunk.rbas.first + offset;
      page_.bytes =
          chunk.bytes.subspan(offset, std::min<size_t>(size, chunk.bytes.size() - offset));
      page_.format = member.log->format();
      taken = {page_.position, page_.position + (page_.bytes.size() - 1)};
    }
    member.done = selection_.backward ? taken.first <= rest.first : taken.last >= rest.last;
    (selection_.backward ? rest.last : rest.first) =
        selection_.backward ? taken.first - 1 : taken.last + 1;
    if (!chunk.problem && !chunk.has_flaw(taken)) {
      return Status::record;
    }
    if (!chunk.problem) {
      problem_ = {Status::broken, taken, page_.member, "it does not parse as log"};
      return Status::broken;
    }
    if (!member.log->plan().unused.covers(taken)) {
      problem_ = *chunk.problem;
      problem_.rbas = taken;
      return problem_.status;
    }
  }
  page_chunk_.reset();
  return Status::end;
}

void scan_archive(FileSystem& files, const Path& path, const Workers& workers,
                  const std::function<void(const LogRecord&)>& visit) {
  const Found found = find_volumes(files, std::array{path.string()}, workers);
  const Logs logs(plan_logs(found, std::nullopt, files, workers.pool), found.unusable, files,
                  workers);
  Reader reader(logs, {});
  for (Status status = reader.next(); status != Status::end; status = reader.next()) {
    if (status > Status::end) {
      throw Error(Fault::damaged, describe(reader.problem()));
    }
    visit(reader.record());
  }
}

std::string describe(const Problem& problem) {
  constexpr std::array kKinds{"a gap", "a broken chain", "damage", "a fork"};
  if (!problem.rbas) {
    return problem.text;
  }
  const Range<Rba>& rbas = *problem.rbas;
  const bool is_gap = problem.status == Status::gap;
  return fmt::format(
      "{} {}{}: {}",
      kKinds.at(static_cast<size_t>(problem.status) - static_cast<size_t>(Status::gap)),
      is_gap && rbas.first == Rba{}     ? "up to RBA " + to_string(rbas.last)
      : is_gap && rbas.last == kLastRba ? "from RBA " + to_string(rbas.first) + " on"
                                        : "at RBA " + to_string(rbas),
      problem.member != 0 ? fmt::format(" of member {}", problem.member) : "", problem.text);
}

}  // namespace arclog::reader
