#include "tools/vault/expire.h"

#include <nlohmann/json.hpp>

#include "tools/cli/bsds/inputs.h"
#include "tools/cli/commands.h"
#include "tools/cli/outputs.h"
#include "tools/remote/backlog.h"
#include "tools/vault/check.h"
#include "tools/vault/dictionaries.h"

namespace arclog::cli {
namespace {

using Json = nlohmann::ordered_json;
using Expiries = std::vector<vault::Expiry>;

constexpr Option kKeepDays{"keep-days", 0, "N", "keep the log of the last N days"};
constexpr Option kKeepCount{"keep-count", 0, "N", "keep the newest N archives of each log"};
constexpr Option kFloor{"floor", 0, "POINT",
                        "the oldest image copy or base backup; repeat it as LOG=POINT"};
constexpr Option kNoFloor{"no-floor", 0, "", "waive the floor of each log that is given none"};
constexpr Option kConfirm{"confirm", 0, "", "remove the files; without it, nothing changes"};
constexpr Option kClosed{"closed-unit", 0, "URID",
                         "this unit has ended, though the log does not show it"};
constexpr Option kDeletes{"deck", 0, "FILE",
                          "write DSNJU003 DELETEs for them; a folder gets one deck a log"};

vault::Retention read_retention(const Arguments& arguments) {
  vault::Retention retention{.count = arguments.number(kKeepCount, 0, ~u32{0}),
                             .floors_waived = arguments.has(kNoFloor)};
  if (const std::optional<u64> days = arguments.number(kKeepDays, 0, kMostDays)) {
    retention.since = std::chrono::floor<std::chrono::seconds>(now()) - std::chrono::days(*days);
  }
  if (!retention.count && !retention.since) {
    throw Error(Fault::usage, "give --keep-days, --keep-count or both");
  }
  if (!arguments.has(kFloor) && !retention.floors_waived) {
    throw Error(
        Fault::usage,
        "give the log point of the oldest image copy or base backup with --floor, or waive "
        "it with --no-floor. No recovery from that backup is possible without the log since");
  }
  for (const std::string& word : arguments.all(kClosed)) {
    const std::optional<Rba> urid = bsds::parse_rba(upper_case(word));
    if (!urid) {
      throw Error(Fault::usage,
                  fmt::format("--closed-unit takes a hexadecimal URID, not '{}'", word));
    }
    retention.closed_units.insert(urid->low);
  }
  return retention;
}

void write_decks(const Expiries& expiries, const Arguments& arguments, Context& context) {
  const bsds::Inventory maps = arguments.has(kBsds)
                                   ? read_maps(arguments.all(kBsds), arguments, context)
                                   : bsds::Inventory();
  const std::vector<bsds::LogIndex> indexes(maps.begin(), maps.end());
  std::map<std::string, bsds::Deck> decks;
  for (const vault::Expiry& expiry : expiries) {
    const bsds::LogIndex* map = vault::map_of(*expiry.log, indexes);
    for (const vault::Stored* file : expiry.removals) {
      if (file->placed() && !file->data_set.empty() &&
          (maps.empty() || (map != nullptr && map->find(file->data_set) != nullptr))) {
        decks[expiry.log->label].push_back(bsds::delete_log(file->data_set));
      }
    }
  }
  const Path path = arguments.text(kDeletes);
  std::error_code absent;
  const bool is_folder = std::filesystem::is_directory(path, absent);
  if (!is_folder && decks.size() > 1) {
    throw Error(Fault::usage,
                "each log needs a deck of its own. Give --deck a folder, or use --log");
  }
  Outputs outputs(context, arguments.has(kForce), arguments.all(kBsds));
  if (!is_folder) {
    outputs.add(path, decks.empty() ? "" : bsds::write_deck(decks.begin()->second));
  } else {
    for (const auto& [label, deck] : decks) {
      std::string name = label + ".dsnju003.txt";
      std::ranges::replace(name, '/', '-');
      outputs.add(path / name, bsds::write_deck(deck));
    }
  }
  outputs.commit();
}

void report(const Expiries& expiries, const Arguments& arguments, Context& context) {
  const bool confirmed = arguments.has(kConfirm);
  Json json{{"confirmed", confirmed},
            {"files", Json::array()},
            {"stored_size", 0},
            {"ranges", Json::array()}};
  std::string text;
  u64 freed = 0;
  for (const vault::Expiry& expiry : expiries) {
    text += printable(expiry.log->label) + "\n";
    for (const vault::Stretch& stretch : expiry.stretches) {
      const vault::Stored& first = *stretch.archives.front();
      const vault::Stored& last = *stretch.archives.back();
      text += fmt::format(
          "  {} {}, {}: {}\n        RBA {}\n        {}\n", stretch.goes ? "go   " : "stay ",
          counted(stretch.archives.size(), "archive"), human_size(stretch.stored_size),
          printable(&first == &last ? first.name : first.name + " to " + last.name),
          to_string(stretch.rbas), printable(stretch.reason));
      json["ranges"].push_back({{"log", expiry.log->label},
                                {"action", stretch.goes ? "remove" : "keep"},
                                {"kind", stretch.kind},
                                {"reason", stretch.reason},
                                {"start_rba", to_string(stretch.rbas.first)},
                                {"end_rba", to_string(stretch.rbas.last)},
                                {"archives", stretch.archives.size()},
                                {"stored_size", stretch.stored_size}});
    }
    for (const vault::Stored* file : expiry.removals) {
      json["files"].push_back(file->label());
      freed += file->stored_size + file->parity_size;
    }
  }
  json["stored_size"] = freed;
  const std::string files = counted(json["files"].size(), "file");
  if (arguments.text(kDeletes) == "-") {
    return;
  }
  if (arguments.has(kJson)) {
    print_json(context, json);
  } else if (!arguments.has(kQuiet)) {
    print(context, text + (confirmed ? fmt::format("Removed {}, {}.\n", files, human_size(freed))
                                     : fmt::format("Dry run: --confirm would remove {}, {}.\n",
                                                   files, human_size(freed))));
  }
}

int expire(const Arguments& arguments, Context& context) {
  arguments.expect_operands(0);
  const vault::Vault vault = open_vault(arguments, context);
  vault::Retention retention = read_retention(arguments);
  const auto lock = arguments.has(kConfirm) ? vault.lock() : nullptr;
  retention.holds = vault::read_holds(vault);
  const Workers workers{context.pool, arguments.threads()};
  const vault::Contents contents(vault, workers);
  const std::vector<const vault::Log*> logs = contents.choose(arguments.text(kLog));
  for (const vault::Hold& hold : retention.holds) {
    if (!hold.log.empty() && vault.source().empty() &&
        std::ranges::none_of(contents.logs(),
                             [&](const vault::Log& log) { return log.answers_to(hold.log); })) {
      throw Error(Fault::conflict, fmt::format("the hold '{}' is on the log {}, and the vault has "
                                               "none of that name now. Move or release it",
                                               hold.name, hold.log));
    }
  }
  std::vector<Error> silent;
  retention.unshipped = remote::unshipped(vault, contents, silent);
  for (const std::string& floor : arguments.all(kFloor)) {
    retention.floors.push_back(vault::Mark::parse(floor, contents, logs, bsds::Edge::start));
    retention.floors.back().require_reached(now());
  }
  Expiries expiries;
  expiries.reserve(logs.size());
  for (const vault::Log* log : logs) {
    expiries.push_back(vault::plan_expiry(contents, *log, retention, context.files, workers));
  }
  // The statements come first, since a second run would have none to write.
  if (arguments.has(kDeletes)) {
    write_decks(expiries, arguments, context);
  }
  int code = silent.empty() ? 0 : 1;
  std::ranges::for_each(silent, [&](const Error& it) { complain(context, it.what()); });
  for (const vault::Expiry& expiry : expiries) {
    if (lock) {
      vault::carry_out(expiry, context.files);
      remote::note_expired(vault, expiry.removals);
    }
    for (const std::string& note : expiry.notes) {
      complain(context, fmt::format("{}: {}", expiry.log->label, note));
    }
    if (const std::optional<Error>& obstacle = expiry.obstacle) {
      complain(context,
               fmt::format("{}: nothing expires: {}", expiry.log->label, obstacle->what()));
      code = std::max(code, static_cast<int>(obstacle->fault()));
    }
  }
  if (lock) {
    vault::expire_dictionaries(vault, contents, expiries);
    vault::sweep(contents, context.files, now());
  }
  report(expiries, arguments, context);
  return code;
}

}  // namespace

Command expire_command() {
  return {
      "expire",
      "--vault DIR (--keep-days N | --keep-count N) (--floor POINT | --no-floor)",
      "Remove the archives that no recovery needs any more",
      R"(It is a dry run unless --confirm is given, and says for each range why it stays or goes. An archive
stays if the retention, the floor or a hold keeps it. So do the newest one, the last checkpoint before
those, the log of the units that are open there, and timeline history. It opens no gap.
A POINT is a hexadecimal RBA, an LSN, a stored archive's or backup label's name, a time (UTC unless it
has an offset) or lrsn:HEX. The last two serve all members of a group.

Examples:
  arclog expire --vault /vault --keep-days 35 --floor lrsn:00E1B2C3D4E5F6000000
  arclog expire --vault /vault --keep-count 500 --floor 16/B3000028 --confirm
  arclog expire --vault /vault --log DB2P --keep-days 35 --floor 03C17A249000 --deck delete.txt
)",
      {kVault, kSource, kLog, kKeepDays, kKeepCount, kFloor, kNoFloor, kConfirm, kClosed, kDeletes,
       kBsds, kEncoding, kLrecl, kJson, kThreads, kForce, kQuiet},
      expire};
}

}  // namespace arclog::cli
