#include "tools/cli/vault/verify_vault.h"

#include <nlohmann/json.hpp>

#include "tools/cli/bsds/inputs.h"
#include "tools/vault/check.h"
#include "tools/vault/protect.h"

namespace arclog::cli {
namespace {

using Json = nlohmann::ordered_json;
using Findings = std::vector<vault::Finding>;

/// Decodes every file. Returns the exit code.
int check_files(const vault::Contents& contents, const Arguments& arguments, Context& context,
                Findings& findings) {
  std::vector<Operand> operands;
  operands.reserve(contents.files().size());
  for (const vault::Stored& file : contents.files()) {
    operands.push_back({file.path});
  }
  std::vector<bool> checked(operands.size());
  bool damaged = false;
  const int code = for_each_file(
      operands, {arguments.threads(), !arguments.has(kQuiet)}, context,
      [&](const FileJob& job) -> Epilogue {
        const auto index = static_cast<size_t>(&job.operand - operands.data());
        const vault::Stored& file = contents.files()[index];
        FileInfo info = LogFile(job.input, job.operand.name(), job.workers).verify();
        if (!info.compressed) {
          info.problems = {"it is a plain log under the name of a compressed one"};
        }
        job.progress.advance(file.stored_size);
        const bool fits = !info.problems.empty() ||
                          vault::parity_fits(context.files, file.path, info.summary.digest);
        return [&, index, fits, problems = std::move(info.problems)] {
          checked[index] = true;
          damaged = damaged || !problems.empty();
          for (const std::string& problem : problems) {
            findings.push_back({"damaged", file.label(), problem});
          }
          if (!fits) {
            findings.push_back({"parity", file.label(),
                                "its parity file is damaged. 'arclog repair' writes it again"});
          }
        };
      });
  for (size_t at = 0; at < operands.size(); ++at) {
    if (!checked[at]) {
      findings.push_back({"unreadable", contents.files()[at].label(), "it could not be read"});
    }
  }
  return std::max(code, damaged ? static_cast<int>(Fault::damaged) : 0);
}

void add_range(Json& json, const std::optional<Range<Rba>>& rbas) {
  json["start_rba"] = rbas ? Json(to_string(rbas->first)) : Json();
  json["end_rba"] = rbas ? Json(to_string(rbas->last)) : Json();
}

}  // namespace

int verify_vault(const Arguments& arguments, Context& context) {
  const vault::Vault vault = open_vault(arguments, context);
  const bsds::Inventory maps = arguments.has(kBsds)
                                   ? read_maps(arguments.all(kBsds), arguments, context)
                                   : bsds::Inventory();
  const std::vector<bsds::LogIndex> indexes(maps.begin(), maps.end());
  const vault::Contents contents(vault, {context.pool, arguments.threads()});
  Findings findings;
  const int code = check_files(contents, arguments, context, findings);
  std::ranges::move(vault::check_chains(vault, contents, indexes, context.pool),
                    std::back_inserter(findings));

  Json json{{"ok", findings.empty()},
            {"files", contents.files().size()},
            {"logs", Json::array()},
            {"findings", Json::array()}};
  std::string text;
  for (const vault::Log& log : contents.logs()) {
    for (const auto& [number, track] : log.tracks) {
      const Range<Rba> rbas{track.front()->rbas().first, track.back()->rbas().last};
      text += printable(fmt::format("{}, {}: {}, RBA {}", log.label, log.track_name(number),
                                    counted(track.size(), "archive"), to_string(rbas))) +
              "\n";
      json["logs"].push_back({{"log", log.label},
                              {log.family == Family::wal    ? "timeline"
                               : log.family == Family::db2z ? "copy"
                                                            : "chain",
                               number},
                              {"archives", track.size()}});
      add_range(json["logs"].back(), rbas);
    }
  }
  text = arguments.has(kQuiet) ? "" : text;
  for (const vault::Finding& finding : findings) {
    text +=
        printable(fmt::format("{}: {}: {}", finding.kind, finding.subject, finding.text)) + "\n";
    json["findings"].push_back(
        {{"kind", finding.kind}, {"subject", finding.subject}, {"text", finding.text}});
    add_range(json["findings"].back(), finding.rbas);
  }
  if (arguments.has(kJson)) {
    print_json(context, json);
  } else if (!findings.empty() || !arguments.has(kQuiet)) {
    print(context, fmt::format("{}{} checked: {}\n", text, counted(contents.files().size(), "file"),
                               findings.empty() ? "ok" : counted(findings.size(), "finding")));
  }
  return std::max(code, findings.empty() ? 0 : 1);
}

}  // namespace arclog::cli
