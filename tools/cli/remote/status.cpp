#include <cmath>
#include <nlohmann/json.hpp>

#include "tools/cli/commands.h"
#include "tools/cli/remote/options.h"
#include "tools/cli/table.h"

namespace arclog::cli {
namespace {

using Json = nlohmann::ordered_json;

constexpr Option kMaxLag{"max-lag", 0, "SECONDS",
                         "exit with 1 if an active target's oldest unshipped file is older"};

std::string speed(const std::optional<double>& rate) {
  return !rate         ? ""
         : *rate < 1e6 ? fmt::format("{:.1f} kbit/s", *rate / 1e3)
                       : fmt::format("{:.1f} Mbit/s", *rate / 1e6);
}

int status(const Arguments& arguments, Context& context) {
  const std::optional<u64> most = arguments.number(kMaxLag, 0, kMostDays * 86400);
  const vault::Vault vault = open_vault(arguments, context);
  const std::vector<remote::Target> given = given_targets(arguments, vault, context);
  const vault::Contents contents(vault, {context.pool, arguments.threads()});
  std::vector<remote::Backlog> all =
      given.empty() ? remote::backlogs(vault, contents, now()) : std::vector<remote::Backlog>{};
  std::ranges::transform(given, std::back_inserter(all), [&](const remote::Target& it) {
    return remote::backlog_of(vault, contents, it, now());
  });
  Table table({"TARGET", "STATE", ">BACKLOG", ">SIZE", "OLDEST", ">AGE", "LOG AT RISK FROM",
               ">MEAN RATE", ">BUSIEST HOUR"});
  Json json = Json::array();
  std::string errors;
  bool lags = most && all.empty();
  for (const remote::Backlog& it : all) {
    const remote::Target& target = it.contact.target;
    const auto age = static_cast<u64>(it.age.count());
    const bool is_late = target.active && most && age > *most;
    const std::string log_time = it.log_time ? to_string(*it.log_time) : "";
    const auto bits = [](const std::optional<double>& rate) {
      return rate ? Json(std::llround(std::min(*rate, 1e18))) : Json();
    };
    const std::string& oldest = it.oldest;
    lags = lags || is_late;
    table.add(
        {target.title(),
         !target.active ? "inactive"
         : is_late      ? "LATE"
         : target.sync  ? "sync"
                        : "async",
         grouped(it.files), human_size(it.bytes), oldest,
         it.files != 0 ? fmt::format("{}:{:02}:{:02}", age / 3600, age / 60 % 60, age % 60) : "",
         log_time, speed(it.mean_rate), speed(it.peak_rate)});
    json.push_back({{"name", target.title()},
                    {"target", remote::Address(target.address).label()},
                    {"active", target.active},
                    {"sync", target.sync},
                    {"backlog_files", it.files},
                    {"backlog_bytes", it.bytes},
                    {"oldest_unshipped", or_null(oldest)},
                    {"lag_seconds", age},
                    {"late", is_late},
                    {"at_risk_from", or_null(log_time)},
                    {"mean_bits_per_second", bits(it.mean_rate)},
                    {"peak_bits_per_second", bits(it.peak_rate)},
                    {"error", or_null(it.contact.error)}});
    errors += it.contact.error.empty() ? ""
                                       : printable(fmt::format("{}: the last attempt failed: {}",
                                                               target.title(), it.contact.error)) +
                                             "\n";
  }
  arguments.has(kJson) ? print_json(context, json)
                       : print(context, table.empty() ? "no targets\n" : table.render() + errors);
  return lags ? 1 : 0;
}

}  // namespace

Command ship_status_command() {
  return {"ship status",
          "--vault DIR [--to TARGET...]",
          "Show each target's backlog and lag, and the line speed that it needs",
          R"(It goes by what ship has proved, and contacts no target.

Examples:
  arclog ship status --vault /vault --max-lag 900
)",
          {kVault, kShipTo, kMaxLag, kSource, kPrefix, kStrip, kJson, kThreads},
          status};
}

}  // namespace arclog::cli
