#include "bsds/edits.h"
#include "tools/cli/bsds/editing.h"
#include "tools/cli/commands.h"

namespace arclog::cli {
namespace {

constexpr Option kOldPrefix{"from", 0, "PREFIX",
                            "take the entries with this prefix (default: the copy's)"};
constexpr Option kNewPrefix{"to", 0, "PREFIX", "give them this one"};

std::string prefix(const Arguments& arguments, const Option& option) {
  std::string text = upper_case(arguments.text(option));
  if (text.ends_with('.')) {
    text.pop_back();
  }
  return arguments.has(option) ? bsds::DataSetName::of(text).text() : text;
}

int rename(const Arguments& arguments, Context& context) {
  arguments.expect_operands(1);
  const bsds::Renaming renaming{prefix(arguments, kOldPrefix), prefix(arguments, kNewPrefix),
                                read_placement(arguments)};
  if ((renaming.from.empty() ? 0 : 1) + (renaming.to.empty() ? 0 : 1) +
          (renaming.place.copy == 0 ? 0 : 1) <
      2) {
    throw Error(Fault::usage, "give at least two of --from, --to and --copy");
  }
  Edit edit(arguments, context);
  bsds::Bsds& map = edit.map();
  edit.finish(map, bsds::rename_archives(map, renaming, edit.notes()));
  return 0;
}

}  // namespace

Command bsds_rename_command() {
  return {
      "bsds rename",
      "INVENTORY",
      "Give archive entries another prefix, or make them copy 1 or 2",
      R"(Entries that move to the other copy replace those that hold the same log there. A copy with no
entries is made from the other one, which stays.

Examples:
  arclog bsds rename db2p.json --to OFFSITE.DB2P.ARCHLOG --copy 2 --deck rename.txt
  arclog bsds rename db2p.json --from OFFSITE.DB2P.ARCHLOG --to DB2P.ARCHLOG1 --copy 1
)",
      edit_options({kOldPrefix, kNewPrefix, kCopy, kVolume, kUnit, kCatalog}),
      rename};
}

}  // namespace arclog::cli
