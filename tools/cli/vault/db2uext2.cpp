#include <cstdlib>

#include "codec/base/settings.h"
#include "codec/framing/luw/names.h"
#include "tools/cli/commands.h"
#include "tools/cli/report.h"
#include "tools/remote/shipper.h"
#include "tools/vault/luw_logs.h"
#include "tools/vault/offload.h"
#include "tools/vault/restore.h"

namespace arclog::cli {
namespace {

/// Db2's own. It tries again after kOperator, and suspends requests for five minutes after the
/// others.
enum Code : u8 { kOperator = 8, kSoftware = 16, kParameters = 20, kSystem = 28 };

struct Call {
  std::map<std::string, std::string> flags;
  Path vault;
  u64 chains_back = 0;

  [[nodiscard]] std::string flag(const std::string& name) const {
    if (!flags.contains(name) || flags.at(name).empty()) {
      throw Error(Fault::usage, name + " is needed, with its value joined to it");
    }
    return flags.at(name);
  }
};

void read_config(const Path& path, Call& call, Context& context) {
  concerning(path, [&] {
    for (const Setting& setting : read_settings(InputFile(context.files, path).read_all(kMiB))) {
      if (setting.path() == "vault") {
        call.vault = setting.text();
      } else if (setting.path() == "chains_back") {
        call.chains_back = setting.whole(1000);
      } else {
        setting.fail("is neither vault nor chains_back");
      }
    }
  });
}

Call read_call(const std::vector<std::string>& words, Context& context) {
  Call call;
  for (size_t at = 0; at < words.size(); ++at) {
    if (words[at] == "--vault" && at + 1 < words.size()) {
      call.vault = words[++at];
    } else if (words[at] == "--config" && at + 1 < words.size()) {
      if (present(words[++at])) {
        read_config(words[at], call, context);
      }
    } else if (words[at].size() >= 3 && words[at][0] == '-') {
      call.flags[words[at].substr(0, 3)] = words[at].substr(3);
    } else {
      // The word is not shown, since it may be part of a password.
      throw Error(Fault::usage, "each argument is a flag with its value joined to it");
    }
  }
  // NOLINTNEXTLINE(concurrency-mt-unsafe)
  if (const char* named = std::getenv("ARCLOG_VAULT"); call.vault.empty() && named != nullptr) {
    call.vault = named;
  }
  if (call.vault.empty() || call.flags.contains("-SP")) {
    throw Error(Fault::usage,
                call.vault.empty()
                    ? "name the vault in db2uext2.toml beside the program, or in ARCLOG_VAULT"
                    : "logs on raw devices are not supported");
  }
  return call;
}

int serve(const Arguments& arguments, Context& context) {
  const Call call = read_call(arguments.operands, context);
  const std::string request = call.flag("-RQ");
  const std::string name = call.flag("-LN");
  const std::string node = call.flag("-NN");
  if ((request != "ARCHIVE" && request != "RETRIEVE") || !luw::is_log_name(name)) {
    throw Error(Fault::usage, "-RQ is ARCHIVE or RETRIEVE, and -LN a name such as S0000123.LOG");
  }
  const Path path = Path(call.flag("-LP")) / name;
  const std::string source = fmt::format("{}.NODE{:0>4}", call.flag("-DB"),
                                         node.starts_with("NODE") ? node.substr(4) : node);
  vault::require_name(source, "a source");
  std::unique_ptr<vault::Vault> vault;
  if (const std::optional<Error> failure = attempt(
          [&] { vault = std::make_unique<vault::Vault>(context.files, call.vault, source); })) {
    complain(context, failure->what());
    return kOperator;
  }
  const Workers workers{context.pool, arguments.threads()};
  if (request == "ARCHIVE") {
    concerning(path, [&] {
      const vault::Offloaded result =
          vault::offload(*vault, InputFile(context.files, path), name,
                         {.parity = vault->settings().parity, .keeps_versions = true}, workers);
      remote::ship_synchronously(*vault, result.file, context.pool);
    });
  } else if (const std::optional<Path> stored =
                 vault::find_log(*vault, name, call.chains_back, context.pool)) {
    OutputFile out(context.files, path, true);
    vault::restore_file(context.files, *stored, out, workers);
  } else {
    // Db2 takes that for the end of the log, so the vault must still be there.
    std::ignore = vault::Vault(context.files, call.vault, "");
  }
  return 0;
}

int user_exit(const Arguments& arguments, Context& context) {
  int code = 0;
  const std::optional<Error> failure = attempt([&] { code = serve(arguments, context); });
  if (!failure) {
    return code;
  }
  complain(context, failure->what());
  return failure->fault() == Fault::usage      ? kParameters
         : failure->fault() == Fault::conflict ? kSoftware
                                               : kSystem;
}

}  // namespace

Command db2uext2_command() {
  return {
      "db2uext2",
      "[--vault DIR] -RQ... -DB... -NN... -LP... -LN...",
      "Be Db2 LUW's user exit, which archives log files to a vault and retrieves them",
      R"(Link the program as sqllib/adm/db2uext2, and put db2uext2.toml beside that, with vault = "DIR". The
arguments and exit codes are Db2's. A file that is not in the vault gives 0, and nothing is created.

Examples:
  arclog db2uext2 --vault /vault -OSLinux -RLSQL11050 -RQARCHIVE -DBSAMPLE -NNNODE0000 -LP/logs/ -LNS0000123.LOG
)",
      {},
      user_exit,
      kSoftware,
      true};
}

}  // namespace arclog::cli
