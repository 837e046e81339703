#include "tools/vault/luw_logs.h"

#include "codec/framing/luw/names.h"
#include "codec/reader/link_volumes.h"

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
  std::vector<Stored> files;
  for (const std::string& file : present(vault.folder())
                                     ? list_folder(vault.files(), vault.folder())
                                     : std::vector<std::string>{}) {
    if (Path(file).extension() == kArchiveSuffix &&
        luw::StoredName(Path(file).stem().string()).number()) {
      files.push_back(Stored::read(vault.files(), vault.folder() / file, vault.source(), pool));
    }
  }
  const Stored* latest = nullptr;
  const auto age = [](const Stored& it) {
    return std::tuple(luw::StoredName(it.name).chain, luw::StoredName(it.name).version);
  };
  for (const Stored& file : files) {
    if (luw::StoredName(file.name).plain == name) {
      if (const std::optional<Error>& failure = file.failure) {
        throw Error(failure->fault(), fmt::format("{}: {}", file.path.string(), failure->what()));
      }
      latest = latest == nullptr || age(*latest) < age(file) ? &file : latest;
    }
  }
  // A file that shows no place, as an encrypted one, cannot be judged.
  if (latest == nullptr || !latest->placed()) {
    return latest != nullptr ? std::optional(latest->path) : std::nullopt;
  }
  std::vector<reader::Volume> volumes;
  std::set<reader::Chain> chains;
  for (const Stored& file : files) {
    if (file.placed() && file.series == latest->series) {
      reader::place(file.summary, volumes.emplace_back(reader::Volume{file.path, file.name}));
      chains.insert(reader::chain_of(volumes.back()));
    }
  }
  const size_t place = chains.size() - 1 - std::min<u64>(back, chains.size() - 1);
  reader::follow_chain(volumes, chains.rbegin()->first != 0
                                    ? std::next(chains.begin(), static_cast<i64>(place))->first
                                    : static_cast<u32>(place));
  std::ranges::sort(volumes, std::greater(), reader::chain_of);
  const auto found = std::ranges::find(
      volumes, name, [](const reader::Volume& it) { return luw::StoredName(it.name).plain; });
  return found != volumes.end() ? std::optional(found->path) : std::nullopt;
}

std::string name_in_tree(const Path& file) {
  const std::string chain = fs::absolute(file).lexically_normal().parent_path().filename();
  const std::string name = file.filename();
  return luw::is_log_name(name) && luw::chain_number(chain) > 0U ? name + "~" + chain : name;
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
