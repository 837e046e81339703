#include "tools/capture/apply.h"

#include <fmt/ranges.h>

#include <queue>

#include "codec/base/error.h"
#include "tools/capture/consumers.h"
#include "tools/capture/target_table.h"

namespace arclog::capture {
namespace {

constexpr u64 kChangesInTransaction = 20'000;
constexpr std::string_view kRefresh =
    "needs a full refresh. Load its tables from a copy of the source, and give the copy's point to "
    "--refreshed";

Value text(const std::string& value) { return {sqlite::Statement::Kind::text, value}; }

}  // namespace

/// The CD tables' rows after a point, merged.
class Apply::Tables {
 public:
  Tables(Apply& apply, const std::vector<Registration>& registered, Seq after)
      : after_(stored(after)) {
    std::set<std::string> names;
    const bool is_sqlite = apply.target_.dialect() == recovery::Dialect::sqlite;
    for (const Registration& it : registered) {
      // SQLite has no schemas, and the names of CD tables are distinct without them.
      const std::string name =
          is_sqlite ? capture::quoted(it.cd_table.substr(3)) : apply.names_.name_of(it.table);
      if (!names.insert(name).second) {
        throw Error(Fault::usage, fmt::format("two source tables would both go to {}", name));
      }
      Cursor& cursor = cursors_.emplace_back(
          Cursor{{it, name, apply.names_, apply.target_},
                 apply.store_.database().prepare(
                     fmt::format("select {} from {} where IBMSNAP_COMMITSEQ > ? order by 1, 2",
                                 it.cd_columns(), capture::quoted(it.cd_table)))});
      if (apply.options_.creates && apply.created_.insert(name).second) {
        if (const std::string schema = apply.options_.names.schema.value_or(it.table.schema);
            !is_sqlite && !schema.empty()) {
          apply.target_.execute("create schema if not exists " + apply.names_.identifier(schema));
        }
        cursor.table.create();
      }
      cursor.row.with(after_);
      step(cursor);
    }
  }

  [[nodiscard]] bool empty() const { return queue_.empty(); }
  [[nodiscard]] Seq commit() const { return std::get<0>(queue_.top()); }

  void apply_next() {
    const auto [commit, intent, cursor] = queue_.top();
    queue_.pop();
    cursor->table.apply(cursor->row, commit, intent);
    step(*cursor);
  }

 private:
  struct Cursor {
    TargetTable table;
    sqlite::Statement row;
  };
  using Head = std::tuple<Seq, Seq, Cursor*>;

  void step(Cursor& cursor) {
    if (cursor.row.step()) {
      queue_.emplace(seq_at(cursor.row, kCommitSeq), seq_at(cursor.row, kIntentSeq), &cursor);
    }
  }

