#include "tools/vault/luw_logs.h"

#include "codec/framing/luw/names.h"

namespace arclog::vault {
namespace {

namespace fs = std::filesystem;

bool is_node(const Path& folder) { return luw::is_numbered(folder.filename().string(), "NODE", 4); }
bool is_stream(const Path& folder) {
  return luw::is_numbered(folder.filename().string(), "LOGSTREAM", 4);
}

}  // namespace

std::vector<u32> versions_of(const Vault& vault, const std::string& name) {
  // Earlier ones may have expired.
  constexpr u32 kMostAbsent = 16;
  std::vector<u32> found;
  for (u32 version = 1; version <= (found.empty() ? 0 : found.back()) + kMostAbsent; ++version) {
    if (present(vault.path_of(luw::versioned(name, version)))) {
      found.push_back(version);
    }
  }
  return found;
}

std::optional<Path> find_log(const Vault& vault, const std::string& name, u64 back,
                             WorkspacePool& pool) {
  std::map<std::optional<u32>, Path> by_chain;
  for (const u32 version : versions_of(vault, name)) {
    const Stored file = Stored::read(vault.files(), vault.path_of(luw::versioned(name, version)),
                                     vault.source(), pool);
    if (file.failure) {
      throw Error(file.failure->fault(),
                  fmt::format("{}: {}", file.path.string(), file.failure->what()));
    }
    by_chain[file.summary.stream.member] = file.path;
  }
  return by_chain.empty()
             ? std::nullopt
             : std::optional(std::next(by_chain.rbegin(),
                                       static_cast<i64>(std::min<u64>(back, by_chain.size() - 1)))
                                 ->second);
}

std::vector<std::string> list_disk_tree(const Path& root) {
  constexpr int kDeepest = 5;
  std::vector<std::string> found;
  std::error_code unlisted;
  for (fs::recursive_directory_iterator walk(root, fs::directory_options::skip_permission_denied,
                                             unlisted);
       walk != fs::end(walk); walk.increment(unlisted)) {
    const Path& path = walk->path();
    if (walk.depth() >= kDeepest) {
      walk.disable_recursion_pending();
    }
    if (walk.depth() != 0 && luw::is_log_name(path.filename().string()) && source_in_tree(path)) {
      found.push_back(path.lexically_relative(root));
    }
  }
  return found;
}

std::optional<std::string> source_in_tree(const Path& file) {
  const Path chain = fs::absolute(file).lexically_normal().parent_path();
  const Path stream = chain.parent_path();
  const Path node = is_stream(stream) ? stream.parent_path() : stream;
  if (!luw::chain_number(chain.filename().string()) || !is_node(node)) {
    return std::nullopt;
  }
  const Path database = node.parent_path();
  return fmt::format("{}.{}.{}{}", database.parent_path().filename().string(),
                     database.filename().string(), node.filename().string(),
                     node != stream && stream.filename() != "LOGSTREAM0000"
                         ? "." + stream.filename().string()
                         : "");
}

bool is_active_log(const Path& file) {
  if (!luw::is_log_name(file.filename().string())) {
    return false;
  }
  std::error_code absent;
  const Path folder = fs::weakly_canonical(folder_of(file), absent);
  const auto has_sign = [](const Path& where) {
    return std::ranges::any_of(
        std::array{"SQLLPATH.TAG", "SQLOGCTL.LFH", "SQLOGCTL.LFH.1", "SQLOGMIR.LFH"},
        [&](const char* name) { return present(where / name); });
  };
  return is_stream(folder) || is_node(folder) || folder.filename() == "SQLOGDIR" ||
         has_sign(folder) || has_sign(folder.parent_path());
}

}  // namespace arclog::vault
