#include <nlohmann/json.hpp>

#include "codec/framing/type_names.h"
#include "tools/cli/commands.h"
#include "tools/cli/log/reading.h"

namespace arclog::cli {
namespace {

using Json = nlohmann::ordered_json;
using reader::Status;

constexpr size_t kMostListed = 20;

/// A rule of the log, and how often it held.
struct Proof {
  void add(bool held) {
    ++tried;
    kept += held ? 1 : 0;
  }
  u64 tried = 0;
  u64 kept = 0;
};

struct Examination {
  void add(const LogRecord& record, bool whole) {
    ++records;
    record_bytes += record.bytes.size();
    ++types[{record.type, record.subtype}];
    if (!is_db2z(record.format)) {
      return;
    }
    proofs["LRSNs that do not fall"].add(record.lrsn &&
                                         record.lrsn >= std::exchange(clock, record.lrsn));
    if (record.role == Role::begin) {
      proofs["Begin-UR records whose URID is their RBA"].add(record.unit == record.position);
      proofs["Begin-UR records with names where expected"].add(bodies.identity(record).has_value());
    } else if (const auto last = latest.find(record.unit); last != latest.end()) {
      proofs["records that link to their unit's last"].add(record.previous == last->second);
    }
    if (rows::is_data_change(record) && whole) {
      const std::optional<rows::Entry> entry = bodies.entry(record);
      proofs["data changes whose entry is found"].add(entry.has_value());
      ++page_headers[entry ? record.body().size() - entry->bytes.size() : 0];
    }
    if (record.ends_unit) {
      latest.erase(record.unit);
    } else if (record.unit != Rba{}) {
      latest[record.unit] = record.position;
    }
  }

  rows::Bodies bodies;
  u64 records = 0;
  u64 record_bytes = 0;
  u64 unparsed = 0;
  std::optional<Lrsn> clock;
  std::map<Rba, Rba> latest;
  std::map<std::pair<u16, u16>, u64> types;
  std::map<size_t, u64> page_headers;
  std::map<std::string, Proof> proofs;
};

Json examine(const reader::Log& log, const rows::BodyLayout& profile) {
  Examination found{rows::Bodies(profile)};
  Json problems = Json::array();
  reader::LogCursor cursor(log, log.expected(), false);
  Findings layout;
  unsigned doubt = ~0U;
  for (Status status = cursor.next(); status != Status::end; status = cursor.next()) {
    if (status < Status::end) {
      found.add(cursor.record(), status == Status::record);
      if (cursor.framing().doubt() < doubt) {
        doubt = cursor.framing().doubt();
        layout = cursor.framing().explain();
      }
      continue;
    }
    const Range<Rba> range = cursor.problem().rbas.value_or(Range<Rba>{});
    found.unparsed += range.last.low - range.first.low + 1;
    if (problems.size() < kMostListed) {
      problems.push_back(fmt::format("{} at {}", status == Status::damaged ? "damage" : "no parse",
                                     to_string(range)));
    }
  }
  const u64 size = std::max<u64>(log.expected().last.low - log.rbas().first.low + 1, 1);
  Json json{{"format", to_string(log.format())},
            {"member", log.plan().member},
            {"start_rba", to_string(log.rbas().first)},
            {"size", size},
            {"parsed_percent",
             std::floor(10000 * static_cast<double>(size - std::min(size, found.unparsed)) /
                        static_cast<double>(size)) /
                 100},
            {"records", found.records},
            {"record_bytes", found.record_bytes},
            {"layout", Json::object()}};
  if (states_positions(log.format())) {
    json.erase("size");
    json.erase("parsed_percent");
  }
  for (const auto& [name, value] : layout) {
    json["layout"][name] = value;
  }
  if (!found.page_headers.empty()) {
    json["layout"]["page header size"] =
        std::to_string(std::ranges::max_element(found.page_headers, {}, [](const auto& it) {
                         return it.second;
                       })->first);
  }
  for (const auto& [name, proof] : found.proofs) {
    json["checks"][name] = fmt::format("{} of {}", proof.kept, proof.tried);
  }
  for (const auto& [type, count] : found.types) {
    json["types"][fmt::format("{:04X} {:04X}", type.first, type.second)] = count;
  }
  json["problems"] = problems;
  return json;
}

std::string render(const Json& json) {
  std::string text;
  const auto plain = [](const Json& value) {
    return value.is_string() ? value.get<std::string>() : value.dump();
  };
  for (const auto& [key, value] : json.items()) {
    text += !value.is_structured() ? fmt::format("{:16}{}\n", key, plain(value))
            : value.empty()        ? ""
                                   : key + "\n";
    for (const auto& [name, item] : value.items()) {
      text += value.is_object()  ? fmt::format("  {}: {}\n", name, plain(item))
              : value.is_array() ? fmt::format("  {}\n", plain(item))
                                 : "";
    }
  }
  return text;
}

int doctor(const Arguments& arguments, Context& context) {
  arguments.expect_operands(1);
  Reading reading(arguments, context);
  if (reading.logs().all().size() != 1 || reading.logs().all().front().plan().volumes.size() != 1) {
    throw Error(Fault::usage, "name one archive");
  }
  const Json json = examine(reading.logs().all().front(), read_layout(arguments, context));
  print(context, arguments.has(kJson) ? json_text(json) : render(json));
  return json["problems"].empty() ? 0 : static_cast<int>(Fault::damaged);
}

}  // namespace

Command doctor_command() {
  return {
      "doctor",
      "FILE",
      "Say what arclog worked out about a log's layout, for a bug report",
      R"(It reads the whole archive and prints the layout, how much parsed, how often the log's rules held, and
the number of records of each type. It prints no row data and no names, so the output can leave the site.

Examples:
  arclog doctor DB2P.ARCHLOG1.A0004711
)",
      {kJson, kLayout, kVault, kSource, kThreads},
      doctor};
}

}  // namespace arclog::cli
