#include <nlohmann/json.hpp>

#include "tools/cli/commands.h"
#include "tools/cli/table.h"
#include "tools/cli/vault/options.h"
#include "tools/remote/targets.h"
#include "tools/vault/holds.h"
#include "tools/vault/points.h"

namespace arclog::cli {
namespace {

constexpr Option kHoldFrom{"from", 0, "POINT",
                           "hold the log from this point on (default: all of it)"};
constexpr Option kReason{"reason", 0, "TEXT", "what it is for"};
constexpr Option kMove{"force", 'f', "", "move a hold that has this name"};

int add(const Arguments& arguments, Context& context) {
  arguments.expect_operands(1);
  const vault::Vault vault = open_vault(arguments, context);
  const auto lock = vault.lock();
  const vault::Contents contents(vault, {context.pool, arguments.threads()});
  vault::Hold hold{arguments.operands[0],   vault.source(),  arguments.text(kLog), "",
                   arguments.text(kReason), to_string(now())};
  std::ignore = contents.choose(hold.log);
  if (arguments.has(kHoldFrom)) {
    std::tie(hold.log, hold.from) =
        vault::lasting_point(arguments.text(kHoldFrom), hold.log, contents, now());
  }
  if (!vault::place_hold(vault, hold, arguments.has(kMove))) {
    throw Error(Fault::conflict,
                fmt::format("there is a hold '{}' already. Use -f to move it", hold.name));
  }
  return 0;
}

int list(const Arguments& arguments, Context& context) {
  arguments.expect_operands(0);
  Table table({"HOLD", "SOURCE", "LOG", "FROM", "PLACED", "REASON"});
  auto json = nlohmann::ordered_json::array();
  const vault::Vault vault = open_vault(arguments, context);
  std::vector<vault::Hold> holds = vault::read_holds(vault);
  for (const remote::Target& target : remote::read_targets(vault)) {
    if (target.active) {
      holds.push_back({"remote:" + target.name, target.source, "", "what it lacks",
                       "ends with 'arclog remote deactivate'", ""});
    }
  }
  for (const vault::Hold& hold : holds) {
    table.add({hold.name, hold.source, hold.log.empty() ? "all" : hold.log,
               hold.from.empty() ? "the start" : hold.from, hold.placed, hold.reason});
    json.push_back({{"name", hold.name},
                    {"source", hold.source},
                    {"log", hold.log},
                    {"from", hold.from},
                    {"placed", hold.placed},
                    {"reason", hold.reason}});
  }
  if (arguments.has(kJson)) {
    print_json(context, json);
  } else {
    print(context, table.empty() ? "no holds\n" : table.render());
  }
  return 0;
}

int release(const Arguments& arguments, Context& context) {
  arguments.expect_operands(1);
  vault::release_hold(open_vault(arguments, context), arguments.operands[0]);
  return 0;
}

}  // namespace

Command hold_add_command() {
  return {
      "hold add",
      "--vault DIR NAME",
      "Keep expire from removing the log from a point on",
      R"(A POINT is a hexadecimal RBA, an LSN, lrsn:HEX, a time or an archive's name. The checkpoint before
it, and the units that are open there, are held too.

Examples:
  arclog hold add --vault /vault audit-2026 --from 2026-11-01T00:00Z --reason 'case 4711'
  arclog hold add --vault /vault capture --log DB1A --from 03C17A249000 -f
)",
      {kVault, kSource, kLog, kHoldFrom, kReason, kMove, kThreads},
      add};
}

Command hold_list_command() {
  return {"hold list",
          "--vault DIR",
          "Show a vault's holds",
          "Examples:\n  arclog hold list --vault /vault\n",
          {kVault, kJson},
          list};
}

Command hold_release_command() {
  return {"hold release", "--vault DIR NAME",
          "End a hold",   "Examples:\n  arclog hold release --vault /vault audit-2026\n",
          {kVault},       release};
}

}  // namespace arclog::cli
