#include "tools/cli/bsds/entries.h"
#include "tools/cli/bsds/inputs.h"
#include "tools/cli/commands.h"

namespace arclog::cli {
namespace {

std::string summary(const bsds::Bsds& map) {
  std::string text =
      fmt::format("{}: highest RBA written {}, offloaded {}; {} checkpoints", map.label(),
                  bsds::format_rba(map.highest_written, map.digits),
                  bsds::format_rba(map.highest_offloaded, map.digits), map.checkpoints.size());
  if (std::ranges::any_of(map.restarts, &bsds::Restart::active)) {
    text += "; a conditional restart record is active";
  }
  return text + "\n";
}

int list(const Arguments& arguments, Context& context) {
  bsds::Inventory inventory = read_maps(arguments.operands, arguments, context);
  std::vector<ShownEntry> entries;
  for (const bsds::Bsds& map : inventory) {
    for (const bool active : {false, true}) {
      for (const unsigned copy : bsds::kCopies) {
        for (const bsds::LogEntry& entry :
             active ? map.log(copy).actives : map.log(copy).archives) {
          entries.push_back({map, entry, copy, active});
        }
      }
    }
  }
  if (!arguments.has(kJson)) {
    std::string text = entry_table(entries).render() + "\n";
    for (const bsds::Bsds& map : inventory) {
      text += summary(map);
    }
    print(context, text);
    return 0;
  }
  bsds::Json json{
      {"members", bsds::Json::array()}, {"archives", nullptr}, {"active_logs", nullptr}};
  add_entries(json, entries);
  for (bsds::Bsds& map : inventory) {
    map.copies = {};
    bsds::Json& member = json["members"].emplace_back(bsds::to_json(map));
    member.erase("copy1");
    member.erase("copy2");
  }
  print_json(context, json);
  return 0;
}

}  // namespace

Command bsds_list_command() {
  return {
      "bsds list",
      "BSDS...",
      "List the archive and active logs of a BSDS",
      R"(BSDS is a DSNJU004 listing or an inventory. An archive has one row for each volume. The JSON
also has the checkpoints, the restart records and the DDF record.

Examples:
  arclog bsds list DB2P.dsnju004.txt
  arclog bsds list --json db2p.json | jq -r '.archives[] | [.dsname, .volume] | @tsv'
)",
      {kJson, kMember, kEncoding, kLrecl},
      list};
}

}  // namespace arclog::cli
