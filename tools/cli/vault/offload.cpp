#include "tools/vault/offload.h"

#include "bsds/deck/editor.h"
#include "bsds/edits.h"
#include "bsds/inventory_file.h"
#include "tools/cli/bsds/inputs.h"
#include "tools/cli/commands.h"
#include "tools/cli/conversion.h"
#include "tools/remote/shipper.h"
#include "tools/vault/dictionaries.h"
#include "tools/vault/inbox.h"
#include "tools/vault/luw_logs.h"
#include "tools/vault/neighbours.h"

namespace arclog::cli {
namespace {

constexpr Option kRemove{"rm", 0, "", "remove each file once it is durable in the vault"};
constexpr Option kInventory{"inventory", 0, "FILE", "add each Db2 archive to this inventory"};
constexpr Option kUnwrap{"unwrap", 0, "", "of an XMIT or RDW file, store only the log inside"};
constexpr Option kWatch{"watch", 0, "DIR", "store and remove the files that are renamed into DIR"};
constexpr Option kOnce{"once", 0, "", "with --watch: take what is there, and end"};

std::string describe(const vault::Offloaded& result) {
  constexpr std::array kVerbs{"stored", "is stored already", "completes the stored file",
                              "replaces the damaged stored file"};
  const vault::Stored& file = result.file;
  return fmt::format(
      "{}: {}, {} -> {} ({:.2f}x)", file.label(), kVerbs.at(static_cast<size_t>(result.arrival)),
      human_size(file.summary.size), human_size(file.stored_size),
      static_cast<double>(file.summary.size) / static_cast<double>(file.stored_size));
}

class Offloader {
 public:
  Offloader(const Arguments& arguments, Context& context)
      : arguments_(arguments),
        context_(context),
        vault_(open_vault(arguments, context)),
        site_(read_site(arguments, context)),
        placement_(read_placement(arguments)),
        options_{.codec = chosen_codec(arguments),
                 .parity = chosen_parity(arguments).value_or(vault_.settings().parity),
                 .logs_only = arguments.has(kWatch),
                 .unwrap = arguments.has(kUnwrap)} {}

  int store_operands() {
    std::vector<Operand> operands = find_logs(arguments_.operands);
    std::erase_if(operands,
                  [](const Operand& it) { return it.from_folder && it.name() == vault::kMarker; });
    if (std::ranges::any_of(operands, &Operand::standard)) {
      throw Error(Fault::usage,
                  "an archive is stored under its file's name, so a pipe will not do");
    }
    const int code =
        for_each_file(operands, {arguments_.threads(), !arguments_.has(kQuiet)}, context_,
                      [&](const FileJob& job) { return store(job, arguments_.has(kRemove)); });
    follow_up();
    return code;
  }

  int watch() {
    const Path folder = arguments_.required(kWatch);
    vault_.prepare();
    if (std::error_code unknown; std::filesystem::equivalent(folder, vault_.folder(), unknown) ||
                                 present(folder / vault::kMarker)) {
      throw Error(Fault::usage, "the folder to watch cannot be a vault");
    }
    if (vault::is_active_log(folder / "S0000000.LOG")) {
      throw Error(Fault::usage,
                  "that is an active log path of Db2 LUW. Watch its LOGARCHMETH1 DISK: folder, or "
                  "use db2uext2");
    }
    vault::Inbox inbox(context_.files, folder);
    for (int code = 0;;) {
      const vault::Inbox::Look look = inbox.look();
      for (const Path& path : look.misplaced) {
        warn(path,
             "it was written under this name and not renamed, so it may be unfinished. It is "
             "left here: rename it, or send it under a name that ends in .tmp first");
      }
      for (const Path& path : look.ready) {
        code = std::max(code, take(inbox, path));
      }
      follow_up();
      if (look.ready.empty() && !look.settling && arguments_.has(kOnce)) {
        return code;
      }
      if (look.ready.empty()) {
        inbox.wait(look.settling);
      }
    }
  }

