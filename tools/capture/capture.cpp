#include "tools/capture/capture.h"

#include <fmt/format.h>

#include <thread>

#include "codec/base/now.h"
#include "codec/base/random_id.h"
#include "tools/capture/consumers.h"
#include "tools/capture/generations.h"
#include "tools/capture/registry.h"

namespace arclog::capture {
namespace {

using Steady = std::chrono::steady_clock;

/// On a file of its own, since on NFS a lock on the database would keep SQLite out.
std::unique_ptr<FileLock> lock(FileSystem& files, const Path& database) {
  if (database.empty()) {
    return nullptr;
  }
  const Path path = std::filesystem::weakly_canonical(std::filesystem::absolute(database)) +=
      ".lock";
  create_private(files, path);
  return concerning(database,
                    [&] { return std::make_unique<FileLock>(files, path, FileLock::Mode::alone); });
}

}  // namespace

/// One round, from a warm start to the last commit.
class Capture::Run {
 public:
  Run(Capture& capture, Round& round, std::unique_ptr<Output> output, Tally& tally)
      : capture_(capture),
        options_(capture.options_),
        state_(capture.state_),
        database_(capture.store_.database()),
        round_(round),
        logs_(round.request.logs),
        output_(std::move(output)),
        generations_(database_, state_),
        writer_(state_, *output_, options_.accepts_loss, tally),
        stream_(rows::ChangeStream::open(round.request, writer_, capture.files_)),
        volume_ends_(logs_.all().size()) {}

  void to_the_end() {
    commit(false);
    database_.execute("begin immediate");
    try {
      const std::set<u32> whole =
          stream_->resume(state_.restart, horizon_of(logs_, options_.members), generations_,
                          [&] { between_records(); });
      note_progress(true);
      for (const reader::Log& log : logs_.all()) {
        if (const auto member = state_.members.find(log.plan().member);
            member != state_.members.end() && whole.contains(member->first)) {
          member->second.next = log.rbas().last + 1;
        }
      }
      commit(true);
    } catch (const Stop& stop) {
      state_.stopped = stop.what();
      note_progress(false);
      commit(true);
      throw;
    }
  }

 private:
  void between_records() {
    bool entered = false;
    for (size_t at = 0; at < volume_ends_.size(); ++at) {
      const rows::LogEnd& end = stream_->ends()[at];
      if (end.position > volume_ends_[at]) [[unlikely]] {
        volume_ends_[at] = end.log->volume_at(end.position.value_or(Rba{}))->rbas.last;
        entered = true;
      }
    }
    if (entered) [[unlikely]] {
      generations_.add(*stream_);
    }
    if (constexpr u64 kPerLook = 1024;
        ++records_ % kPerLook == 0 && Steady::now() >= next_commit_) {
      note_progress(true);
      commit(false);
      // A consumer that waits to record its progress gets its turn.
      std::this_thread::sleep_for(std::chrono::milliseconds(3));
      capture_.prune_if_due();
      database_.execute("begin immediate");
    }
  }

  void note_progress(bool moves_restart) {
    if (moves_restart) {
      generations_.add(*stream_);
      generations_.advance(*stream_, state_);
    }
    for (const rows::LogEnd& end : stream_->ends()) {
      const u32 member = end.log->plan().member;
      if (const std::optional<Rba> read = end.position;
          read && *read > state_.members[member].done) {
        state_.members[member] = {*read, print_at(*end.log, *read)};
        state_.reached = std::max(state_.reached, end.lrsn);
      }
      for (const Receiver& receiver : end.log->plan().receivers) {
        if (receiver.number == state_.restart.places.at(member).from.high) {
          state_.receiver = receiver.name;
          state_.receiver_number = receiver.number;
        }
      }
    }
  }

