#include "tools/cli/commands.h"
#include "tools/cli/rows/change_views.h"
#include "tools/cli/rows/mining.h"

namespace arclog::cli {
namespace {

constexpr Option kCsv{"csv", 0, "", "print CSV, with a line for each changed column"};
constexpr Option kHtml{"html", 0, "", "print one page, of up to 50,000 changes"};

int show(Mining& mining, ChangeView& view) {
  mining.run(view, false);
  view.finish();
  return mining.finish();
}

int changes(const Arguments& arguments, Context& context) {
  Mining mining(arguments, context);
  return show(mining, *(arguments.has(kJson) ? rows_as_json : changes_as_text)(mining.out(),
                                                                               mining.clock()));
}

int audit(const Arguments& arguments, Context& context) {
  if (std::ranges::count_if(std::array{kJson, kCsv, kHtml},
                            [&](const Option& it) { return arguments.has(it); }) > 1) {
    throw Error(Fault::usage, "choose one of --json, --csv and --html");
  }
  Mining mining(arguments, context);
  const auto view = arguments.has(kJson)   ? audit_as_json
                    : arguments.has(kCsv)  ? audit_as_csv
                    : arguments.has(kHtml) ? audit_as_html
                                           : audit_as_text;
  return show(mining, *view(mining.out(), mining.clock()));
}

int layout(const Arguments& arguments, Context& context) {
  arguments.expect_operands(0);
  print(context, rows::BodyLayout::built_in());
  return 0;
}

}  // namespace

Command changes_command() {
  return {
      "changes",
      "LOGS... --catalog FILE",
      "Print committed row changes in commit order",
      R"(Aborted and undone work never appears. --from and --to choose units by their commits. Each row is proved
against the catalog and its own history first; one that fails, or lacks its dictionary, stops it with
exit code 3. A filter may be repeated, or list values between commas. In a NAME, * and ? are wild.

Examples:
  arclog changes /archive --catalog catalog.csv --dictionaries dicts --json
  arclog changes --vault /vault --catalog catalog.csv --table SALES.ORDERS --op delete --plan PURGE
)",
      mining_options({kJson, kSkipUndecodable}),
      changes};
}

Command audit_command() {
  return {
      "audit",
      "LOGS... --catalog FILE",
      "Report who changed what and when",
      R"(It gives each committed change with its changed columns. If the catalog file defines Db2's own catalog
tables, such as SYSIBM.SYSTABLES, it also lists the objects that were created, altered and dropped.

Examples:
  arclog audit /archive --catalog catalog.csv --authid SYSADM --from 2026-11-17T00:00Z --html -o audit.html
  arclog audit /archive --catalog catalog.csv --table 'HR.*' --csv
)",
      mining_options({kJson, kCsv, kHtml, kSkipUndecodable}),
      audit};
}

Command layout_command() {
  return {"layout",
          "",
          "Print the built-in profile of Db2 record bodies, to correct for --layout",
          "Examples:\n  arclog layout > site-layout.toml\n",
          {},
          layout};
}

}  // namespace arclog::cli