 private:
  [[nodiscard]] vault::Vault vault_of(const std::string& source) const {
    return source == vault_.source() ? vault_ : vault::Vault(context_.files, vault_.root(), source);
  }

  Epilogue store(const FileJob& job, bool remove) {
    vault::OffloadOptions options = options_;
    options.on_read = [&](size_t size) { job.progress.advance(size); };
    std::optional<std::string> tree = job.operand.from_folder || arguments_.has(kWatch)
                                          ? vault::source_in_tree(job.operand.path)
                                          : std::nullopt;
    options.keeps_versions = tree.has_value();
    const vault::Vault own = vault_of(
        tree ? vault_.source() + (vault_.source().empty() ? "" : ".") + *tree : vault_.source());
    vault::Offloaded result = vault::offload(
        own, job.input, tree ? vault::name_in_tree(job.operand.path) : job.operand.name(), options,
        job.workers);
    if (const std::optional<Error> failure =
            attempt([&] { remote::ship_synchronously(own, result.file, context_.pool); })) {
      // The file is not bad, so a watch tries it again.
      throw Error(arguments_.has(kWatch) ? Fault::io : failure->fault(), failure->what());
    }
    const auto is_the_stored_file = [&] {
      std::error_code unknown;
      return std::filesystem::equivalent(folder_of(job.operand.path), vault_.folder(), unknown) &&
             job.operand.name() == result.file.path.filename();
    };
    std::optional<Error> stays;
    if (remove) {
      stays = attempt([&] {
        if (is_the_stored_file()) {
          throw Error(Fault::usage, "it is the stored file itself, so it was not removed");
        }
        if (vault::is_active_log(job.operand.path)) {
          throw Error(Fault::usage, "it is in an active log path, so it was not removed");
        }
        job.input.remove(job.operand.path);
      });
    }
    return [this, result = std::move(result), stays, path = job.operand.path]() mutable {
      if (!arguments_.has(kQuiet)) {
        context_.errors << printable(describe(result)) + "\n";
      }
      if (stays) {
        warn(path, stays->what());
      }
      for (const std::string& flaw : result.file.flaws()) {
        warn(result.file.label(), "it is stored as it is, but " + flaw);
      }
      arrived_.push_back(std::move(result.file));
    };
  }

  int take(vault::Inbox& inbox, const Path& path) {
    const int code =
        for_each_file({{path}}, {arguments_.threads()}, context_, [&](const FileJob& job) {
          // The sender may have put a link there since the folder was looked at.
          const std::optional<struct stat> named = status_of(path);
          if (!named || named->st_ino != job.input.status().st_ino || !S_ISREG(named->st_mode)) {
            throw Error(Fault::io, "it was replaced meanwhile");
          }
          return store(job, true);
        });
    const bool is_bad =
        code != 0 && code != static_cast<int>(Fault::io) && code != static_cast<int>(Fault::absent);
    const std::optional<Error> failure = attempt([&] {
      if (is_bad) {
        vault_.require_mounted();
        warn(path, "set aside as " + inbox.set_aside(path).string());
      }
    });
    if (failure) {
      warn(path, failure->what());
    }
    inbox.postpone(path);
    return code;
  }

  /// The archives are durable by now, so nothing here may fail the command.
  void follow_up() {
    std::ranges::sort(arrived_, {}, &vault::Stored::name);
    std::map<vault::SeriesKey, std::vector<bsds::ArchiveFile>> for_inventory;
    for (const vault::Stored& file : arrived_) {
      vault::Fit fit;
      if (const auto failure = attempt(
              [&] { fit = vault::note_arrival(vault_of(file.source), file, context_.pool); })) {
        fit.misfit = std::string("it could not be checked for a gap: ") + failure->what();
      }
      if (!fit.misfit.empty()) {
        warn(file.label(), fit.misfit);
      }
      harvest(file, fit.before ? &*fit.before : nullptr);
      if (arguments_.has(kInventory) && file.series.family == Family::db2z) {
        for_inventory[file.series].push_back(file.as_db2z());
      }
    }
    arrived_.clear();
    for (const auto& series : for_inventory) {
      if (const auto failure = attempt([&] { record(series.second); })) {
        warn(series.second[0].name,
             fmt::format("it is stored, but not in the inventory: {}. Add it with 'arclog bsds "
                         "add-archive'",
                         failure->what()));
      }
    }
  }

