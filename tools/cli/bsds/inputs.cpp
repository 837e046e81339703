#include "tools/cli/bsds/inputs.h"

#include "bsds/inventory_file.h"
#include "tools/vault/listings.h"

namespace arclog::cli {
namespace {

bsds::TextForm text_form(const Arguments& arguments) {
  constexpr u64 kLongestRecord = 32760;
  const u64 lrecl = arguments.size(kLrecl, 0);
  if (arguments.has(kLrecl) && (lrecl == 0 || lrecl > kLongestRecord)) {
    throw Error(Fault::usage, fmt::format("--lrecl is a number from 1 to {}", kLongestRecord));
  }
  return {arguments.text(kEncoding), lrecl};
}

/// Calls `parse` with the file's bytes.
auto parse_file(const std::string& path, Context& context, auto parse,
                size_t limit = bsds::kMaxTextSize) {
  const Operand operand{path};
  return concerning(operand.label(), [&] {
    const std::unique_ptr<InputFile> input = operand.open(context);
    return parse(LogFile(*input, operand.name(), {context.pool}).read_all(limit));
  });
}

std::string word(const Arguments& arguments, const Option& option, bool (*valid)(std::string_view),
                 std::string_view rule) {
  std::string value = upper_case(arguments.text(option));
  if (arguments.has(option) && !valid(value)) {
    throw Error(Fault::usage,
                fmt::format("--{} takes {}, not '{}'", option.name, rule, arguments.text(option)));
  }
  return value;
}

}  // namespace

std::string read_text(const std::string& path, const Arguments& arguments, Context& context) {
  const bsds::TextForm form = text_form(arguments);
  return parse_file(path, context,
                    [&](std::string bytes) { return bsds::decode(std::move(bytes), form); });
}

std::string read_toml(const Option& option, const Arguments& arguments, Context& context) {
  const auto nonempty = [](std::string bytes) {
    require(!bytes.empty(), "it is empty. Leave the option out for the defaults");
    return bytes;
  };
  return arguments.has(option) ? parse_file(arguments.text(option), context, nonempty, kMiB) : "";
}

bsds::Inventory read_maps(std::span<const std::string> paths, const Arguments& arguments,
                          Context& context) {
  if (paths.empty()) {
    throw Error(Fault::usage, "name a DSNJU004 listing or an inventory");
  }
  const bsds::TextForm form = text_form(arguments);
  bsds::Inventory inventory;
  for (const std::string& path : paths) {
    parse_file(path, context, [&](std::string bytes) {
      for (bsds::Bsds& map : bsds::parse_bsds(std::move(bytes), form)) {
        bsds::add_map(inventory, std::move(map));
      }
    });
  }
  if (arguments.has(kMember)) {
    bsds::Bsds chosen = std::move(bsds::choose_map(inventory, arguments.text(kMember)));
    inventory.clear();
    inventory.push_back(std::move(chosen));
  }
  return inventory;
}

std::vector<std::string> bsds_paths(const Arguments& arguments) {
  std::vector<std::string> paths = arguments.all(kBsds);
  paths.append_range(arguments.operands);
  return paths;
}

bsds::Inventory maps_or_vault(const Arguments& arguments, Context& context) {
  if (!bsds_paths(arguments).empty() || !arguments.has(kVault)) {
    return read_maps(bsds_paths(arguments), arguments, context);
  }
  const vault::Contents contents(open_vault(arguments, context),
                                 {context.pool, arguments.threads()});
  bsds::Notes notes;
  bsds::Inventory inventory =
      vault::newest_listings(contents, text_form(arguments), context.files, context.pool, notes);
  report_notes(notes, arguments, context);
  if (inventory.empty()) {
    throw Error(Fault::absent,
                "the vault holds no DSNJU004 listing that can be read. Give one with --bsds, or "
                "its code page with --encoding");
  }
  return inventory;
}

std::vector<std::string> archive_folders(const Arguments& arguments, Context& context) {
  std::vector<std::string> folders = arguments.all(kArchives);
  if (arguments.has(kVault)) {
    const vault::Vault vault = open_vault(arguments, context);
    vault.require_mounted();
    folders.push_back(vault.folder());
  }
  return folders;
}

bsds::Site read_site(const Arguments& arguments, Context& context) {
  const std::string toml = read_toml(kSite, arguments, context);
  bsds::Site site = concerning(arguments.text(kSite), [&] { return bsds::parse_site(toml); });
  if (arguments.has(kMaxarch)) {
    site.maxarch = arguments.size(kMaxarch, 0);
    if (site.maxarch < bsds::kLeastMaxarch) {
      throw Error(Fault::usage, fmt::format("--maxarch is at least {}", bsds::kLeastMaxarch));
    }
  }
  return site;
}

bsds::Placement read_placement(const Arguments& arguments) {
  const std::string catalog = word(
      arguments, kCatalog, [](std::string_view text) { return text == "YES" || text == "NO"; },
      "yes or no");
  const std::string copy = word(
      arguments, kCopy, [](std::string_view text) { return text == "1" || text == "2"; }, "1 or 2");
  return {.volume = word(arguments, kVolume, bsds::is_volume, "up to 6 letters and digits"),
          .unit = word(arguments, kUnit, bsds::is_unit, "up to 8 letters and digits"),
          .catalogued = catalog.empty() ? std::nullopt : std::optional(catalog == "YES"),
          .copy = bsds::parse_number(copy).value_or(0)};
}

bsds::Console read_messages(std::span<const std::string> paths, const Arguments& arguments,
                            Context& context) {
  bsds::Console console;
  for (const std::string& path : paths) {
    const size_t known = console.problems.size();
    std::string text = read_text(path, arguments, context);
    if (!upper_case(text).contains("DSNJ003I")) {
      throw Error(Fault::damaged,
                  path + ": this is no Db2 archive log, and holds no DSNJ003I message");
    }
    bsds::read_console(std::move(text), console);
    for (const std::string& problem : std::span(console.problems).subspan(known)) {
      complain(context, fmt::format("{}: {}", path, problem));
    }
  }
  return console;
}

ArchiveFiles read_archives(std::span<const std::string> paths, bool quick,
                           const Arguments& arguments, Context& context,
                           std::span<const bsds::Bsds> maps) {
  ArchiveFiles files;
  if (paths.empty()) {
    return files;
  }
  const int code =
      for_each_file(find_logs(paths), {arguments.threads(), !arguments.has(kQuiet)}, context,
                    [&](const FileJob& job) -> Epilogue {
                      std::optional<bsds::ArchiveFile> file =
                          bsds::examine_archive(job.input, job.operand.path, job.workers, quick);
                      job.progress.advance(static_cast<u64>(job.input.status().st_size));
                      return [&, file = std::move(file), &operand = job.operand]() mutable {
                        if (file) {
                          if (!maps.empty()) {
                            bsds::complete_name(*file, maps);
                          }
                          files.logs.push_back(*std::move(file));
                        } else if (!operand.from_folder) {
                          files.others.push_back(operand.path);
                        }
                      };
                    });
  if (code != 0) {
    throw Error(static_cast<Fault>(code), "not every file could be read, so nothing was done");
  }
  return files;
}

void report_notes(const bsds::Notes& notes, const Arguments& arguments, Context& context) {
  for (const std::string& note : arguments.has(kQuiet) ? std::span<const std::string>() : notes) {
    complain(context, note);
  }
}

}  // namespace arclog::cli
