#include "tools/vault/restore.h"

#include "codec/framing/luw/names.h"
#include "tools/cli/commands.h"
#include "tools/cli/vault/options.h"
#include "tools/vault/luw_logs.h"
#include "tools/vault/read_ahead.h"
#include "tools/vault/stage.h"

namespace arclog::cli {
namespace {

constexpr Option kFrom{"from", 0, "POINT", "stage the log from this point on"};
constexpr Option kTo{"to", 0, "POINT", "stage the log up to this point"};
constexpr Option kFolder{"output", 'o', "DIR", "the folder to stage it in"};
constexpr Option kAhead{"ahead", 0, "N",
                        "decode the next N WAL segments too (default: 4 for a server)"};

/// PostgreSQL takes any code up to 125 for the end of the log.
constexpr int kFailed = 200;
constexpr int kAbsent = 1;
/// The names that PostgreSQL has its restore command write to.
constexpr std::string_view kServerSegment = "RECOVERYXLOG";
constexpr std::string_view kServerHistory = "RECOVERYHISTORY";
constexpr u64 kUsualAhead = 4;
constexpr u64 kMostAhead = 64;

int restore_named(const vault::Vault& vault, const Arguments& arguments, Context& context) {
  arguments.expect_operands(2);
  const std::string& name = arguments.operands[0];
  const std::optional<Path> stored =
      luw::is_log_name(name) ? vault::find_log(vault, name, 0, context.pool) : vault.path_of(name);
  Path path = arguments.operands[1];
  if (std::error_code absent; std::filesystem::is_directory(path, absent)) {
    path /= name;
  }
  const size_t threads = arguments.threads();
  const u64 ahead = arguments.number(kAhead, 0, kMostAhead)
                        .value_or(path.filename() == kServerSegment ? kUsualAhead : 0);
  const bool reads_ahead = ahead != 0 && path != "-";
  vault::ReadAhead cache(vault, path, context.pool);
  const bool found =
      (stored && luw::is_log_name(name)) || (vault::is_stored(vault, name, context.pool) && stored);
  // A server asks for history files before it starts to replay, and when it has finished.
  if ((reads_ahead && !found) || path.filename() == kServerHistory) {
    cache.clear();
  }
  if (!found || !stored) {
    if (!arguments.has(kQuiet)) {
      complain(context,
               fmt::format("{} is not in {}the vault {}", name,
                           stored ? "" : "the latest log chain of ", vault.folder().string()));
    }
    return kAbsent;
  }
  if (path.filename() == kServerSegment) {
    vault::require_own_wal(vault, name, context.pool);
  }
  if (!reads_ahead || !cache.deliver(name)) {
    OutputFile out = path == "-" ? OutputFile(context.files, context.output)
                                 : OutputFile(context.files, path, true, Durability::cached);
    vault::restore_file(context.files, *stored, out, {context.pool, threads});
  }
  if (const auto next = reads_ahead ? cache.plan(name, ahead) : std::vector<std::string>{};
      !next.empty()) {
    context.detach([&] { cache.decode(next); });
  }
  return 0;
}

/// From the first copy that is sound. A file that is there already and the same is left.
bool stage_file(const vault::Track& copies, const Arguments& arguments, Context& context) {
  const Path folder =
      Path(arguments.text(kFolder)) / (arguments.has(kSource) ? "" : copies[0]->source);
  const Path path =
      folder / (copies[0]->series.family == Family::luw ? luw::StoredName(copies[0]->name).plain
                                                        : copies[0]->name);
  for (const vault::Stored* copy : copies) {
    const std::optional<Error> failure = attempt([&] {
      std::filesystem::create_directories(folder);
      if (!present(path) || !vault::holds_original(InputFile(context.files, path), copy->path,
                                                   context.files, context.pool)) {
        OutputFile out(context.files, path, arguments.has(kForce));
        vault::restore_file(context.files, copy->path, out, {context.pool, arguments.threads()});
      }
    });
    if (!failure) {
      print(context, arguments.has(kQuiet) ? "" : printable(path.string()) + "\n");
      return true;
    }
    complain(context, failure->what());
    if (failure->fault() == Fault::conflict) {
      break;
    }
  }
  return false;
}

int restore_range(const vault::Vault& vault, const Arguments& arguments, Context& context) {
  arguments.expect_operands(0);
  std::ignore = arguments.required(kFolder);
  const vault::Contents contents(vault, {context.pool, arguments.threads()});
  std::vector<const vault::Log*> logs = contents.choose(arguments.text(kLog));
  const auto point_of = [&](const Option& option,
                            bsds::Edge edge) -> std::optional<bsds::LogPoint> {
    if (!arguments.has(option)) {
      return std::nullopt;
    }
    const vault::Mark mark = vault::Mark::parse(arguments.text(option), contents, logs, edge);
    logs = mark.logs;
    return mark.point;
  };
  const std::optional<bsds::LogPoint> from = point_of(kFrom, bsds::Edge::start);
  const std::optional<bsds::LogPoint> to = point_of(kTo, bsds::Edge::end);
  if (from && to && from->index() == to->index() && *from > *to) {
    throw Error(Fault::usage, "--from lies after --to");
  }
  bool whole = true;
  bool any = false;
  for (const vault::Log* log : logs) {
    const vault::Staging staging = vault::plan_staging(contents, *log, from, to);
    for (const vault::Track& copies : staging.files) {
      whole = stage_file(copies, arguments, context) && whole;
    }
    for (const auto* list : {&staging.notes, &staging.gaps}) {
      for (const std::string& text : *list) {
        complain(context, fmt::format("{}: {}", log->label, text));
      }
    }
    whole = whole && staging.gaps.empty();
    any = any || !staging.files.empty();
  }
  if (!whole) {
    throw Error(Fault::damaged, "not all of the range is staged");
  }
  if (!any) {
    complain(context, "the vault holds no log in that range");
  }
  return any ? 0 : kAbsent;
}

int restore(const Arguments& arguments, Context& context) {
  const vault::Vault vault = open_vault(arguments, context);
  return arguments.has(kFrom) || arguments.has(kTo) || arguments.has(kFolder) || arguments.has(kLog)
             ? restore_range(vault, arguments, context)
             : restore_named(vault, arguments, context);
}

}  // namespace

Command restore_command() {
  return {
      "restore",
      "--vault DIR (NAME DEST | --from POINT --to POINT -o DIR)",
      "Give back a stored file, or stage the archives of a range",
      R"(DEST appears, or is replaced, only once its hash has matched. The exit code is 1 if the vault is
there and NAME is not, unless that is a hole in the WAL. Every other failure gives 200, so that
PostgreSQL stops its recovery and does not take it for the end of the log.
A POINT is a hexadecimal RBA, an LSN, lrsn:HEX, a time (UTC unless it has an offset) or an archive's
name. A range uses copy 2 where copy 1 is missing or damaged.

Examples:
  restore_command = 'arclog restore --vault /vault %f %p'
  arclog restore --vault /vault DB2P.ARCHLOG1.A0004711 /upload
  arclog restore --vault /vault --from 2026-11-17T08:00Z --to 2026-11-17T15:00Z -o /upload
)",
      {kVault, kSource, kFrom, kTo, kFolder, kLog, kAhead, kThreads, kForce, kQuiet},
      restore,
      kFailed};
}

}  // namespace arclog::cli
