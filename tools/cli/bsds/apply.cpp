#include "tools/cli/bsds/editing.h"
#include "tools/cli/commands.h"

namespace arclog::cli {
namespace {

int apply(const Arguments& arguments, Context& context) {
  arguments.expect_operands(2);
  const std::string& path = arguments.operands[1];
  const std::string text = read_text(path, arguments, context);
  Edit edit(arguments, context);
  bsds::Bsds& map = edit.map();
  edit.finish(map, concerning(path, [&] { return bsds::read_deck(text, edit.notes()); }));
  return 0;
}

}  // namespace

Command bsds_apply_command() {
  return {
      "bsds apply",
      "INVENTORY DECK",
      "Run DSNJU003 statements on an inventory",
      R"(DECK holds bare statements, or a job with them in-stream. Either all are applied or none. With
--dry-run, INVENTORY may be a listing: use that to check a deck before an outage.

Examples:
  arclog bsds apply db2p.json newlog.jcl
  arclog bsds apply --dry-run DB2P.dsnju004.txt restart.txt
)",
      edit_options({}),
      apply};
}

}  // namespace arclog::cli
