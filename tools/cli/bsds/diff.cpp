#include <nlohmann/json.hpp>

#include "bsds/difference.h"
#include "tools/cli/bsds/inputs.h"
#include "tools/cli/commands.h"

namespace arclog::cli {
namespace {

int diff(const Arguments& arguments, Context& context) {
  constexpr std::array kKinds{"added", "removed", "changed"};
  arguments.expect_operands(2);
  const std::span<const std::string> paths = arguments.operands;
  const bsds::Inventory before = read_maps(paths.first(1), arguments, context);
  const std::vector<bsds::Difference> differences =
      bsds::compare(before, read_maps(paths.last(1), arguments, context));
  auto json = nlohmann::ordered_json::array();
  std::string text;
  for (const auto& [member, kind, subject, was, is] : differences) {
    const char* const change = kKinds.at(static_cast<size_t>(kind));
    if (arguments.has(kJson)) {
      json.push_back({{"member", member},
                      {"change", change},
                      {"subject", subject},
                      {"before", was},
                      {"after", is}});
      continue;
    }
    text += printable(fmt::format("{}: {} {}", member, change, subject)) + "\n";
    text += was.empty() ? "" : fmt::format("  - {}\n", printable(was));
    text += is.empty() ? "" : fmt::format("  + {}\n", printable(is));
  }
  if (arguments.has(kJson)) {
    print_json(context, json);
  } else {
    print(context, text);
  }
  return differences.empty() ? 0 : 1;
}

}  // namespace

Command bsds_diff_command() {
  return {"bsds diff",
          "BSDS BSDS",
          "Show what differs between two log maps",
          R"(Each is a DSNJU004 listing or an inventory. The exit code is 1 if they differ.

Example:
  arclog bsds diff DB2P.inventory.json after-the-job.txt
)",
          {kJson, kMember, kEncoding, kLrecl},
          diff};
}

}  // namespace arclog::cli
