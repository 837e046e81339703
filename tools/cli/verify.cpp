#include <nlohmann/json.hpp>

#include "codec/reader/log_file.h"
#include "tools/cli/bsds/inputs.h"
#include "tools/cli/commands.h"
#include "tools/cli/vault/options.h"
#include "tools/cli/vault/verify_vault.h"

namespace arclog::cli {
namespace {

int verify(const Arguments& arguments, Context& context) {
  if (arguments.has(kVault) && arguments.operands.empty()) {
    return verify_vault(arguments, context);
  }
  const bool json = arguments.has(kJson);
  auto results = nlohmann::ordered_json::array();
  bool damaged = false;
  const int code = for_each_file(
      find_logs(log_paths(arguments, context)), {arguments.threads(), !arguments.has(kQuiet)},
      context, [&](const FileJob& job) -> Epilogue {
        LogFile file(job.input, job.operand.name(), job.workers);
        const bool wanted = !job.operand.from_folder || file.recognised();
        const std::vector<std::string> problems =
            wanted ? file.verify().problems : std::vector<std::string>{};
        job.progress.advance(static_cast<u64>(job.input.status().st_size));
        if (!wanted) {
          return {};
        }
        return [&, problems, label = job.operand.label(), compressed = file.compressed()] {
          damaged = damaged || !problems.empty();
          results.push_back({{"path", label},
                             {"compressed", compressed},
                             {"ok", problems.empty()},
                             {"problems", problems}});
          for (const std::string& problem : problems) {
            complain(context, (label + ": ").append(problem));
          }
          if (problems.empty() && !json && !arguments.has(kQuiet)) {
            print(
                context,
                printable(label) +
                    (compressed ? ": ok\n"
                                : ": ok (plain log, checked only as far as its format allows)\n"));
          }
        };
      });
  if (json) {
    print_json(context, results);
  }
  if (code == 0 && results.empty()) {
    throw Error(Fault::absent, "found no log and no .arcz file to verify");
  }
  return std::max(code, damaged ? static_cast<int>(Fault::damaged) : 0);
}

}  // namespace

Command verify_command() {
  return {
      "verify",
      "LOGS... | --vault DIR",
      "Check files for damage, or a vault for damage and gaps",
      R"(LOGS are .arcz files, plain logs and folders of them. An .arcz file is decoded in full and
every checksum is compared. In a plain log, the pages, the chain of records and PostgreSQL's CRCs
are checked. Each damaged range is named, and the exit code is then 3.
With --vault it also checks that each log is whole. A gap or another finding gives exit code 1.
--bsds accounts for the gaps and overlaps that restarts have left.

Examples:
  arclog verify --vault /vault
  arclog verify /archive
  arclog verify --json A0004711.arcz A0004712.arcz
)",
      {kVault, kSource, kBsds, kEncoding, kLrecl, kThreads, kQuiet, kJson},
      verify};
}

}  // namespace arclog::cli
