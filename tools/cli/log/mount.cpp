#include "tools/cli/commands.h"
#include "tools/cli/vault/options.h"
#include "tools/mount/serve.h"

namespace arclog::cli {
namespace {

namespace fs = std::filesystem;

constexpr Option kForeground{"foreground", 'f', "",
                             "serve until interrupted, with errors on standard error"};
constexpr Option kCache{"cache", 0, "SIZE", "the memory for decoded blocks (default 256M)"};
constexpr Option kAllowOther{"allow-other", 0, "",
                             "let other users in, as the files' own permissions allow"};

int mount_logs(const Arguments& given, Context& context) {
  if (given.operands.size() < (given.has(kVault) ? 1 : 2)) {
    throw Error(Fault::usage, "name the logs, and then the folder to mount them on");
  }
  Arguments arguments = given;
  arguments.operands.pop_back();
  if (std::error_code absent; !fs::is_directory(given.operands.back(), absent)) {
    throw Error(Fault::usage, given.operands.back() + " is no folder to mount on");
  }
  const Path folder = fs::canonical(given.operands.back());
  std::vector<std::string> paths = log_paths(arguments, context);
  for (std::string& path : paths) {
    const Path whole = fs::weakly_canonical(fs::absolute(path));
    if (const auto [in_logs, in_folder] = std::ranges::mismatch(whole, folder);
        in_logs == whole.end() || in_folder == folder.end()) {
      throw Error(Fault::usage,
                  fmt::format("{} and the folder to mount on must not lie one in the other", path));
    }
    path = whole;
  }
  mount::Tree tree(context.files, paths, context.pool);
  for (const std::string& problem : tree.problems()) {
    complain(context, problem);
  }
  if (tree.files() == 0 && !arguments.has(kVault)) {
    throw Error(Fault::absent, "found no log and no .arcz file");
  }
  mount::serve(tree, folder,
               {arguments.size(kCache, 256 * kMiB), arguments.threads(), arguments.has(kAllowOther),
                arguments.has(kForeground)},
               context.files, context.pool);
  return 0;
}

}  // namespace

Command mount_command() {
  return {
      "mount",
      "LOGS... DIR",
      "Show archives uncompressed in a folder, read-only",
      R"(Each archive appears under its own name and size, and so do those that arrive later. A damaged block
reads as an I/O error. Only the user who mounts has access. It returns once the mount is there;
'fusermount3 -u DIR' ends it.

Examples:
  arclog mount /archive /mnt/logs
  arclog mount --vault /vault --allow-other --foreground /srv/ftp/logs
)",
      {kVault, kSource, kForeground, kCache, kAllowOther, kThreads},
      mount_logs};
}

}  // namespace arclog::cli
