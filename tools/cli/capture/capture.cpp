#include "tools/capture/capture.h"

#include <charconv>

#include "tools/cli/capture/options.h"
#include "tools/cli/commands.h"
#include "tools/cli/rows/mining.h"
#include "tools/vault/holds.h"
#include "tools/vault/points.h"

namespace arclog::cli {
namespace {

constexpr Option kFormat{"format", 0, "NAME", "tables (default) or debezium"};
constexpr Option kEvents{"output", 'o', "FILE", "add Debezium events to this file"};
constexpr Option kPrefix{"topic-prefix", 0, "NAME", "the source's name in those (default arclog)"};
constexpr Option kStart{"start", 0, "MODE", "warmsi (default), warmns or cold"};
constexpr Option kAfter{"after", 0, "POINT", "in a cold start, take only the commits after this"};
constexpr Option kSkipTable{"skip-table", 0, "NAME", "not this table"};
constexpr Option kMembers{"members", 0, "IDS", "wait for these members of the group"};
constexpr Option kInactive{"inactive", 0, "IDS", "do not wait for these, which write no more log"};
constexpr Option kAcceptLoss{"accept-loss", 0, "",
                             "go on past what cannot be captured, and have consumers refresh"};
constexpr Option kCommit{"commit-interval", 0, "SECONDS",
                         "commit so often, and at the log's end (default 30)"};
constexpr Option kPrune{"prune-interval", 0, "SECONDS",
                        "prune at the start and so often (default 300)"};
constexpr Option kRetention{"retention-limit", 0, "MINUTES",
                            "prune even unread changes after this time (default 10080)"};
constexpr Option kNoHold{"no-hold", 0, "", "place no hold in the vault"};

std::set<u32> members_in(const Arguments& arguments, const Option& option) {
  constexpr u64 kMostMembers = 255;
  std::set<u32> members;
  for (const std::string& word : values_of(arguments, option)) {
    members.insert(static_cast<u32>(number_in(word, option, 1, kMostMembers)));
  }
  return members;
}

capture::Options read_options(const Arguments& arguments, Context& context) {
  const std::map<std::string, capture::Start> starts{{"warmsi", capture::Start::warmsi},
                                                     {"warmns", capture::Start::warmns},
                                                     {"cold", capture::Start::cold}};
  const auto start = starts.find(arguments.text(kStart, "warmsi"));
  const std::string format = arguments.text(kFormat, "tables");
  if (start == starts.end() || (format != "tables" && format != "debezium")) {
    throw Error(Fault::usage, start == starts.end() ? "--start takes warmsi, warmns or cold"
                                                    : "--format takes tables or debezium");
  }
  capture::Options options{
      .database = format == "tables" || arguments.has(kDb) ? arguments.required(kDb) : "",
      .start = start->second,
      .members = {members_in(arguments, kMembers), members_in(arguments, kInactive)},
      .accepts_loss = arguments.has(kAcceptLoss),
      .commit_interval = interval(arguments, kCommit, 30),
      .prune_interval = interval(arguments, kPrune, 300),
      .retention_limit = std::chrono::minutes(
          arguments.number(kRetention, 0, kMostDays * 24 * 60).value_or(10080)),
      .note = [&](const std::string& text) { complain(context, text); }};
  if (format == "debezium") {
    options.events = {arguments.text(kEvents, "-") != "-" ? arguments.required(kEvents) : "",
                      context.output, arguments.has(kForce), arguments.text(kPrefix, "arclog")};
  } else if (arguments.has(kEvents)) {
    throw Error(Fault::usage, "-o is for --format debezium");
  }
  std::ignore = arguments.required(kTables);
  return options;
}

/// In each vault that has some of the logs, however it was named.
void place_holds(const std::set<Path>& folders, const Path& database, const std::string& name,
                 Lrsn from, FileSystem& files) {
  std::map<Path, std::set<std::string>> sources;
  for (const Path& named : folders) {
    if (const Path folder = std::filesystem::canonical(named); present(folder / vault::kMarker)) {
      sources[folder].insert("");
    } else if (present(folder.parent_path() / vault::kMarker)) {
      sources[folder.parent_path()].insert(folder.filename());
    }
  }
  for (const auto& [root, names] : sources) {
    concerning(
        "cannot place a hold, which --no-hold does without",
        [&, source = names.size() == 1 ? *names.begin() : "", root = root] {
          const vault::Vault vault(files, root, source);
          const auto lock = vault.lock();
          vault::place_hold(
              vault,
              {name, source, "", from != Lrsn{} ? vault::format_point(from) : "",
               "capture to " + std::filesystem::absolute(database).string(), to_string(now())},
              true);
        });
  }
}

class Capturing {
 public:
  Capturing(const Arguments& arguments, Context& context)
      : arguments_(arguments), context_(context), options_(read_options(arguments, context)) {}

