#include "bsds/reconcile.h"

#include <nlohmann/json.hpp>

#include "bsds/deck/editor.h"
#include "bsds/inventory_json.h"
#include "tools/cli/bsds/editing.h"
#include "tools/cli/commands.h"
#include "tools/cli/outputs.h"

namespace arclog::cli {
namespace {

using bsds::Json;

constexpr Option kListcat{"listcat", 0, "FILE", "IDCAMS LISTCAT output; may be repeated"};
constexpr Option kQuick{"quick", 0, "", "trust the summaries of compressed files"};

/// The results for all members, as text or as JSON.
class Report {
 public:
  explicit Report(bool json) : as_json_(json) {}

  [[nodiscard]] bool clean() const { return count_ == 0; }

  void add(const bsds::Finding& finding, const std::string& member) {
    ++count_;
    if (!as_json_) {
      line(fmt::format("  {}: {}", to_string(finding.kind), finding.text));
      return;
    }
    Json::object_t item;
    item.reserve(7);
    item.emplace_back("kind", to_string(finding.kind));
    item.emplace_back("member", member.empty() ? Json() : Json(member));
    item.emplace_back("copy", finding.copy == 0 ? Json() : Json(finding.copy));
    item.emplace_back("dsname", finding.dsname.empty() ? Json() : Json(finding.dsname));
    item.emplace_back("start_rba", finding.rbas ? Json(to_string(finding.rbas->first)) : Json());
    item.emplace_back("end_rba", finding.rbas ? Json(to_string(finding.rbas->last)) : Json());
    item.emplace_back("text", finding.text);
    findings_.emplace_back(std::move(item));
  }

  void add(const bsds::Reconciliation& result, const std::string& member) {
    line(member);
    for (const bsds::Finding& finding : result.findings) {
      add(finding, member);
    }
    for (const std::string& note : result.notes) {
      line("  note: " + note);
    }
    line("  recoverable: " + describe(result.recoverable));
    if (result.after_repair != result.recoverable) {
      line("  once the repair deck has run: " + describe(result.after_repair));
    }
    Json single = Json::array();
    for (const unsigned copy : bsds::kCopies) {
      const RbaSet alone = result.available.at(copy - 1) - result.available.at(2 - copy);
      for (const Range<Rba>& rbas : alone.ranges()) {
        line(fmt::format("  only copy {} covers RBA {}", copy, to_string(rbas)));
        single.push_back({{"copy", copy},
                          {"start_rba", to_string(rbas.first)},
                          {"end_rba", to_string(rbas.last)}});
      }
    }
    const auto span = [](const std::optional<bsds::Span>& value) {
      return value ? bsds::to_json(*value) : Json();
    };
    members_.push_back({{"member", member},
                        {"recoverable", span(result.recoverable)},
                        {"after_repair", span(result.after_repair)},
                        {"single_copy", std::move(single)},
                        {"notes", result.notes}});
  }

  void line(std::string_view text) { text_.append(printable(text)).push_back('\n'); }

  void write(Context& context) {
    if (as_json_) {
      print_json(
          context,
          {{"ok", clean()}, {"findings", std::move(findings_)}, {"members", std::move(members_)}});
    } else {
      print(context, fmt::format("{}{} finding{}\n", text_, count_, count_ == 1 ? "" : "s"));
    }
  }

 private:
  static std::string describe(const std::optional<bsds::Span>& span) {
    if (!span) {
      return "nothing";
    }
    const auto time = [](const std::optional<Time>& value) {
      return value ? to_string(*value) : "an unknown time";
    };
    return fmt::format("RBA {}, from {} to {}", to_string(span->rbas), time(span->start_time),
                       time(span->end_time));
  }