  void harvest(const vault::Stored& file, const vault::Stored* before) {
    std::vector<std::string> problems;
    if (const auto failure = attempt(
            [&] { problems = vault::harvest_arrival(vault_, file, before, {context_.pool}); })) {
      problems.emplace_back(failure->what());
    }
    for (const std::string& problem : problems) {
      warn(file.label(),
           fmt::format("it is stored, but not all its dictionaries: {}. See 'arclog dict harvest'",
                       problem));
    }
  }

  void record(std::vector<bsds::ArchiveFile> files) {
    bsds::InventoryEdit edit(context_.files, arguments_.text(kInventory));
    for (bsds::ArchiveFile& file : files) {
      bsds::complete_name(file, edit.inventory());
    }
    bsds::Bsds& map = arguments_.has(kMember)
                          ? bsds::choose_map(edit.inventory(), arguments_.text(kMember))
                          : bsds::owner_of(edit.inventory(), files, {});
    bsds::Placement placement = placement_;
    placement.fill_from(site_.of(map).archives);
    bsds::Notes notes;
    std::vector<bsds::DataSetName> names;
    const bsds::Deck deck =
        bsds::deck_of(bsds::add_archives(map, files, {}, placement, site_.maxarch, names, notes));
    if (!deck.empty()) {
      map = bsds::apply_deck(map, deck, site_.maxarch, notes);
      edit.commit();
    }
    report_notes(notes, arguments_, context_);
  }

  void warn(const std::string& subject, const std::string& text) {
    complain(context_, fmt::format("{}: {}", subject, text));
  }

  const Arguments& arguments_;
  Context& context_;
  vault::Vault vault_;
  bsds::Site site_;
  bsds::Placement placement_;
  vault::OffloadOptions options_;
  std::vector<vault::Stored> arrived_;
};

int offload(const Arguments& arguments, Context& context) {
  if (arguments.has(kWatch) ? !arguments.operands.empty() : arguments.has(kOnce)) {
    throw Error(Fault::usage, "name files, or else give --watch DIR and perhaps --once");
  }
  Offloader offloader(arguments, context);
  return arguments.has(kWatch) ? offloader.watch() : offloader.store_operands();
}

}  // namespace

Command offload_command() {
  return {
      "offload",
      "--vault DIR (FILE... | --watch DIR)",
      "Store archives, and the files that go with them, in a vault",
      R"(The exit code is 0 once each file is verified and durable under its own name. The same bytes again
succeed, and a longer file completes a stored one that is its start. Other bytes under a stored name,
or WAL of another cluster, give 5 and change nothing. A gap before an archive is only reported.
With --watch, senders write to a name that ends in .tmp and then rename it. A file that cannot be
stored is moved to the subfolder 'rejected'.

Examples:
  archive_command = 'arclog offload --vault /vault %p'
  arclog offload --vault /vault --inventory db2p.json DB2P.ARCHLOG1.A0004711
  arclog offload --vault /vault --watch /incoming
)",
      {kVault, kSource, kRemove, kWatch, kOnce, kUnwrap, kParity, kParityPercent, kCodec,
       kInventory, kMember, kVolume, kUnit, kCatalog, kCopy, kSite, kMaxarch, kThreads, kQuiet},
      offload};
}

}  // namespace arclog::cli
