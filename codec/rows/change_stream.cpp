#include "codec/rows/change_stream.h"

#include <fmt/format.h>

#include "codec/rows/families.h"

namespace arclog::rows {

using reader::Status;

std::unique_ptr<ChangeStream> ChangeStream::open(const StreamRequest& request, ChangeSink& sink,
                                                 FileSystem& files) {
  const Family family = family_of_rows(request.logs);
  return (family == Family::luw    ? open_luw
          : family == Family::ibmi ? open_ibmi
                                   : open_db2z)(request, sink, files);
}

Family family_of_rows(const reader::Logs& logs) {
  const reader::Log& first = logs.all().front();
  for (const reader::Log& log : logs.all()) {
    if (log.format() == LogFormat::postgresql_wal) {
      throw Error(Fault::usage, "rows are not read from WAL");
    }
    if (&log != &first && !(is_db2z(log.format()) && is_db2z(first.format()))) {
      throw Error(Fault::usage, fmt::format("{} and {} are of different logs, whose commits have "
                                            "no common order. Name one, or its --source",
                                            first.plan().volumes[0].path.string(),
                                            log.plan().volumes[0].path.string()));
    }
  }
  return family_of(first.format());
}

ChangeStream::ChangeStream(const StreamRequest& request, ChangeSink& sink, FileSystem& files)
    : request_(request), sink_(sink), space_(files) {
  for (const Table& table : request.catalog.tables()) {
    if (is_wanted(table)) {
      objects_.insert(table.object());
    }
  }
  for (const reader::Log& log : request.logs.all()) {
    // A Db2 LUW record has no clock of its own.
    const reader::Volume* first = log.volume_at(log.rbas().first);
    end_.ends.push_back({&log, {}, first->clocks.value_or(Range<Lrsn>{}).first});
  }
}

StreamEnd ChangeStream::run() {
  reader::Reader reader(request_.logs, request_.range);
  for (Status status = Status::record; status != Status::end;) {
    status = reader.next();
    accept(reader, status);
    if (status > Status::end) [[unlikely]] {
      report(reader);
    }
  }
  for (const reader::Log& log : request_.logs.all()) {
    lose_track(&log);
  }
  std::ranges::sort(end_.unfinished, {},
                    [](const auto& it) { return std::pair(it.member, it.unit); });
  return end_;
}

void ChangeStream::report(const reader::Reader& reader) {
  request_.on_problem(reader.problem());
  lose_track(reader.problem().rbas ? &reader.log() : nullptr);
  forget();
}

std::set<u32> ChangeStream::resume(const Bookmark& start, std::optional<Lrsn> horizon,
                                   ImageKeeper& keeper, const std::function<void()>& between) {
  start_ = start;
  recall(start.memory, keeper);
  reader::Selection range;
  std::set<u32> whole;
  for (LogEnd& end : end_.ends) {
    const u32 member = end.log->plan().member;
    range.starts[member] = start.places.at(member).from;
    end.lrsn = start.places.at(member).lrsn != Lrsn{} ? start.places.at(member).lrsn : end.lrsn;
    whole.insert(member);
  }
  reader::Reader reader(request_.logs, range);
  for (Status status = Status::record; status != Status::end;) {
    status = reader.next();
    if (horizon && status < Status::end && reader.record().lrsn >= horizon) {
      status = Status::end;
      whole.clear();
    }
    // The next archive has the rest of it. A journal entry is cut only if it is too long.
    if (status == Status::cut && family_of(reader.record().format) != Family::ibmi) {
      whole.erase(reader.log().plan().member);
      continue;
    }
    accept(reader, status);
    if (status > Status::end) [[unlikely]] {
      report(reader);
    } else if (!holds_back()) {
      between();
    }
  }
  return whole;
}

Bookmark ChangeStream::bookmark() {
  Bookmark mark{start_.places, remember()};
  for (const LogEnd& end : end_.ends) {
    if (end.position) {
      mark.places[end.log->plan().member] = {*end.position + 1, end.lrsn};
    }
  }
  return mark;
}

std::optional<Rba> ChangeStream::oldest_open(const reader::Log& log) const {
  std::optional<Rba> oldest;
  for (const auto& [key, unit] : units_) {
    if (key.log == &log && (unit.needs_start || !unit.empty() || !unit.hazards.empty())) {
      oldest = std::min(oldest.value_or(unit.first), unit.first);
    }
  }
  return oldest;
}

void ChangeStream::accept(const reader::Reader& reader, Status status) {
  if (status < Status::end) {
    advance(reader.record(), reader.log(), status == Status::cut);
  }
}

LogEnd& ChangeStream::end_of(const reader::Log& log) {
  return *std::ranges::find(end_.ends, &log, &LogEnd::log);
}

void ChangeStream::advance(const LogRecord& record, const reader::Log& log, bool cut) {
  take(record, log, cut);
  LogEnd& end = end_of(log);
  end.position = record.position;
  end.lrsn = record.lrsn.value_or(end.lrsn);
}

void ChangeStream::lose_track(const reader::Log* log) {
  std::erase_if(units_, [&](const auto& it) {
    if (it.first.log == log && !it.second.committed && !it.second.empty()) {
      end_.unfinished.push_back({log->plan().member, it.first.unit, it.second.who});
    }
    return it.first.log == log;
  });
}

void ChangeStream::commit(const LogRecord& record, const reader::Log& log, OpenUnit& unit) {
  const Commit commit{record.format,
                      record.member,
                      record.unit,
                      record.position,
                      record.lrsn.value_or(end_of(log).lrsn),
                      unit.began.value_or(Lrsn{}),
                      std::move(unit.who),
                      !unit.began};
  if ((!unit.empty() || !unit.hazards.empty() || commit.cut) && sink_.begin(commit)) {
    for (Hazard hazard : unit.hazards) {
      const auto& tables = request_.catalog.tables();
      const auto found = std::ranges::find(tables, hazard.object, &Table::object);
      hazard.table = found != tables.end() ? &*found : nullptr;
      sink_.hazard(commit, hazard);
    }
    deliver_all(commit, unit);
  }
  unit.committed = true;
}

void ChangeStream::deliver_all(const Commit& commit, const OpenUnit& unit) {
  unit.for_each([&](const Pending& pending, Bytes before, Bytes after) {
    deliver(commit, pending, before, after);
  });
}

void ChangeStream::deliver(const Commit& commit, const Pending& pending, Bytes before,
                           Bytes after) {
  if (pending.kind == Pending::Kind::fault) {
    return sink_.undecodable(commit, pending.table, pending.position, {after.begin(), after.end()});
  }
  Change change{pending.table, pending.operation, pending.position, pending.rid};
  if (pending.kind == Pending::Kind::partial) {
    change.partial = true;
    change.offset = pending.offset;
    change.undo = before;
    change.redo = after;
    return sink_.change(commit, change);
  }
  try {
    if (pending.operation == Operation::update || pending.operation == Operation::remove) {
      decode(pending, before, before_);
      change.before = &before_;
    }
    if (pending.operation == Operation::update || pending.operation == Operation::insert) {
      decode(pending, after, after_);
      change.after = &after_;
    }
  } catch (const Error& error) {
    return sink_.undecodable(commit, pending.table, pending.position, error.what());
  }
  sink_.change(commit, change);
}

}  // namespace arclog::rows
