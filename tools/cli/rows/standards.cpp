#include "tools/recovery/standards.h"

#include <nlohmann/json.hpp>

#include "tools/cli/commands.h"
#include "tools/cli/rows/mining.h"
#include "tools/cli/table.h"

namespace arclog::cli {
namespace {

using Json = nlohmann::ordered_json;

constexpr Option kThresholds{"thresholds", 0, "FILE", "the site's limits (TOML)"};
constexpr Option kSince{"since", 0, "POINT", "the image copy that changes are counted from"};

Json to_json(const recovery::StandardsReport& report) {
  Json json{{"ok", report.violations.empty()},
            {"plans", Json::array()},
            {"table_spaces", Json::array()},
            {"violations", Json::array()}};
  for (const auto& [name, use] : report.plans) {
    json["plans"].push_back({{"plan", name},
                             {"units", use.units},
                             {"rollbacks", use.rollbacks},
                             {"rows", use.rows},
                             {"longest_seconds", use.longest.value},
                             {"most_rows", static_cast<u64>(use.largest.value)}});
  }
  for (const auto& [object, use] : report.spaces) {
    json["table_spaces"].push_back({{"dbid", report.has_page_sets ? Json(object >> 16) : Json()},
                                    {"psid", report.has_page_sets ? Json(object & 0xFFFF) : Json()},
                                    {"name", use.name},
                                    {"changes", use.changes}});
  }
  for (const recovery::Violation& it : report.violations) {
    json["violations"].push_back({{"rule", it.rule},
                                  {"subject", it.subject},
                                  {"value", it.value},
                                  {"limit", it.limit},
                                  {"urid", it.unit ? Json(to_string(it.unit->unit)) : Json()},
                                  {"member", it.unit ? Json(it.unit->member) : Json()}});
  }
  return json;
}

std::string render(const recovery::StandardsReport& report) {
  std::vector<std::pair<std::string, recovery::PlanUse>> plans(report.plans.begin(),
                                                               report.plans.end());
  std::ranges::stable_sort(plans, std::greater(), [](const auto& it) {
    return std::pair(it.second.rollbacks, it.second.largest.value);
  });
  Table by_plan({"Plan", ">Units", ">Rollbacks", ">%", ">Rows", ">Most in a unit", ">Longest, s"});
  for (const auto& [name, use] : plans) {
    by_plan.add({name, grouped(use.units), grouped(use.rollbacks),
                 fmt::format("{:.1f}", use.rollback_percent()), grouped(use.rows),
                 grouped(static_cast<u64>(use.largest.value)),
                 fmt::format("{:.3f}", use.longest.value)});
  }
  Table by_space(
      {"DBID.PSID", report.has_page_sets ? "Table space" : "Table", ">Changes", "Since"});
  for (const auto& [object, use] : report.spaces) {
    by_space.add(
        {report.has_page_sets ? fmt::format("{:04X}.{:04X}", object >> 16, object & 0xFFFF) : "",
         use.name, grouped(use.changes),
         use.copy ? std::visit([](auto it) { return to_string(it); }, *use.copy) : ""});
  }
  std::string text = by_plan.render() + "\n" + by_space.render() + "\n";
  for (const recovery::Violation& it : report.violations) {
    text += fmt::format("{}: {} is {:.10g}, over the limit of {:.10g}{}\n", printable(it.subject),
                        it.rule, it.value, it.limit,
                        it.unit ? ", in unit " + to_string(it.unit->unit) : "");
  }
  return text + counted(report.violations.size(), "violation") + "\n";
}

/// Changes since a copy are undercounted if what is read starts after it.
void report_short_log(const recovery::Thresholds& thresholds, const reader::Selection& range,
                      Reading& reading) {
  std::set<recovery::CopyPoint> copies;
  std::ranges::transform(thresholds.copies, std::inserter(copies, copies.end()),
                         [](const auto& it) { return it.second; });
  if (thresholds.copy) {
    copies.insert(*thresholds.copy);
  }
  for (const reader::Log& log : reading.logs().all()) {
    const Rba start = std::max(reader::range_in(log, range).first, log.rbas().first);
    const auto early = std::ranges::find_if(copies, [&](const recovery::CopyPoint& copy) {
      reader::Selection since;
      std::holds_alternative<Rba>(copy) ? void(since.from = std::get<Rba>(copy))
                                        : void(since.from_clock = std::get<Lrsn>(copy));
      return reader::range_in(log, since).first < start;
    });
    if (early != copies.end()) {
      reading.report({reader::Status::gap, std::nullopt, 0,
                      fmt::format("{} is read only from after the image copy at {}, so the changes "
                                  "since then are undercounted",
                                  log.plan().label,
                                  std::visit([](auto it) { return to_string(it); }, *early))});
    }
  }
}

int standards(const Arguments& arguments, Context& context) {
  Reading reading(arguments, context);
  const auto point_of = [&](const std::string& text) {
    return reading.point_in_log(text, bsds::Edge::start);
  };
  const std::string toml = read_toml(kThresholds, arguments, context);
  recovery::Thresholds thresholds = concerning(
      arguments.text(kThresholds), [&] { return recovery::Thresholds::parse(toml, point_of); });
  if (arguments.has(kSince)) {
    thresholds.copy = point_of(arguments.text(kSince));
  }
  if (reading.logs().all().back().format() == LogFormat::postgresql_wal) {
    throw Error(Fault::usage, "WAL does not name plans and table spaces");
  }
  const recovery::ChangeFilter chosen = read_filter(arguments, reading);
  recovery::UnitFilter filter{chosen.who, chosen.units, chosen.operations};
  if (!chosen.tables.empty()) {
    const rows::Catalog catalog = read_catalog(arguments, reading, context);
    const std::vector<bool> wanted = chosen.tables_in(catalog);
    for (const rows::Table& table : catalog.tables()) {
      if (wanted[table.index]) {
        filter.objects.insert(table.object());
      }
    }
  }
  report_short_log(thresholds, chosen.range, reading);
  reader::Reader log(reading.logs(), chosen.range);
  const recovery::StandardsReport report =
      recovery::check_standards(log, rows::Bodies(read_layout(arguments, context)), thresholds,
                                filter, [&](const reader::Problem& it) { reading.report(it); });
  print(context, arguments.has(kJson) ? json_text(to_json(report)) : render(report));
  return std::max(reading.finish(), report.violations.empty() ? 0 : 1);
}

}  // namespace

Command standards_command() {
  return {
      "standards",
      "LOGS... [--thresholds FILE]",
      "Check commit frequency, unit sizes, rollbacks and changes since an image copy",
      R"(It needs no catalog, but for --table. The exit code is 1 on a violation. Each threshold is optional:

  seconds_between_commits = 300
  rows_per_unit = 10000
  rollback_percent = 5
  least_units = 20              # a plan with fewer has no rollback rate
  changes_since_copy = 1000000
  [plans.MONTHEND]              # its own limits
  rows_per_unit = 500000
  [copies]                      # the last image copies, by DBID and PSID in hexadecimal
  all = "2026-11-15T02:00Z"
  "010B.000F" = "lrsn:00E398A436661B53F9FF"

Examples:
  arclog standards /archive --thresholds standards.toml --from 2026-11-17T00:00Z
)",
      reading_options({kThresholds, kSince, kFrom, kTo, kUrid, kPlan, kAuthid, kCorrelation,
                       kConnection, kOperation, kTable, kTables, kLayout, kJson}),
      standards};
}

}  // namespace arclog::cli
