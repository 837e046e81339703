#include "tools/capture/consumers.h"

#include <nlohmann/json.hpp>

#include "bsds/text.h"
#include "bsds/values.h"
#include "tools/capture/apply.h"
#include "tools/cli/capture/options.h"
#include "tools/cli/commands.h"
#include "tools/cli/rows/mining.h"
#include "tools/cli/table.h"

namespace arclog::cli {
namespace {

constexpr Option kConsumer{"consumer", 0, "NAME", "the name that its progress is kept under"};
constexpr Option kSqlite{"sqlite", 0, "FILE", "apply to this SQLite database"};
constexpr Option kPostgres{"postgres", 0, "CONNINFO",
                           "or to this PostgreSQL one: a connection string or URI"};
constexpr Option kCreate{"create", 0, "", "create the target tables that are missing"};
constexpr Option kRefreshed{"refreshed", 0, "POINT",
                            "the target was loaded as of this RBA, LRSN or COMMITSEQ, or 'end'"};

std::optional<capture::Seq> refresh_point(std::string word) {
  constexpr size_t kStoredDigits = 32;
  constexpr size_t kPadding = 12;
  word = bsds::upper_case(word);
  if (word.size() == kStoredDigits && word.find_first_not_of('0') >= kPadding) {
    word.erase(0, kPadding);
  }
  if (const std::optional<Lrsn> lrsn = word.starts_with("LRSN:")
                                           ? bsds::parse_lrsn(word.substr(5), bsds::Edge::end)
                                           : std::nullopt) {
    return capture::Seq{lrsn->high, lrsn->low};
  }
  const std::optional<Rba> point = bsds::parse_rba(word);
  if (!point && word != "END") {
    throw Error(Fault::usage,
                "--refreshed takes a hexadecimal RBA or IBMSNAP_COMMITSEQ, lrsn:HEX, or 'end'");
  }
  return point;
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
  const std::optional<capture::Seq> point = refresh_point(arguments.text(kRefreshed, "end"));
  capture::Store store(context.files, arguments.required(kDb), false);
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
  const auto [point, time] = store.synchpoint();
  const auto or_null = [](const std::string& text) {
    return text.empty() ? nlohmann::ordered_json() : nlohmann::ordered_json(text);
  };
  nlohmann::ordered_json json{{"synchpoint", to_string(point)},
                              {"synchtime", or_null(time)},
                              {"stopped", or_null(state.stopped)},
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
  text += is_sound ? "" : "The last run failed: " + printable(state.stopped) + "\n";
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

}  // namespace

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
  return {"capture status",
          "--db FILE",
          "Show how far capture has come, and each consumer's lag",
          R"(It exits with 1 if the last run stopped at a fault, or a consumer needs a full refresh.

Examples:
  arclog capture status --db capture.db --json
)",
          {kDb, kJson},
          status};
}

}  // namespace arclog::cli