  std::array<u8, 16> after_;
  std::deque<Cursor> cursors_;
  std::priority_queue<Head, std::vector<Head>, std::greater<>> queue_;
};

Apply::Apply(Store& store, Target& target, ApplyOptions options)
    : store_(store),
      target_(target),
      options_(std::move(options)),
      names_(options_.names),
      progress_table_(names_.name_of({.name = "arclog_progress"})) {
  const State state = read_state();
  if (const std::string schema = options_.names.schema.value_or("");
      options_.creates && !schema.empty()) {
    target_.execute("create schema if not exists " + names_.identifier(schema));
  }
  if (target_.dialect() != recovery::Dialect::postgres ||
      target_.query("select to_regclass($1)", progress_table_).empty()) {
    target_.execute(fmt::format(
        "create table if not exists {} (consumer text primary key, progress text not null)",
        progress_table_));
  }
  if (read_progress().empty()) {
    progress_ = fmt::format("{} {}", state.id, to_string(state.first));
    target_.send(target_.prepare(fmt::format("insert into {} values ($1, $2)", progress_table_)),
                 std::array{text(options_.consumer), text(progress_)}, {});
  }
  move_progress_ = target_.prepare(fmt::format(
      "update {} set progress = $1 where consumer = $2 and progress = $3", progress_table_));
}

State Apply::read_state() {
  const std::optional<State> state = store_.read_state();
  if (!state || state->format != "tables" || state->first == Seq{}) {
    throw Error(Fault::absent, store_.database().label() + ": it has no CD tables");
  }
  return *state;
}

std::string Apply::read_progress() {
  return progress_ = target_.query(
             fmt::format("select progress from {} where consumer = $1", progress_table_),
             options_.consumer);
}

void Apply::write_progress(const std::string& id, Seq seq) {
  const std::string was = std::exchange(progress_, fmt::format("{} {}", id, to_string(seq)));
  target_.send(move_progress_, std::array{text(progress_), text(options_.consumer), text(was)}, {});
  target_.execute("commit");
}

void Apply::publish(Seq seq) {
  if (std::exchange(published_, seq) == seq) {
    return;
  }
  store_.database().run(
      "replace into IBMSNAP_PRUNE_SET values (?1, ?2, ?3, coalesce((select SYNCHTIME from "
      "IBMSNAP_REGISTER where SYNCHPOINT = ?4), (select IBMSNAP_LOGMARKER from IBMSNAP_UOW where "
      "IBMSNAP_COMMITSEQ <= ?4 order by IBMSNAP_COMMITSEQ desc limit 1), (select SYNCHTIME from "
      "IBMSNAP_PRUNE_SET where TARGET_SERVER = ?1 and APPLY_QUAL = ?2 and SET_NAME = ?3)), ?4)",
      target_.label(), options_.consumer, options_.names.schema.value_or("ALL"), stored(seq));
}

void Apply::require_history(const std::vector<Registration>& registered, Seq after) const {
  if (const std::vector<std::string> stale = stale_tables(registered, after); !stale.empty()) {
    throw Error(
        Fault::conflict,
        fmt::format(
            "changes to {} after {} were pruned or not captured, so the consumer {} {}. That must "
            "be {} or later",
            fmt::join(stale, ", "), to_string(after), options_.consumer, kRefresh,
            to_string(
                std::ranges::max(registered, {}, &Registration::old_synchpoint).old_synchpoint)));
  }
}

void Apply::refreshed(const std::optional<Seq>& point) {
  const State state = read_state();
  const Seq seq = std::min(point.value_or(state.synchpoint), state.synchpoint);
  if (point && (point->point > state.synchpoint.point || *point < state.all_from)) {
    throw Error(Fault::conflict, fmt::format("the captured history reaches only from {} to {}",
                                             to_string(std::max(state.first, state.all_from).point),
                                             to_string(state.synchpoint.point)));
  }
  require_history(store_.registrations(), seq);
  target_.execute("begin");
  write_progress(state.id, seq);
}

u64 Apply::run() {
  const size_t space = read_progress().find(' ');
  const std::string id = progress_.substr(0, space);
  Seq done = parse_seq(progress_.substr(space + 1)).value_or(Seq{});
  if (id == read_state().id) {
    publish(done);
  }
  sqlite::Database& database = store_.database();
  database.execute("begin");
  const State state = read_state();
  const Seq captured = state.synchpoint;
  if (id != state.id) {
    throw Error(
        Fault::conflict,
        fmt::format("the consumer {} has its changes from another capture, or from before a cold "
                    "start, and {}",
                    options_.consumer, kRefresh));
  }
  const std::vector<Registration> registered = store_.registrations();
  require_history(registered, done);
  u64 count = 0;
  try {
    for (Tables tables(*this, registered, done); done < captured;) {
      target_.execute(target_.dialect() == recovery::Dialect::sqlite ? "begin immediate" : "begin");
      Seq reached = done;
      for (const u64 enough = count + kChangesInTransaction;
           !tables.empty() && (count < enough || tables.commit() == reached); ++count) {
        reached = tables.commit();
        tables.apply_next();
      }
      write_progress(id, reached = tables.empty() ? captured : reached);
      done = reached;
    }
  } catch (const Error&) {
    database.execute("commit");
    publish(done);
    throw;
  }
  database.execute("commit");
  publish(done);
  return count;
}

}  // namespace arclog::capture