  bool as_json_;
  size_t count_ = 0;
  std::string text_;
  Json findings_ = Json::array();
  Json members_ = Json::array();
};

std::optional<bsds::Listcat> read_listcat(const Arguments& arguments, Context& context) {
  if (!arguments.has(kListcat)) {
    return std::nullopt;
  }
  bsds::Listcat listcat;
  for (const std::string& path : arguments.all(kListcat)) {
    std::string text = read_text(path, arguments, context);
    concerning(path, [&] { listcat.read(std::move(text)); });
  }
  report_notes(listcat.doubts(), arguments, context);
  return listcat;
}

int reconcile(const Arguments& arguments, Context& context) {
  // The other members' maps keep their files from counting as strays.
  Arguments whole = arguments;
  whole.values.erase(std::string(kMember.name));
  bsds::Inventory inventory = maps_or_vault(whole, context);
  const bsds::Bsds* chosen = arguments.has(kMember) || arguments.has(kDeck)
                                 ? &bsds::choose_map(inventory, arguments.text(kMember))
                                 : nullptr;
  const bsds::Site site = read_site(arguments, context);
  bsds::Placement placement = read_placement(arguments);
  const bsds::Console console = read_messages(arguments.all(kMessages), arguments, context);
  const std::optional<bsds::Listcat> listcat = read_listcat(arguments, context);
  const std::vector<std::string> folders = archive_folders(arguments, context);
  const ArchiveFiles files =
      read_archives(folders, arguments.has(kQuick), arguments, context, inventory);

  const std::vector<bsds::LogIndex> indexes(inventory.begin(), inventory.end());
  const bsds::Sorting sorting = bsds::sort_files(indexes, files.logs, console);
  Report report(arguments.has(kJson));
  Outputs outputs(context, arguments.has(kForce), bsds_paths(arguments));
  for (size_t at = 0; at < indexes.size(); ++at) {
    const bsds::Bsds& map = inventory[at];
    if (chosen != nullptr && chosen != &map) {
      continue;
    }
    const bsds::Holdings* holdings = folders.empty() ? nullptr : &sorting.maps[at];
    const bsds::Reconciliation result =
        bsds::reconcile(indexes[at], holdings, listcat ? &*listcat : nullptr);
    report.add(result, map.label());
    if (arguments.has(kDeck)) {
      bsds::Notes notes;
      placement.fill_from(site.of(map).archives);
      bsds::Additions additions(indexes[at], placement, console, notes);
      const bsds::Deck deck = bsds::repair_deck(result, holdings, additions, site.maxarch, notes);
      bsds::apply_deck(map, deck, site.maxarch, notes);
      outputs.add(arguments.text(kDeck), bsds::write_deck(deck));
      report_notes(notes, arguments, context);
    }
  }
  if (!sorting.strays.empty()) {
    report.line("Other files");
  }
  for (const bsds::ArchiveFile* file : sorting.strays) {
    report.add(bsds::stray_finding(*file), "");
  }
  outputs.commit();
  if (arguments.text(kDeck) != "-") {
    report.write(context);
  }
  return report.clean() ? 0 : 1;
}

}  // namespace

Command bsds_reconcile_command() {
  return {
      "bsds reconcile",
      "--bsds BSDS...",
      "Check a BSDS against itself, the archives and the host's catalog",
      R"(It reports gaps, overlaps, missing and unlisted data sets, wrong ranges, copies that differ, damage
and stray checkpoints, and then the range that is really recoverable. The exit code is 1 on findings.
The repair deck adds the files that are proved, and deletes only what a LISTCAT proves gone.

Examples:
  arclog bsds reconcile --bsds DB2P.dsnju004.txt --archives /archive/db2p
  arclog bsds reconcile --bsds db2p.json --listcat listcat.txt --deck repair.txt
)",
      {kBsds, kArchives, kVault,    kSource, kListcat, kMessages, kQuick,
       kJson, kMember,   kDeck,     kVolume, kUnit,    kCatalog,  kCopy,
       kSite, kMaxarch,  kEncoding, kLrecl,  kThreads, kForce,    kQuiet},
      reconcile};
}

}  // namespace arclog::cli
