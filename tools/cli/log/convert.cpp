#include <nlohmann/json.hpp>

#include "tools/cli/commands.h"
#include "tools/cli/log/reading.h"

namespace arclog::cli {
namespace {

using Json = nlohmann::ordered_json;

/// The first record of each log from a point on.
Json locate(const std::variant<Rba, Lrsn>& point, Reading& reading) {
  reader::Selection selection;
  std::holds_alternative<Rba>(point)
      ? static_cast<void>(selection.from = std::get<Rba>(point))
      : static_cast<void>(selection.from_clock = std::get<Lrsn>(point));
  Json found = Json::array();
  for (const reader::Unusable& file : reading.logs().unusable()) {
    reading.report({reader::Status::damaged, std::nullopt, 0,
                    fmt::format("{}: {}", file.path.string(), file.error.what())});
  }
  for (const reader::Log& log : reading.logs().all()) {
    const Range<Rba> range = reader::range_in(log, selection);
    reader::LogCursor cursor(log, range, false);
    const reader::Status status = cursor.next();
    const bool at_start = range.first < log.rbas().first;
    const bool outside = at_start || range.first > log.rbas().last;
    if (status > reader::Status::end && !outside) {
      reading.report(cursor.problem());
    } else if (status >= reader::Status::end) {
      if (!selection.from || reading.logs().all().size() == 1) {
        reading.report({reader::Status::gap, std::nullopt, 0,
                        fmt::format("{}: that lies {} its archives, RBA {}", log.plan().label,
                                    at_start ? "before" : "after", to_string(log.rbas()))});
      }
    } else {
      const LogRecord& record = cursor.record();
      const bool has_lrsn = record.lrsn && is_db2z(record.format);
      found.push_back({{"log", log.plan().label},
                       {"member", record.member},
                       {"rba", to_string(record.position)},
                       {"lrsn", has_lrsn ? Json(to_string(record.lrsn.value_or(Lrsn{}))) : Json()},
                       {"time", record.lrsn ? Json(reading.clock().text(reading.clock().time_of(
                                                  *record.lrsn, record.format)))
                                            : Json()}});
    }
  }
  return found;
}

int convert(const Arguments& given, Context& context) {
  if (given.operands.empty()) {
    throw Error(Fault::usage, "give an LRSN or a time");
  }
  Arguments arguments = given;
  arguments.operands.erase(arguments.operands.begin());
  Reading reading(arguments, context);
  const bool has_logs = !arguments.operands.empty() || arguments.has(kVault);
  const std::string& word = given.operands[0];
  std::variant<Rba, Lrsn> point = has_logs ? reading.point_in_log(word, bsds::Edge::start)
                                           : reading.point(word, bsds::Edge::start);
  Json results = Json::array();
  if (has_logs) {
    results = locate(point, reading);
  } else {
    // With no log, an RBA has no time, so the digits are an LRSN.
    const Lrsn lrsn = std::get<Lrsn>(std::holds_alternative<Lrsn>(point)
                                         ? point
                                         : reading.point("lrsn:" + word, bsds::Edge::start));
    results.push_back(
        {{"lrsn", to_string(lrsn)},
         {"basic_lrsn",
          lrsn.high >> 8 == 0 ? Json(bsds::format_lrsn(lrsn, bsds::kNarrowDigits)) : Json()},
         {"time", reading.clock().text(reading.clock().time_of(lrsn))}});
  }
  if (arguments.has(kJson)) {
    print_json(context, has_logs ? results : results[0]);
  } else {
    for (const Json& result : results) {
      for (const auto& [key, value] : result.items()) {
        print(context, value.is_string()
                           ? fmt::format("{:12}{}\n", key, printable(value.get<std::string>()))
                           : "");
      }
    }
  }
  if (results.empty() && reading.finish() == 0) {
    throw Error(Fault::absent, "none of the logs holds that RBA");
  }
  return reading.finish();
}

}  // namespace

Command convert_command() {
  return {
      "convert",
      "VALUE [LOGS...]",
      "Turn an LRSN into a time and back, or find a time or an RBA in a log",
      R"(Alone, VALUE is a time, or an LRSN of 12 or 20 hexadecimal digits. With LOGS it is a time, lrsn:HEX or
an RBA, and the answer is each member's first record from there on. The exit code is 1 if the point lies
outside the archives or in a gap.

Examples:
  arclog convert 00DAC4A5778955AF0200 --zone Asia/Singapore
  arclog convert 2026-11-17T15:45:00+01:00 --leap-seconds 27 --delta 000053402130
  arclog convert 2026-11-17T14:47:52Z /archive
)",
      reading_options({kJson}),
      convert};
}

}  // namespace arclog::cli
