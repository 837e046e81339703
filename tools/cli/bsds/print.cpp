#include "bsds/listing/listing.h"
#include "tools/cli/bsds/inputs.h"
#include "tools/cli/commands.h"

namespace arclog::cli {
namespace {

int print_listing(const Arguments& arguments, Context& context) {
  print(context, bsds::write_listing(read_maps(arguments.operands, arguments, context)));
  return 0;
}

}  // namespace

Command bsds_print_command() {
  return {
      "bsds print",
      "BSDS...",
      "Print a log map in the style of DSNJU004",
      R"(BSDS is a DSNJU004 listing or an inventory. The output reads back as the same inventory.

Examples:
  arclog bsds print db2p.json
  arclog bsds print --member DB1A group.txt
)",
      {kMember, kEncoding, kLrecl},
      print_listing};
}

}  // namespace arclog::cli
