#include "bsds/inventory_file.h"
#include "bsds/inventory_json.h"
#include "tools/cli/bsds/inputs.h"
#include "tools/cli/commands.h"

namespace arclog::cli {
namespace {

constexpr Option kInventory{"output", 'o', "INVENTORY",
                            "the file to write, or - for standard output"};

int import_listings(const Arguments& arguments, Context& context) {
  const Path path = arguments.required(kInventory);
  const bsds::Inventory inventory = read_maps(arguments.operands, arguments, context);
  for (const std::string& listing : arguments.operands) {
    if (std::error_code absent; std::filesystem::equivalent(path, listing, absent)) {
      throw Error(Fault::usage, listing + " is named twice. Give the inventory another name");
    }
  }
  if (path == "-") {
    print(context, bsds::serialise(inventory));
  } else {
    bsds::save_inventory(context.files, path, inventory, arguments.has(kForce));
  }
  bsds::Notes notes;
  for (const bsds::Bsds& map : inventory) {
    notes.push_back(fmt::format("{}: {} + {} archive entries, {} + {} active logs, {} checkpoints",
                                map.label(), map.log(1).archives.size(), map.log(2).archives.size(),
                                map.log(1).actives.size(), map.log(2).actives.size(),
                                map.checkpoints.size()));
  }
  report_notes(notes, arguments, context);
  return 0;
}

}  // namespace

Command bsds_import_command() {
  return {
      "bsds import",
      "LISTING... -o INVENTORY",
      "Save DSNJU004 listings as an inventory that can be edited",
      R"(A listing may lie inside a job's output, and may cover a whole data sharing group. One that is
cut, or has an entry that is not understood, is refused with its line. A DDF password is not kept.

Examples:
  arclog bsds import DB2P.dsnju004.txt -o db2p.json
  arclog bsds import --encoding IBM037 --lrecl 133 SYSPRINT.bin -o db2p.json
)",
      {kInventory, kMember, kEncoding, kLrecl, kForce, kQuiet},
      import_listings};
}

}  // namespace arclog::cli
