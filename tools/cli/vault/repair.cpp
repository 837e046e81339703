#include "tools/vault/repair.h"

#include <nlohmann/json.hpp>

#include "tools/cli/batch.h"
#include "tools/cli/commands.h"
#include "tools/cli/vault/options.h"

namespace arclog::cli {
namespace {

using Json = nlohmann::ordered_json;
using Outcome = vault::Repair::Outcome;

constexpr Option kGoodCopy{"from", 0, "COPY",
                           "another copy: a file, a folder or a vault; may be repeated"};
constexpr Option kSalvageFolder{"output", 'o', "DIR", "put what is salvaged here"};

std::string describe(const vault::Loss& loss) {
  const std::string bytes = loss.last ? fmt::format("bytes {}-{}", loss.first, *loss.last)
                                      : fmt::format("whatever followed byte {}", loss.first);
  if (!loss.first_rba) {
    return loss.last_rba ? fmt::format("{}, up to RBA {}", bytes, to_string(*loss.last_rba))
                         : bytes;
  }
  return loss.last_rba ? fmt::format("{}, RBA {}-{}", bytes, to_string(*loss.first_rba),
                                     to_string(*loss.last_rba))
                       : fmt::format("{}, from RBA {} on", bytes, to_string(*loss.first_rba));
}

std::string describe(const vault::Repair& repair) {
  switch (repair.outcome) {
    case Outcome::sound:
      return "sound";
    case Outcome::parity_written:
      return "sound, and its parity is written";
    case Outcome::from_parity:
      return "repaired from its parity";
    case Outcome::from_itself:
      return "repaired from its own blocks";
    case Outcome::from_copy:
      return "repaired from " + repair.donor.string() +
             (repair.kept.empty() ? ""
                                  : ". Its own hash was lost, so the damaged file is kept as " +
                                        repair.kept.string()) +
             (repair.end_proved
                  ? ""
                  : ". Nothing shows that the copy is not cut short: check its end RBA");
    case Outcome::salvaged:
      break;
  }
  std::string text = "NOT repaired, and left as it is. ";
  for (const vault::Loss& loss : repair.losses) {
    text += fmt::format("Lost: {}. ", describe(loss));
  }
  return text + (repair.salvage.empty() ? "No block is intact"
                                        : "The intact blocks, with zeros for the others, are in " +
                                              repair.salvage.string());
}

Json to_json(const Path& path, const vault::Repair& repair) {
  constexpr std::array kOutcomes{"sound",       "parity-written", "from-parity",
                                 "from-itself", "from-copy",      "salvaged"};
  Json lost = Json::array();
  for (const vault::Loss& loss : repair.losses) {
    lost.push_back({{"first_byte", loss.first},
                    {"last_byte", loss.last ? Json(*loss.last) : Json()},
                    {"start_rba", loss.first_rba ? Json(to_string(*loss.first_rba)) : Json()},
                    {"end_rba", loss.last_rba ? Json(to_string(*loss.last_rba)) : Json()}});
  }
  return {{"path", path.string()},
          {"outcome", kOutcomes.at(static_cast<size_t>(repair.outcome))},
          {"copy", or_null(repair.donor)},
          {"kept", or_null(repair.kept)},
          {"salvage", or_null(repair.salvage)},
          {"lost", lost}};
}

/// The files of --from that may be copies of `path`: those named alone, and those of its name or
/// its archive number.
void add_donors(const std::vector<Operand>& offered, bool only_target, vault::RepairJob& job) {
  const auto plain_name = [](const Path& path) {
    return path.extension() == kArchiveSuffix ? path.stem() : path.filename();
  };
  const Path name = plain_name(job.path);
  for (const Operand& copy : offered) {
    const Path other = plain_name(copy.path);
    std::error_code unknown;
    if ((other == name || !copy.from_folder ||
         (name.has_extension() && other.extension() == name.extension())) &&
        !std::filesystem::equivalent(copy.path, job.path, unknown)) {
      job.donors.push_back({copy.path, other == name || (!copy.from_folder && only_target)});
    }
  }
  std::ranges::stable_partition(job.donors, &vault::Donor::vouched);
}

int repair(const Arguments& arguments, Context& context) {
  std::optional<vault::Vault> vault;
  std::optional<vault::Contents> contents;
  if (arguments.has(kVault)) {
    contents.emplace(vault.emplace(open_vault(arguments, context)),
                     Workers{context.pool, arguments.threads()});
  }
  std::vector<Operand> targets = find_logs(log_paths(arguments, context));
  std::erase_if(targets, [](const Operand& it) {
    return it.from_folder && it.path.extension() != kArchiveSuffix;
  });
  const std::vector<Operand> offered =
      arguments.has(kGoodCopy) ? find_logs(arguments.all(kGoodCopy)) : std::vector<Operand>{};
  const unsigned parity = chosen_parity(arguments).value_or(vault ? vault->settings().parity : 0);
  Json results = Json::array();
  bool lost = false;
  const int code = for_each_file(
      targets, {arguments.threads(), !arguments.has(kQuiet)}, context,
      [&](const FileJob& file) -> Epilogue {
        if (file.operand.path.extension() != kArchiveSuffix) {
          throw Error(Fault::usage, "only an .arcz file can be repaired");
        }
        vault::RepairJob job{.path = file.operand.path,
                             .parity = parity,
                             .salvage_folder = arguments.text(kSalvageFolder)};
        vault::Repair result;
        if (!vault::is_sound(context.files, job, file.workers)) {
          const auto lock = vault ? vault->lock() : nullptr;
          if (contents) {
            vault::find_help(*contents, job);
          }
          add_donors(offered, arguments.operands.size() == 1 && targets.size() == 1, job);
          result = vault::repair(context.files, job, file.workers);
        }
        file.progress.advance(static_cast<u64>(file.input.status().st_size));
        return [&, result, path = job.path] {
          results.push_back(to_json(path, result));
          lost = lost || result.outcome == Outcome::salvaged;
          const Outcome least = arguments.has(kQuiet) ? Outcome::salvaged : Outcome::parity_written;
          if (result.outcome >= least && !arguments.has(kJson)) {
            print(context,
                  printable(fmt::format("{}: {}", path.string(), describe(result))) + "\n");
          }
        };
      });
  if (arguments.has(kJson)) {
    print_json(context, results);
  } else if (!arguments.has(kQuiet)) {
    print(context, counted(results.size(), "file") + " checked\n");
  }
  return std::max(code, lost ? static_cast<int>(Fault::damaged) : 0);
}

}  // namespace

Command repair_command() {
  return {
      "repair",
      "(--vault DIR [NAME...] | FILE.arcz...)",
      "Rebuild damaged files from parity or a second copy, or salvage them",
      R"(It tries a file's parity, and then takes block by block what it lacks from the log's other copy in
the vault and from --from. A file is replaced only by one that gives its whole original. Otherwise
it stays, its intact blocks are written to NAME.salvaged, the lost RBAs are named, and the exit code
is 3. --parity adds parity to the files that have none.

Examples:
  arclog repair --vault /vault
  arclog repair --vault /vault --from /mnt/second-vault
  arclog repair A0004711.arcz --from DB2P.ARCHLOG2.A0004711
)",
      {kVault, kSource, kGoodCopy, kSalvageFolder, kParity, kParityPercent, kJson, kThreads,
       kQuiet},
      repair};
}

}  // namespace arclog::cli