  void round() try { look(); } catch (const Error& error) {
    if (capture_) {
      attempt([&, &it = *capture_] { it.record_failure(error.what()); });
    }
    throw;
  }

  [[nodiscard]] int exit_code() const { return has_lost_ ? 1 : 0; }

 private:
  void look() {
    Reading reading(arguments_, context_);
    if (!capture_ && arguments_.has(kDb) && present(options_.database)) {
      capture_.emplace(options_, context_.files);
    }
    if (capture_ && !capture_->state().receiver.empty()) {
      reading.anchor({capture_->state().receiver_number, capture_->state().receiver});
    }
    const std::string awaited = awaited_in(reading);
    const bool follows = arguments_.has(kFollow);
    if (std::exchange(awaited_, awaited) != awaited && !awaited.empty()) {
      if (follows || !folders_.empty()) {
        opened().wait(awaited, holder());
      }
      if (!follows) {
        throw Error(Fault::absent, awaited);
      }
      report_notes({"waiting, since " + awaited}, arguments_, context_);
      extents_.clear();
    }
    if (awaited.empty() && is_new(reading.logs())) {
      run(reading);
    } else if (capture_ && !extents_.empty()) {
      capture_->prune_if_due();
    }
  }

  capture::Capture& opened() {
    return capture_ ? *capture_ : capture_.emplace(options_, context_.files);
  }

  capture::Holder holder() {
    return [this](const std::string& name, Lrsn from) {
      if (arguments_.has(kDb) && !arguments_.has(kNoHold)) {
        place_holds(folders_, options_.database, name, from, context_.files);
      }
    };
  }

  std::string awaited_in(Reading& reading) {
    try {
      std::ignore = rows::family_of_rows(reading.logs());
    } catch (const Error& error) {
      if (error.what() != reader::kNoLog) {
        throw;
      }
      for (const std::string& path :
           arguments_.has(kFollow) ? log_paths(arguments_, context_) : std::vector<std::string>{}) {
        folders_.insert(path);
      }
      return "there is no archive log here";
    }
    for (const reader::Log& log : reading.logs().all()) {
      for (const reader::Volume& volume : log.plan().volumes) {
        folders_.insert(folder_of(volume.path));
      }
    }
    return capture::awaited(reading.logs(), capture_ ? capture_->state() : capture::State{},
                            options_.members);
  }

  bool is_new(const reader::Logs& logs) {
    std::vector<std::pair<Range<Rba>, size_t>> extents;
    for (const reader::Log& log : logs.all()) {
      extents.emplace_back(log.rbas(), log.plan().volumes.size());
    }
    return std::exchange(extents_, extents) != extents;
  }

