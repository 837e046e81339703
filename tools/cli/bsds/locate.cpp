#include "bsds/locate.h"

#include "tools/cli/bsds/entries.h"
#include "tools/cli/bsds/inputs.h"
#include "tools/cli/commands.h"

namespace arclog::cli {
namespace {

constexpr Option kAt{"at", 0, "POINT", "one point of the log"};
constexpr Option kFrom{"from", 0, "POINT", "the start of a range (default: the oldest log)"};
constexpr Option kTo{"to", 0, "POINT", "its end (default: the newest log)"};

std::optional<bsds::LogPoint> point(const Arguments& arguments, const Option& option,
                                    bsds::Edge edge) {
  const Option& given = arguments.has(kAt) ? kAt : option;
  return arguments.has(given) ? std::optional(bsds::parse_log_point(arguments.text(given), edge))
                              : std::nullopt;
}

int locate(const Arguments& arguments, Context& context) {
  if (arguments.has(kAt) == (arguments.has(kFrom) || arguments.has(kTo))) {
    throw Error(Fault::usage, "give either --at, or --from and --to");
  }
  const std::optional<bsds::LogPoint> from = point(arguments, kFrom, bsds::Edge::start);
  const std::optional<bsds::LogPoint> to = point(arguments, kTo, bsds::Edge::end);
  if (from && to && from->index() == to->index() && *from > *to) {
    throw Error(Fault::usage, "--from lies after --to");
  }
  const bsds::Inventory inventory = read_maps(arguments.operands, arguments, context);
  const auto is_rba = [](const std::optional<bsds::LogPoint>& end) {
    return end && std::holds_alternative<Rba>(*end);
  };
  if (inventory.size() > 1 && (is_rba(from) || is_rba(to))) {
    throw Error(Fault::usage, "an RBA belongs to one member's log. Choose it with --member");
  }
  std::vector<ShownEntry> entries;
  std::vector<std::string> missing;
  for (const bsds::Bsds& map : inventory) {
    const bsds::Location location = bsds::locate(bsds::LogIndex(map), from, to);
    for (const auto& [entry, copy, active] : location.needs) {
      entries.push_back({map, *entry, copy, active});
    }
    for (const std::string& part : location.missing) {
      complain(context, missing.emplace_back(fmt::format("{}: {}", map.label(), part)));
    }
  }
  if (arguments.has(kJson)) {
    bsds::Json json{{"missing", missing}};
    add_entries(json, entries);
    print_json(context, json);
  } else if (!entries.empty()) {
    print(context, entry_table(entries).render());
  }
  return missing.empty() ? 0 : 1;
}

}  // namespace

Command bsds_locate_command() {
  return {
      "bsds locate",
      "BSDS...",
      "Name the data sets and volumes that a range of the log needs",
      R"(A POINT is a hexadecimal RBA, lrsn: and a hexadecimal LRSN, or a time. A time is UTC unless it
has an offset. Both copies are listed. The exit code is 1 if a part of the range is in neither.

Examples:
  arclog bsds locate db2p.json --at 24CEB40FD123
  arclog bsds locate group.json --from lrsn:00E398A4357161124C00
  arclog bsds locate db2p.json --from 2026-11-17T08:00+01:00 --to 2026-11-17T09:30+01:00
)",
      {kAt, kFrom, kTo, kJson, kMember, kEncoding, kLrecl},
      locate};
}

}  // namespace arclog::cli