  void write_control_tables() {
    const reader::Log& log = logs_.all().front();
    Seq read;
    Seq restart{state_.restart.places.begin()->second.from};
    if (state_.is_group) {
      read = {std::max(Seq::of(state_.reached).point, Rba{0, 1}) - 1};
      restart = Seq::of(needed_from(logs_, state_, options_.members));
    } else if (!state_.members.empty()) {
      read = {state_.members.begin()->second.done};
      restart = {stream_->oldest_open(log).value_or(records_ != 0 ? read.point : restart.point)};
    }
    state_.synchpoint = std::max({state_.synchpoint, read, state_.last});
    const std::string time =
        timestamp(round_.clock, round_.clock.time_of(state_.reached, log.format()));
    database_.run(
        "replace into IBMSNAP_REGISTER (SOURCE_OWNER, SOURCE_TABLE, GLOBAL_RECORD, SYNCHPOINT, "
        "SYNCHTIME, STATE) values ('', '', 'Y', ?, iif(?, ?, null), ?)",
        stored(state_.synchpoint), i64{state_.reached != Lrsn{} ? 1 : 0}, time,
        state_.stopped.empty() ? "A" : "S");
    database_.run(
        "insert into IBMSNAP_RESTART select zeroblob(16), '', ?1, '', ?2 where not exists "
        "(select 1 from IBMSNAP_RESTART)",
        stored(restart), stored(state_.first));
    database_.run(
        "update IBMSNAP_RESTART set MAX_COMMIT_TIME = coalesce((select IBMSNAP_LOGMARKER from "
        "IBMSNAP_UOW where IBMSNAP_COMMITSEQ = ?1), iif(MAX_COMMITSEQ = ?1, MAX_COMMIT_TIME, ?2)), "
        "MAX_COMMITSEQ = ?1, MIN_INFLIGHTSEQ = ?3, CURR_COMMIT_TIME = ?4",
        stored(state_.last), time, stored(restart), timestamp(round_.clock, now()));
    database_.run("insert or ignore into ARCLOG_BATCHES values (?, ?)", stored(state_.last),
                  i64{now().time_since_epoch().count()});
  }

  void commit(bool is_last) {
    output_->flush(state_, is_last);
    write_control_tables();
    capture_.store_.write_state(state_);
    database_.execute("commit");
    if (const Lrsn needed = needed_from(logs_, state_, options_.members); held_ != needed) {
      round_.hold(state_.hold, needed);
      held_ = needed;
    }
    next_commit_ = Steady::now() + options_.commit_interval;
  }

  Capture& capture_;
  const Options& options_;
  State& state_;
  sqlite::Database& database_;
  Round& round_;
  const reader::Logs& logs_;
  std::unique_ptr<Output> output_;
  Generations generations_;
  UnitWriter writer_;
  std::unique_ptr<rows::ChangeStream> stream_;
  std::vector<std::optional<Rba>>
      volume_ends_;  ///< For each log, of the archive that is being read.
  u64 records_ = 0;
  std::optional<Lrsn> held_;
  Steady::time_point next_commit_;
};

Capture::Capture(Options options, FileSystem& files)
    : options_(std::move(options)),
      files_(files),
      lock_(lock(files, options_.database)),
      store_(files, options_.database, options_.start != Start::warmns) {
  const std::optional<State> known = store_.read_state();
  const std::string format = options_.events ? "debezium" : "tables";
  const bool has_started = known && known->first != Seq{};
  is_cold_ = !has_started || options_.start == Start::cold;
  if (!has_started && options_.start == Start::warmns) {
    throw Error(Fault::absent, options_.database.string() + ": capture has never started there");
  }
  state_ = known && !is_cold_
               ? *known
               : State{random_id(), known ? known->hold : "capture-" + random_id(), format};
  if (state_.format != format) {
    throw Error(Fault::conflict, fmt::format("{}: it is of a capture with --format {}",
                                             options_.database.string(), state_.format));
  }
}

void Capture::run(Round& round, Tally& tally) {
  rows::StreamRequest& request = round.request;
  const int family = static_cast<int>(rows::family_of_rows(request.logs));
  request.on_problem = [&](const reader::Problem& problem) {
    if (!precedes_history(request.logs, problem, state_)) {
      throw Stop(problem.fault(), "stopped at " + reader::describe(problem));
    }
  };
  if (!is_cold_) {
    prune_if_due();
  }
  store_.database().execute("begin immediate");
  if (std::exchange(is_cold_, false)) {
    store_.clear();
    state_.family = family;
    begin_history(request.logs, round.after, state_);
  }
  if (state_.family != family) {
    throw Error(Fault::conflict, "these logs are of another kind than those that were captured");
  }
  state_.stopped.clear();
  find_places(request.logs, state_);
  Run(*this, round,
      options_.events ? to_events(*options_.events, state_, round.clock, files_)
                      : to_tables(store_, request.catalog,
                                  register_tables(store_, state_, request.catalog, request.tables,
                                                  options_.note),
                                  round.clock),
      tally)
      .to_the_end();
}

void Capture::wait(const std::string& reason, const Holder& hold) {
  State state = store_.read_state().value_or(state_);
  state.stopped = reason;
  store_.write_state(state);
  if (is_cold_) {
    hold(state.hold, {});
  }
}

void Capture::record_failure(const std::string& message) {
  store_.database().roll_back();
  if (std::optional<State> state = store_.read_state(); state && state->stopped != message) {
    state->stopped = message;
    store_.write_state(*state);
  }
}

void Capture::prune_if_due() {
  if (Steady::now() >= next_prune_) {
    store_.database().execute("begin immediate");
    prune(store_, now() - options_.retention_limit);
    store_.database().execute("commit");
    next_prune_ = Steady::now() + options_.prune_interval;
  }
}

}  // namespace arclog::capture
