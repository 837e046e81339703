#pragma GCC visibility push(default)
#include <arclog/arclog.h>
#pragma GCC visibility pop

#include "bsds/inventory_file.h"
#include "bsds/open_logs.h"
#include "codec/reader/log_file.h"

using namespace arclog;

struct arclog_reader {
  FileSystem files;
  WorkspacePool pool;
  Lrsn delta;
  std::unique_ptr<reader::Logs> logs;
  std::optional<reader::Reader> reader;
  std::string message;
  std::string notes;
};

namespace {

constexpr unsigned kMostThreads = 1024;

template <class T>
T value_of(const arclog_point& point) {
  return {load_big<u16>(point.bytes), load_big<u64>(point.bytes + sizeof(u16))};
}

void store(arclog_point& point, auto value) {
  store_big<u16>(point.bytes, value.high);
  store_big<u64>(point.bytes + sizeof(u16), value.low);
}

void check(bool holds, const char* problem) {
  if (!holds) {
    throw Error(Fault::usage, problem);
  }
}

void set_limit(const arclog_limit& limit, Lrsn delta, bool is_end, std::optional<Rba>& position,
               std::optional<Lrsn>& clock) {
  // Half of a 10-byte LRSN's reach, which is thousands of years.
  constexpr i64 kLatest = i64{1} << 58;
  check(limit.kind >= ARCLOG_NO_LIMIT && limit.kind <= ARCLOG_TIME, "a limit is of no known kind");
  if (limit.kind == ARCLOG_RBA) {
    position = value_of<Rba>(limit.point);
  } else if (limit.kind == ARCLOG_LRSN) {
    clock = value_of<Lrsn>(limit.point);
  } else if (limit.kind == ARCLOG_TIME) {
    const Lrsn start =
        Lrsn::at(Time(std::chrono::microseconds(std::clamp<i64>(limit.time, 0, kLatest)))) + delta;
    clock = is_end ? start.end_of_microsecond() : start;
  }
}

void seek(arclog_reader& self, const arclog_range& range) {
  self.reader.reset();
  check(self.logs != nullptr, "the reader did not open");
  check(range.flags <= (ARCLOG_BACKWARD | ARCLOG_INTERVALS | ARCLOG_ONE_UNIT), "a flag is unknown");
  reader::Selection selection{.backward = (range.flags & ARCLOG_BACKWARD) != 0,
                              .pages = (range.flags & ARCLOG_INTERVALS) != 0};
  set_limit(range.start, self.delta, false, selection.from, selection.from_clock);
  set_limit(range.end, self.delta, true, selection.to, selection.to_clock);
  check(!selection.inverted(), "the range ends before it starts");
  if ((range.flags & ARCLOG_ONE_UNIT) != 0) {
    check(!selection.pages, "control intervals belong to no one unit");
    selection.unit = value_of<Rba>(range.urid);
  }
  self.reader.emplace(*self.logs, std::move(selection));
}

void open(arclog_reader& self, const arclog_request& request) {
  check(request.paths != nullptr && request.path_count != 0, "the request names no path");
  bsds::LogRequest wanted;
  for (const char* path : std::span(request.paths, request.path_count)) {
    check(path != nullptr, "a path is null");
    wanted.paths.emplace_back(path);
  }
  for (const char* path :
       std::span(request.bsds, request.bsds != nullptr ? request.bsds_count : 0)) {
    check(path != nullptr, "a path is null");
    concerning(path, [&] {
      InputFile input(self.files, path);
      for (bsds::Bsds& map :
           bsds::parse_bsds(LogFile(input, path, {self.pool}).read_all(bsds::kMaxTextSize), {})) {
        self.delta = map.clock_delta.value_or(self.delta);
        bsds::add_map(wanted.inventory, std::move(map));
      }
    });
  }
  wanted.member = request.member != 0 ? std::optional(request.member) : std::nullopt;
  self.logs = bsds::open_logs(wanted, self.files,
                              {self.pool, std::clamp(request.threads, 1U, kMostThreads)});
  seek(self, request.range);
}

arclog_status get(arclog_reader& self, arclog_result& result) {
  constexpr std::array kStatuses{ARCLOG_OK,     ARCLOG_CUT,     ARCLOG_END, ARCLOG_GAP,
                                 ARCLOG_BROKEN, ARCLOG_DAMAGED, ARCLOG_FORK};
  if (!self.reader) {
    throw Error(Fault::usage, "the reader has no range");
  }
  result = {};
  const reader::Status status = self.reader->next();
  if (status < reader::Status::end) [[likely]] {
    const LogRecord& record = self.reader->record();
    result.data = record.bytes.data();
    result.length = record.bytes.size();
    result.header_length = record.header_size;
    store(result.rba, record.position);
    store(result.urid, record.unit);
    result.member = record.member;
    result.type = record.type;
    result.subtype = record.subtype;
    if (record.lrsn) {
      store(result.lrsn, *record.lrsn);
      result.time = (*record.lrsn - self.delta).time().time_since_epoch().count();
    }
  } else if (status != reader::Status::end) {
    const reader::Problem& problem = self.reader->problem();
    store(result.rba, problem.rbas.value_or(Range<Rba>{}).first);
    store(result.end_rba, problem.rbas.value_or(Range<Rba>{}).last);
    result.member = problem.member;
    self.message = reader::describe(problem);
  }
  return kStatuses[static_cast<size_t>(status)];
}

arclog_status guarded(arclog_reader* self, const void* argument, auto step) noexcept {
  if (self == nullptr) {
    return ARCLOG_MISUSE;
  }
  try {
    try {
      check(argument != nullptr, "an argument is null");
      return step();
    } catch (const Error& error) {
      self->message = error.what();
      return error.fault() == Fault::usage    ? ARCLOG_MISUSE
             : error.fault() == Fault::absent ? ARCLOG_ABSENT
                                              : ARCLOG_FAILED;
    } catch (const std::exception& error) {
      self->reader.reset();
      self->message = error.what();
      return ARCLOG_FAILED;
    }
  } catch (...) {
    return ARCLOG_FAILED;
  }
}

}  // namespace

arclog_status arclog_open(const arclog_request* request, arclog_reader** reader) {
  if (reader == nullptr) {
    return ARCLOG_MISUSE;
  }
  *reader = new (std::nothrow) arclog_reader;
  return *reader == nullptr
             ? ARCLOG_FAILED
             : guarded(*reader, request, [&] { return open(**reader, *request), ARCLOG_OK; });
}

arclog_status arclog_get(arclog_reader* reader, arclog_result* result) {
  return guarded(reader, result, [&] { return get(*reader, *result); });
}

arclog_status arclog_seek(arclog_reader* reader, const arclog_range* range) {
  return guarded(reader, range, [&] { return seek(*reader, *range), ARCLOG_OK; });
}

const char* arclog_message(const arclog_reader* reader) {
  return reader != nullptr ? reader->message.c_str() : "there is no reader";
}

const char* arclog_notes(arclog_reader* reader) {
  const arclog_status status = guarded(reader, reader, [&] {
    reader->notes.clear();
    for (const std::string& note :
         reader->logs ? reader->logs->take_notes() : std::vector<std::string>{}) {
      reader->notes += note + "\n";
    }
    return ARCLOG_OK;
  });
  return status == ARCLOG_OK ? reader->notes.c_str() : "";
}

void arclog_close(arclog_reader* reader) { delete reader; }