  void run(Reading& reading) {
    const reader::Logs& logs = reading.logs();
    const rows::BodyLayout layout = read_layout(arguments_, context_);
    const rows::Catalog catalog = read_catalog(arguments_, reading, context_);
    rows::DictionaryStore store(context_.files, dictionary_store(arguments_, context_));
    std::vector<bool> wanted =
        recovery::ChangeFilter{.tables = values_of(arguments_, kTable)}.tables_in(catalog);
    const std::vector<bool> skipped =
        recovery::ChangeFilter{.tables = values_of(arguments_, kSkipTable)}.tables_in(catalog);
    for (size_t at = 0; at < skipped.size(); ++at) {
      wanted.resize(skipped.size(), true);
      wanted[at] = wanted[at] && !skipped[at];
    }
    capture::Capture& capture = opened();
    capture::Round round{
        {logs, {}, catalog, wanted, layout, store, {}}, reading.clock(), {}, holder()};
    if (arguments_.has(kAfter) && capture.state().first == capture::Seq{}) {
      round.after = reading.point_in_log(arguments_.text(kAfter), bsds::Edge::end);
    }
    capture::Tally tally;
    try {
      capture.run(round, tally);
    } catch (const capture::Stop&) {
      report(tally);
      throw;
    }
    std::ignore = reading.finish();
    report(tally);
    if (const std::optional<Lrsn> horizon = capture::horizon_of(logs, options_.members)) {
      report_notes(
          {fmt::format("commits from LRSN {} on wait for each active member's next archive",
                       to_string(*horizon))},
          arguments_, context_);
    }
  }

  void report(const capture::Tally& tally) {
    if (tally.cut.count != 0) {
      complain(context_,
               fmt::format("{} left out, since each began before the log that was read: {}",
                           counted(tally.cut.count, "unit"), tally.cut.text()));
    }
    if (tally.whole_from != capture::Seq{}) {
      complain(context_, fmt::format("the history is whole only after {}, so a consumer needs a "
                                     "copy of the source from there or later",
                                     to_string(tally.whole_from)));
      // Nothing else tells a reader of events.
      has_lost_ = has_lost_ || options_.events;
    }
    if (tally.lost.count != 0) {
      complain(context_, fmt::format("went on past {}, so each consumer needs a full refresh: {}",
                                     counted(tally.lost.count, "fault"), tally.lost.text()));
      has_lost_ = true;
    }
    report_notes({fmt::format("captured {} in {}", counted(tally.changes, "change"),
                              counted(tally.units, "unit"))},
                 arguments_, context_);
  }

  const Arguments& arguments_;
  Context& context_;
  capture::Options options_;
  std::optional<capture::Capture>
      capture_;  ///< A new database is made only once the inputs are read.
  std::vector<std::pair<Range<Rba>, size_t>> extents_;  ///< Of the logs in the last run.
  std::set<Path> folders_;  ///< Those that archives are in, or are to come to.
  std::string awaited_;
  bool has_lost_ = false;
};

int run_capture(const Arguments& arguments, Context& context) {
  Capturing capturing(arguments, context);
  in_rounds(arguments, [&] { capturing.round(); });
  return capturing.exit_code();
}

}  // namespace

std::chrono::milliseconds interval(const Arguments& arguments, const Option& option,
                                   double otherwise) {
  constexpr double kLongest = 1e8;
  const std::string word = arguments.text(option, fmt::to_string(otherwise));
  double seconds = -1;
  if (*std::from_chars(word.data(), word.data() + word.size(), seconds).ptr != 0 ||
      !std::isfinite(seconds) || seconds < 0 || seconds > kLongest) {
    throw Error(Fault::usage,
                fmt::format("--{} takes a number of seconds, not '{}'", option.name, word));
  }
  return std::chrono::round<std::chrono::milliseconds>(std::chrono::duration<double>(seconds));
}

Command capture_command() {
  return {
      "capture",
      "LOGS... --catalog FILE --db FILE",
      "Write committed changes to CD tables, or as Debezium events",
      R"(Each run goes on where the last one ended or was killed. It stops at a gap, and at a change that it
cannot capture. In a vault it holds the archives that it still needs. A cold start empties the database.
See also 'arclog capture apply' and 'arclog capture status'.

Examples:
  arclog capture --vault /vault --catalog catalog.csv --db capture.db --follow
  arclog capture /archive --catalog catalog.csv --db events.db --format debezium -o events.jsonl
)",
      reading_options({kTables, kDb,        kFollow,   kTable,      kSkipTable, kDictionaries,
                       kLayout, kFormat,    kEvents,   kForce,      kPrefix,    kStart,
                       kAfter,  kMembers,   kInactive, kAcceptLoss, kCommit,    kSleep,
                       kPrune,  kRetention, kNoHold}),
      run_capture};
}

}  // namespace arclog::cli
