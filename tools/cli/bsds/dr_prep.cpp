#include <nlohmann/json.hpp>

#include "bsds/inventory_json.h"
#include "bsds/recovery/jobs.h"
#include "bsds/recovery/runbook.h"
#include "codec/reader/reader.h"
#include "tools/cli/bsds/inputs.h"
#include "tools/cli/commands.h"
#include "tools/cli/outputs.h"

namespace arclog::cli {
namespace {

using bsds::Json;

constexpr Option kFolder{"output", 'o', "OUT", "the folder to write into"};
constexpr Option kToTime{"to-time", 0, "TIME",
                         "recover to this time, not to the end of the archives"};
constexpr Option kFromTime{"from-time", 0, "TIME", "no log before this time is needed"};
constexpr Option kQuiesced{"quiesced", 0, "MEMBER", "this member was stopped; may be repeated"};

std::optional<Time> time_of(const Arguments& arguments, const Option& option) {
  const std::optional<Time> time = bsds::parse_time(arguments.text(option));
  if (arguments.has(option) && !time) {
    throw Error(Fault::usage,
                fmt::format("--{} takes a time such as 2026-11-17T14:47:52Z, not '{}'", option.name,
                            arguments.text(option)));
  }
  return time;
}

bsds::RecoveryRequest read_request(const Arguments& arguments, Context& context) {
  bsds::RecoveryRequest request{
      .to_time = time_of(arguments, kToTime),
      .from_time = time_of(arguments, kFromTime),
      .site = read_site(arguments, context),
      .placement = read_placement(arguments),
      .console = read_messages(arguments.all(kMessages), arguments, context)};
  request.remote_vault =
      context.files.is_remote(arguments.text(kVault)) ? arguments.text(kVault) : "";
  if (request.to_time && request.from_time > request.to_time) {
    throw Error(Fault::usage, "--from-time lies after --to-time");
  }
  for (const std::string& names : arguments.all(kQuiesced)) {
    for (const std::string_view name : bsds::split_at(names, ',')) {
      request.quiesced.insert(upper_case(name));
    }
  }
  return request;
}

void write_files(const bsds::RecoveryPlan& plan, const bsds::RecoveryRequest& request,
                 const Arguments& arguments, Context& context) {
  const Path folder = arguments.text(kFolder);
  std::filesystem::create_directories(folder);
  Outputs outputs(context, arguments.has(kForce), bsds_paths(arguments));
  for (const bsds::MemberPlan& member : plan.members) {
    const std::string stem = folder / member.listed->label();
    outputs.add(stem + ".runbook.md", bsds::write_runbook(member, plan, request));
    outputs.add(stem + ".inventory.json", bsds::serialise({member.result}));
    outputs.add(stem + ".jcl", bsds::recovery_job(member, request.site));
    outputs.add(stem + ".dsnju003.txt", bsds::write_deck(member.deck));
  }
  outputs.commit();
}

Json describe(const bsds::MemberPlan& member) {
  Json units = Json::array();
  for (const bsds::OpenUnit& unit : member.units) {
    units.push_back(to_string(unit.urid));
  }
  return {{"member", member.listed->label()},
          {"restart", or_null(bsds::restart_record(member))},
          {"recovery_point", to_string(member.point)},
          {"end_rba", to_string(member.log_end)},
          {"checkpoint_rba", to_string(member.checkpoint.begin)},
          {"in_flight", std::move(units)},
          {"notes", member.notes}};
}

void report(const bsds::RecoveryPlan& plan, const Arguments& arguments, Context& context) {
  Json members = Json::array();
  report_notes(plan.notes, arguments, context);
  for (const bsds::MemberPlan& member : plan.members) {
    const std::string label = member.listed->label();
    for (const std::string& note : member.notes) {
      report_notes({fmt::format("{}: {}", label, note)}, arguments, context);
    }
    members.push_back(describe(member));
    if (!arguments.has(kJson) && !arguments.has(kQuiet)) {
      print(
          context,
          fmt::format("{}: {}, at {}, with {} units in flight. Start with {}.runbook.md\n", label,
                      member.why_quiet.empty() ? bsds::restart_record(member) : "no restart record",
                      to_string(member.point), member.units.size(),
                      printable((Path(arguments.text(kFolder)) / label).string())));
    }
  }
  Json obstacles = Json::array();
  for (const bsds::Obstacle& obstacle : plan.obstacles) {
    complain(context, obstacle.text);
    obstacles.push_back(obstacle.text);
  }
  if (arguments.has(kJson)) {
    print_json(context, {{"ok", plan.obstacles.empty()},
                         {"members", members},
                         {"obstacles", obstacles},
                         {"notes", plan.notes}});
  }
}

int dr_prep(const Arguments& given, Context& context) {
  std::ignore = given.required(kFolder);
  // A folder of archives that is a vault serves as one.
  Arguments arguments = given;
  if (!given.has(kVault) && present(Path(given.required(kArchives)) / vault::kMarker) &&
      bsds_paths(given).empty()) {
    arguments.values[std::string(kVault.name)] = {given.text(kArchives)};
    arguments.values[std::string(kArchives.name)].pop_back();
  }
  const bsds::RecoveryRequest request = read_request(arguments, context);
  const bsds::Inventory inventory = maps_or_vault(arguments, context);
  const ArchiveFiles files =
      read_archives(archive_folders(arguments, context), false, arguments, context, inventory);
  const auto scan = [&](const bsds::ArchiveFile& file,
                        const std::function<void(const LogRecord&)>& visit) {
    reader::scan_archive(context.files, file.path, {context.pool, arguments.threads()}, visit);
  };
  const bsds::RecoveryPlan plan = bsds::plan_recovery(inventory, files.logs, request, scan);
  if (plan.obstacles.empty()) {
    write_files(plan, request, arguments, context);
  }
  report(plan, arguments, context);
  if (!plan.obstacles.empty()) {
    throw Error(std::ranges::max(plan.obstacles, {}, &bsds::Obstacle::fault).fault,
                "no deck was written");
  }
  return 0;
}

}  // namespace

Command dr_prep_command() {
  return {
      "dr-prep",
      "(--bsds BSDS... --archives DIR | --vault DIR) -o OUT",
      "Write the deck, the job and the runbook for a disaster recovery",
      R"(BSDS is the DSNJU004 listing of the BSDS copy that came with the newest archive, one for each
member. The archives are verified, and proved to be that log, first. If anything is missing or in
doubt, it says what, and writes nothing. A TIME is UTC unless it has an offset. With --vault and
no --bsds, it takes each member's newest listing from the vault.

Examples:
  arclog dr-prep --vault /vault -o dr
  arclog dr-prep --bsds DB2P.dsnju004.txt --archives /archive/db2p -o dr
  arclog dr-prep --bsds DB1A.txt DB2A.txt --archives /archive -o dr --site site.toml \
    --to-time 2026-11-17T15:45:00+01:00
)",
      {kBsds,     kArchives, kVault,    kSource, kFolder,  kToTime,  kFromTime,
       kQuiesced, kSite,     kMessages, kVolume, kUnit,    kCatalog, kCopy,
       kMaxarch,  kJson,     kEncoding, kLrecl,  kThreads, kForce,   kQuiet},
      dr_prep};
}

}  // namespace arclog::cli
