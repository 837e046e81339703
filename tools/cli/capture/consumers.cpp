#include "tools/capture/consumers.h"

#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "bsds/text.h"
#include "tools/capture/apply.h"
#include "tools/cli/capture/options.h"
#include "tools/cli/commands.h"
#include "tools/cli/rows/mining.h"
#include "tools/cli/table.h"
#include "tools/vault/points.h"

namespace arclog::cli {
namespace {

constexpr Option kConsumer{"consumer", 0, "NAME", "the name that its progress is kept under"};
constexpr Option kSqlite{"sqlite", 0, "FILE", "apply to this SQLite database"};
constexpr Option kPostgres{"postgres", 0, "CONNINFO",
                           "or to this PostgreSQL one: a connection string or URI"};
constexpr Option kCreate{"create", 0, "", "create the target tables that are missing"};
constexpr Option kRefreshed{"refreshed", 0, "POINT",
                            "the target was loaded as of this RBA, LRSN or COMMITSEQ, or 'end'"};

std::optional<capture::Seq> refresh_point(const std::string& text, bool is_group) {
  const std::string word = upper_case(text);
  if (const std::optional<capture::Seq> seq = capture::parse_seq(word); seq || word == "END") {
    return seq;
  }
  const bsds::LogPoint point = vault::parse_point(text, bsds::Edge::end);
  if (is_group ? !std::holds_alternative<Lrsn>(point) : !std::holds_alternative<Rba>(point)) {
    throw Error(Fault::usage,
                fmt::format("for this log, --refreshed takes {}, an IBMSNAP_COMMITSEQ or 'end'",
                            is_group ? "lrsn:HEX" : "an RBA"));
  }
  return capture::Seq{
      is_group ? capture::Seq::of(std::get<Lrsn>(point)).point : std::get<Rba>(point),
      capture::Seq::kLastStep};
}

int apply(const Arguments& arguments, Context& context) {
  arguments.expect_operands(0);
  const bool is_postgres = arguments.has(kPostgres);
  if (is_postgres == arguments.has(kSqlite) ||
      (!is_postgres && (arguments.has(kSchema) || arguments.has(kKeepCase)))) {
    throw Error(Fault::usage, "give either --sqlite FILE, or --postgres CONNINFO with its options");
  }
  const capture::ApplyOptions options{
      arguments.required(kConsumer),
      sql_names(arguments, is_postgres ? recovery::Dialect::postgres : recovery::Dialect::sqlite),
      arguments.has(kCreate)};
  capture::Store store(context.files, arguments.required(kDb), false);
  const std::optional<capture::Seq> point = refresh_point(
      arguments.text(kRefreshed, "end"), store.read_state().value_or(capture::State{}).is_group);
  for (const capture::Registration& it : store.registrations()) {
    if (!it.active) {
      complain(context, it.table.label() + " is no longer captured, so its target falls behind");
    }
  }
  if (!is_postgres && options.creates) {
    capture::create_private(context.files, arguments.required(kSqlite));
  }
  const auto target = is_postgres ? capture::open_postgres(arguments.text(kPostgres))
                                  : capture::open_sqlite(arguments.required(kSqlite));
  capture::Apply applier(store, *target, options);
  if (arguments.has(kRefreshed)) {
    applier.refreshed(point);
  }
  in_rounds(arguments, [&] {
    if (const u64 count = applier.run(); count != 0 || !arguments.has(kFollow)) {
      report_notes({"applied " + counted(count, "change")}, arguments, context);
    }
  });
  return 0;
}

int status(const Arguments& arguments, Context& context) {
  arguments.expect_operands(0);
  capture::Store store(context.files, arguments.required(kDb), false);
  store.database().execute("begin");
  const capture::State state = store.read_state().value_or(capture::State{});
  const capture::Seq point = state.synchpoint;
  sqlite::Statement times = store.database().prepare(
      "select SYNCHTIME, CURR_COMMIT_TIME from IBMSNAP_REGISTER, IBMSNAP_RESTART where "
      "GLOBAL_RECORD = 'Y'");
  const bool has_run = times.step();
  const std::string time(has_run ? times.text(0) : "");
  const std::string committed(has_run ? times.text(1) : "");
  std::vector<std::string> inactive;
  for (const capture::Registration& it : store.registrations()) {
    if (!it.active) {
      inactive.push_back(it.table.label());
    }
  }
  nlohmann::ordered_json json{{"synchpoint", to_string(point)},
                              {"synchtime", or_null(time)},
                              {"last_commit", or_null(committed)},
                              {"stopped", or_null(state.stopped)},
                              {"inactive_tables", inactive},
                              {"restart", nlohmann::ordered_json::array()},
                              {"consumers", nlohmann::ordered_json::array()}};
  std::string text =
      fmt::format("Captured to {}{}\n", to_string(point), time.empty() ? "" : ", " + time);
  for (const auto& [member, place] : state.restart.places) {
    json["restart"].push_back({{"member", member}, {"rba", to_string(place.from)}});
    text +=
        fmt::format("A restart reads {}from {}\n",
                    member != 0 ? fmt::format("member {} ", member) : "", to_string(place.from));
  }
  bool is_sound = state.stopped.empty();
  text += has_run ? "Capture last committed at " + committed + "\n" : "";
  text += inactive.empty()
              ? ""
              : printable(fmt::format("No longer captured: {}", fmt::join(inactive, ", "))) + "\n";
  text += is_sound ? "" : "Capture cannot go on: " + printable(state.stopped) + "\n";
  Table table({"CONSUMER", "TARGET", "SYNCHPOINT", "SYNCHTIME", ">CHANGES BEHIND",
               ">SECONDS BEHIND", "NEEDS A FULL REFRESH OF"});
  for (const capture::Consumer& it : capture::read_consumers(store)) {
    const double seconds = std::round(it.seconds_behind * 1000) / 1000;
    table.add({it.name, it.target, to_string(it.synchpoint), it.synchtime,
               grouped(it.changes_behind), fmt::format("{:.3f}", seconds),
               fmt::to_string(fmt::join(it.stale, ", "))});
    json["consumers"].push_back({{"name", it.name},
                                 {"target", it.target},
                                 {"synchpoint", to_string(it.synchpoint)},
                                 {"synchtime", or_null(it.synchtime)},
                                 {"changes_behind", it.changes_behind},
                                 {"seconds_behind", seconds},
                                 {"needs_refresh", it.stale}});
    is_sound = is_sound && it.stale.empty();
  }
  arguments.has(kJson)
      ? print_json(context, json)
      : print(context, text + "\n" + (table.empty() ? "no consumers\n" : table.render()));
  return is_sound ? 0 : 1;
}

int retire(const Arguments& arguments, Context& context) {
  arguments.expect_operands(0);
  capture::Store store(context.files, arguments.required(kDb), false);
  if (store.database().run("delete from IBMSNAP_PRUNE_SET where APPLY_QUAL = ?",
                           arguments.required(kConsumer)) == 0) {
    throw Error(Fault::absent, fmt::format("there is no consumer '{}'", arguments.text(kConsumer)));
  }
  return 0;
}

}  // namespace

Command capture_retire_command() {
  return {"capture retire",
          "--db FILE --consumer NAME",
          "Stop pruning from waiting for a consumer",
          "Examples:\n  arclog capture retire --db capture.db --consumer reports\n",
          {kDb, kConsumer},
          retire};
}

Command capture_apply_command() {
  return {
      "capture apply",
      "--db FILE --consumer NAME",
      "Move captured changes into SQLite or PostgreSQL tables, exactly once",
      R"(The target must start as the source was where capture began. The consumer's progress is kept in the
target's table arclog_progress. A change that does not hit exactly one row stops it with exit code 5,
and so does a consumer that needs a full refresh. Give a password in PGPASSWORD or ~/.pgpass.

Examples:
  arclog capture apply --db capture.db --consumer reports --sqlite reports.db --create
  arclog capture apply --db capture.db --consumer dwh --postgres 'dbname=dwh' --follow
)",
      {kDb, kConsumer, kSqlite, kPostgres, kSchema, kKeepCase, kCreate, kRefreshed, kFollow, kSleep,
       kQuiet},
      apply};
}

Command capture_status_command() {
  return {
      "capture status",
      "--db FILE",
      "Show how far capture has come, and each consumer's lag",
      R"(It exits with 1 if capture has stopped at a fault or waits for a member, or a consumer needs a full refresh.

Examples:
  arclog capture status --db capture.db --json
)",
      {kDb, kJson},
      status};
}

}  // namespace arclog::cli
