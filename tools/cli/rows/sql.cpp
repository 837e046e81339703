#include "tools/cli/commands.h"
#include "tools/cli/rows/mining.h"
#include "tools/recovery/sql_script.h"

namespace arclog::cli {
namespace {

using recovery::Dialect;

constexpr Option kDialect{"dialect", 0, "NAME", "db2 (default), postgres or sqlite"};
constexpr Option kSkipConflicts{"skip-conflicts", 0, "",
                                "leave alone the rows that others changed later"};

recovery::SqlOptions read_options(const Arguments& arguments) {
  const std::map<std::string, Dialect> dialects{
      {"db2", Dialect::db2}, {"postgres", Dialect::postgres}, {"sqlite", Dialect::sqlite}};
  const auto dialect = dialects.find(arguments.text(kDialect, "db2"));
  if (dialect == dialects.end()) {
    throw Error(Fault::usage, "--dialect takes db2, postgres or sqlite");
  }
  return sql_names(arguments, dialect->second);
}

void require_complete(const recovery::SqlScript& script, const recovery::Selector& selector,
                      Mining& mining, Context& context) {
  std::vector<std::string> obstacles = script.obstacles();
  for (const auto& [cases, what] :
       {std::pair{&selector.partial,
                  "updates are partial. Give earlier archives that have the rows, or leave out the "
                  "table"},
        {&selector.cut,
         "units began before the log that was read. Give earlier archives, or a later --from"},
        {&selector.hazards, "rows changed without being logged"}}) {
    if (cases->count != 0) {
      obstacles.push_back(fmt::format("{} ({}): {}", what, grouped(cases->count), cases->text()));
    }
  }
  std::ranges::copy(mining.laggards(), std::back_inserter(obstacles));
  if (mining.interrupted()) {
    obstacles.emplace_back("the log is not whole. If that lies before the range, give --read-from");
  }
  for (const std::string& obstacle : obstacles) {
    complain(context, obstacle);
  }
  if (!obstacles.empty()) {
    throw Error(Fault::damaged, "no script was written, since it would be incomplete");
  }
}

int write_script(bool undoes, const Arguments& arguments, Context& context) {
  const recovery::SqlOptions options = read_options(arguments);
  Mining mining(arguments, context);
  recovery::SqlScript script(options, undoes, mining.clock(), context.files);
  const recovery::Selector& selector = mining.run(script, undoes);
  const u64 later = script.find_later_changes(
      [&](const std::string& change) { complain(context, "changed later: " + change); });
  std::vector<std::string> notes = mining.ends();
  report_notes(notes, arguments, context);
  require_complete(script, selector, mining, context);
  if (later != 0 && !arguments.has(kSkipConflicts)) {
    throw Error(Fault::conflict,
                fmt::format("no script was written: others made {} to these rows. Select those "
                            "too, or leave the rows alone with --skip-conflicts",
                            counted(later, "later change")));
  }
  notes.insert(notes.begin(),
               fmt::format("{} {}{}, by arclog", undoes ? "Undoes" : "Redoes",
                           later != 0 ? "at most " : "", counted(selector.changes, "change")));
  std::ranges::copy(mining.edges(), std::back_inserter(notes));
  if (later != 0) {
    notes.emplace_back("rows that others changed later are left alone");
  }
  const u64 skipped = script.write(mining.out(), notes);
  if (skipped != 0) {
    complain(context, fmt::format("left out {} whose rows others changed later",
                                  counted(skipped, "change")));
  }
  if (selector.changes == 0) {
    complain(context, "no committed change meets the filters");
  }
  return std::max(mining.finish(), selector.changes == skipped ? 1 : 0);
}

}  // namespace

Command sql_redo_command() {
  return {
      "sql redo",
      "LOGS... --catalog FILE",
      "Write SQL that makes committed changes again",
      R"(Each unit becomes a transaction. A statement names its row's key and all its expected values, and fails
its transaction unless it hits exactly one row. No script is written if it would be incomplete.

Examples:
  arclog sql redo /archive --catalog catalog.csv --from 2026-11-17T14:00Z --dialect postgres -o redo.sql
)",
      mining_options({kDialect, kSchema, kKeepCase}),
      [](const Arguments& arguments, Context& context) {
        return write_script(false, arguments, context);
      }};
}

Command sql_undo_command() {
  return {
      "sql undo",
      "LOGS... --catalog FILE",
      "Write SQL that takes committed changes back, the last first",
      R"(It reads to the end of LOGS, and lists later changes by others to the same rows. If there are any, it
writes no script and exits with 5, unless --skip-conflicts is given. The statements are guarded as
those of 'sql redo' are. No script is written if it would be incomplete.

Examples:
  arclog sql undo /archive --catalog catalog.csv --plan PURGE --from 2026-11-17T02:00Z -o undo.sql
  arclog sql undo --vault /vault --catalog catalog.csv --urid 03C17A249BA4 --dialect sqlite
)",
      mining_options({kDialect, kSchema, kKeepCase, kSkipConflicts}),
      [](const Arguments& arguments, Context& context) {
        return write_script(true, arguments, context);
      }};
}

}  // namespace arclog::cli
