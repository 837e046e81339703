#include <nlohmann/json.hpp>

#include "tools/cli/bsds/inputs.h"
#include "tools/cli/commands.h"
#include "tools/cli/conversion.h"
#include "tools/cli/outputs.h"
#include "tools/cli/vault/space_views.h"
#include "tools/vault/estimate.h"

namespace arclog::cli {
namespace {

constexpr Option kCsv{"csv", 0, "", "print CSV"};
constexpr Option kPrometheus{"prometheus", 0, "", "print Prometheus metrics"};
constexpr Option kHtml{"html", 0, "[FILE]", "write one page with charts"};
constexpr Option kOutput{"output", 'o', "FILE", "write to this file"};
constexpr Option kTitles{"catalog", 0, "FILE", "name objects from this CSV export of the catalog"};
constexpr Option kWhatIfDays{"keep-days", 0, "N",
                             "what keeping N days would cost; may be repeated"};
constexpr Option kEstimate{"estimate", 0, "",
                           "predict the saving on the plain LOGS, writing nothing"};

constexpr u64 kUsualMaxarch = 10000;

std::string estimate(const Arguments& arguments, Context& context) {
  if (arguments.has(kCsv) || arguments.has(kHtml) || arguments.has(kPrometheus)) {
    throw Error(Fault::usage, "--estimate prints text or --json");
  }
  std::vector<std::pair<Path, u64>> sizes;
  for (const Operand& operand : find_logs(arguments.operands)) {
    concerning(operand.label(), [&] {
      const std::unique_ptr<InputFile> input = operand.open(context);
      LogFile file(*input, operand.name(), {context.pool});
      if (!file.compressed() && (!operand.from_folder || file.recognised())) {
        sizes.emplace_back(operand.path, input->regular().size());
      }
    });
  }
  const vault::Estimate result = vault::estimate(context.files, sizes, chosen_codec(arguments),
                                                 {context.pool, arguments.threads()});
  if (result.size == 0) {
    throw Error(Fault::absent, "found no plain log to estimate");
  }
  const auto saved = static_cast<i64>(result.size - result.stored_size);
  if (arguments.has(kJson)) {
    return json_text({{"archives", sizes.size()},
                      {"size", result.size},
                      {"stored_size", result.stored_size},
                      {"saved_size", saved},
                      {"margin", result.margin},
                      {"sampled_size", result.sampled_size}});
  }
  return fmt::format(
      "{} with {} would be stored in about {}, give or take {}.\nThat saves {}, going by a sample "
      "of {}.\n",
      counted(sizes.size(), "archive"), human_size(result.size), human_size(result.stored_size),
      human_size(result.margin), percent_of(saved, result.size), human_size(result.sampled_size));
}

vault::SpaceReport measure(const Arguments& arguments, Context& context,
                           std::vector<remote::Backlog>& backlogs) {
  if (!arguments.has(kBsds) && (!arguments.has(kVault) || !arguments.operands.empty())) {
    throw Error(Fault::usage, "give --vault DIR, --bsds BSDS... or --estimate LOGS...");
  }
  vault::SpaceOptions options{
      now(), {7, 14, 30, 90, 365}, read_site(arguments, context).maxarch.value_or(kUsualMaxarch)};
  if (arguments.has(kWhatIfDays)) {
    options.retentions.clear();
    for (const std::string& days : arguments.all(kWhatIfDays)) {
      options.retentions.push_back(number_in(days, kWhatIfDays, 1, kMostDays));
    }
  }
  if (arguments.has(kTitles)) {
    const std::string csv = read_text(arguments.text(kTitles), arguments, context);
    options.catalog = concerning(arguments.text(kTitles), [&] { return vault::read_titles(csv); });
  }
  if (arguments.has(kBsds)) {
    options.maps = read_maps(bsds_paths(arguments), arguments, context);
  }
  if (!arguments.has(kVault)) {
    return vault::listed_space(options);
  }
  const vault::Vault vault = open_vault(arguments, context);
  options.on_contents = [&](const vault::Contents& contents) {
    if (arguments.has(kPrometheus)) {
      backlogs = remote::backlogs(vault, contents, options.now);
    }
  };
  return vault::vault_space(vault, options, {context.pool, arguments.threads()});
}

int space(const Arguments& arguments, Context& context) {
  if (std::ranges::count_if(std::array{kJson, kCsv, kPrometheus, kHtml},
                            [&](const Option& it) { return arguments.has(it); }) > 1) {
    throw Error(Fault::usage, "choose one of --json, --csv, --prometheus and --html");
  }
  std::vector<std::string> inputs = bsds_paths(arguments);
  inputs.push_back(arguments.text(kTitles));
  Outputs outputs(context, arguments.has(kForce), inputs);
  const std::string path =
      arguments.text(kHtml).empty() ? arguments.text(kOutput, "-") : arguments.text(kHtml);
  if (arguments.has(kEstimate)) {
    outputs.add(path, estimate(arguments, context));
    outputs.commit();
    return 0;
  }
  std::vector<remote::Backlog> backlogs;
  const vault::SpaceReport report = measure(arguments, context, backlogs);
  outputs.add(path, arguments.has(kJson)         ? json_text(space_json(report))
                    : arguments.has(kCsv)        ? space_csv(report)
                    : arguments.has(kPrometheus) ? space_prometheus(report, backlogs)
                    : arguments.has(kHtml)       ? space_html(report)
                                                 : space_text(report));
  outputs.commit();
  for (const std::string& problem : report.unreadable) {
    complain(context, problem);
  }
  return report.unreadable.empty() ? 0 : static_cast<int>(Fault::damaged);
}

}  // namespace

Command space_command() {
  return {
      "space",
      "(--vault DIR | --bsds BSDS... | --estimate LOGS...)",
      "Report the space that archives take, save and will need",
      R"(It gives the original, stored and saved bytes in total and by member, day, record type and object;
the recoverable window; the growth; the dates when the disk fills and MAXARCH wraps; and the cost of
other retentions. It reads only each file's summary. With --bsds alone it reports from the listing.

Examples:
  arclog space --vault /vault
  arclog space --vault /vault --catalog catalog.csv --keep-days 35 --html space.html
  arclog space --bsds DB2P.dsnju004.txt --maxarch 1000
  arclog space --estimate /archive
)",
      {kVault, kSource, kBsds, kEstimate, kJson, kCsv, kPrometheus, kHtml, kOutput, kTitles,
       kWhatIfDays, kMaxarch, kSite, kCodec, kEncoding, kLrecl, kThreads, kForce},
      space};
}

}  // namespace arclog::cli
