#include "bsds/edits.h"
#include "bsds/recovery/jobs.h"
#include "tools/cli/bsds/editing.h"
#include "tools/cli/commands.h"

namespace arclog::cli {
namespace {

constexpr Option kDsname{"dsname", 0, "NAME", "the archive's data set name (default: the file's)"};

int add_archive(const Arguments& arguments, Context& context) {
  if (arguments.operands.size() < (arguments.has(kMessages) ? 1 : 2)) {
    throw Error(Fault::usage, "name an inventory, and archives or --messages");
  }
  bsds::Placement placement = read_placement(arguments);
  auto [files, texts] =
      read_archives(std::span(arguments.operands).subspan(1), false, arguments, context);
  std::ranges::copy(arguments.all(kMessages), std::back_inserter(texts));
  const bsds::Console console = read_messages(texts, arguments, context);
  if (arguments.has(kDsname)) {
    if (files.size() != 1) {
      throw Error(Fault::usage, "--dsname goes with one archive file");
    }
    files[0].name = bsds::DataSetName::of(upper_case(arguments.text(kDsname))).text();
    files[0].named_by_label = false;
  }
  Edit edit(arguments, context);
  for (bsds::ArchiveFile& file : files) {
    bsds::complete_name(file, edit.inventory());
  }
  bsds::Bsds& map =
      arguments.has(kMember) ? edit.map() : bsds::owner_of(edit.inventory(), files, console);
  placement.fill_from(edit.site().of(map).archives);
  std::vector<bsds::DataSetName> names;
  const std::vector<bsds::Addition> additions =
      bsds::add_archives(map, files, console, placement, edit.site().maxarch, names, edit.notes());
  std::optional<std::string> job;
  if (arguments.has(kJcl)) {
    const bsds::Addition newest = bsds::newest_addition(map, additions, names);
    job = bsds::updated_copy_job(newest.archive.volumes[0].name, newest.statements,
                                 edit.target(map), edit.site());
  }
  edit.finish(map, bsds::deck_of(additions), job);
  return console.problems.empty() || !files.empty() ? 0 : 1;
}

}  // namespace

Command bsds_add_archive_command() {
  return {
      "bsds add-archive",
      "INVENTORY [ARCHIVE...]",
      "Add archive logs to an inventory",
      R"(ARCHIVE is a plain or compressed log, a folder of them, or a console log with DSNJ003I messages.
The ranges come from the archives, or else from the messages. Adding one twice changes nothing.
The copy follows the name's prefix. Volume, unit and CATALOG come from the options, the site file,
the DSNJ003I or the entry before. --jcl writes the job that makes the newest archive's updated BSDS
copy, Cnnnnnnn.

Examples:
  arclog bsds add-archive db2p.json DB2P.ARCHLOG1.A0004713.arcz --deck newlog.txt
  arclog bsds add-archive db2p.json --messages syslog.txt --jcl update.jcl
)",
      edit_options({kMessages, kDsname, kVolume, kUnit, kCatalog, kCopy, kThreads}),
      add_archive};
}

}  // namespace arclog::cli
