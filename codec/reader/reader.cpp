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
  const auto item =
      std::ranges::find(chunk->scan.items, position.low - chunk->rbas.first.low, &Scanned::offset);
  return chunk->problem ? chunk->rbas.last + 1
         : item != chunk->scan.items.end() && item->kind == Scanned::Kind::flaw
             ? position + item->length
             : position;
}

}  // namespace

bool precedes(const Log& log, const Selection& selection) {
  if (!selection.from_clock) {
    return selection.from && selection.from < log.rbas().first;
  }
  LogCursor cursor(log, log.rbas(), false);
  while (cursor.next() < Status::end) {
    if (const std::optional<Lrsn>& first = cursor.record().lrsn) {
      return selection.from_clock->time() < first->time();
    }
  }
  return false;
}

Range<Rba> range_in(const Log& log, const Selection& selection) {
  const Range<Rba> held = log.rbas();
  const Range<Rba> expected = log.plan().expected.value_or(held);
  // Archives that are older than the first at hand count as missing only if they are asked for.
  Range<Rba> range{
      selection.from ? std::max(*selection.from, std::min(expected.first, held.first)) : held.first,
      std::max(expected.last, held.last)};
  range.last = std::min(range.last, selection.to.value_or(range.last));
  if (selection.from_clock) {
    const Rba found = first_at(log, *selection.from_clock);
    const bool reaches_back =
        !selection.from && expected.first < held.first && precedes(log, selection);
    range.first =
        reaches_back ? std::min(expected.first, held.first) : std::max(range.first, found);
  }
  if (constexpr Lrsn kLast{0xFFFF, ~u64{0}}; selection.to_clock && selection.to_clock != kLast) {
    const Rba after = past_unknown(log, first_at(log, *selection.to_clock + Lrsn{0, 1}));
    if (after == Rba{}) {
      return {after + 1, after};
    }
    range.last = after <= held.last ? std::min(range.last, after - 1) : range.last;
  }
  if (selection.unit && log.format() != LogFormat::postgresql_wal) {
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
    throw Error(Fault::absent, "found no archive log");
  }
  const size_t threads =
      workers.threads == 1 ? 1 : std::max<size_t>(2, workers.threads / plans.size());
  for (LogPlan& plan : plans) {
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
  for (const Log& log : logs.all()) {
    const Range<Rba> rbas = range_in(log, selection_);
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
  // Only Db2's logs have a clock in every record, so the others follow whole.
  const auto key = [](const Member* member) {
    const LogRecord& record = member->cursor.record();
    const bool whole = record.format == LogFormat::postgresql_wal;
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

Status Reader::follow_unit(Member& member, Rba unit) {
  const bool has_links = member.log->format() != LogFormat::postgresql_wal;
  if (member.linked && selection_.backward && !member.done) {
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
    const std::optional<Rba> linked =
        selection_.backward ? std::exchange(member.linked, std::nullopt) : std::nullopt;
    if (linked && (record.position != linked || record.unit != unit)) {
      problem_ = {
          Status::broken, Range<Rba>{*linked, *linked}, record.member,
          fmt::format("unit {} links back to it, but has no record there", to_string(unit))};
      return Status::broken;
    }
    if (record.unit != unit) {
      continue;
    }
    member.done = selection_.backward ? record.role == Role::begin : record.ends_unit;
    if (has_links && record.previous < record.position && record.previous >= unit) {
      member.linked = record.previous;
    }
    return status;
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
    if (!chunk.problem) {
      return Status::record;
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
  return fmt::format(
      "{} at RBA {}{}: {}",
      kKinds.at(static_cast<size_t>(problem.status) - static_cast<size_t>(Status::gap)),
      to_string(*problem.rbas),
      problem.member != 0 ? fmt::format(" of member {}", problem.member) : "", problem.text);
}

}  // namespace arclog::reader
