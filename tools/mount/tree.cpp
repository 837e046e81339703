#include "tools/mount/tree.h"

#include <fmt/format.h>
#include <unistd.h>

#include <climits>

#include "codec/base/folder.h"
#include "codec/container/archive.h"
#include "codec/reader/log_file.h"

namespace arclog::mount {
namespace {

namespace fs = std::filesystem;

bool is_plain_name(const std::string& name) {
  return !name.empty() && name.size() <= NAME_MAX && name != "." && name != ".." &&
         name.find_first_of(std::string_view("/\0", 2)) == std::string::npos;
}

bool same_file(const struct stat& a, const struct stat& b) {
  return a.st_ino == b.st_ino && a.st_size == b.st_size && a.st_ctim.tv_sec == b.st_ctim.tv_sec &&
         a.st_ctim.tv_nsec == b.st_ctim.tv_nsec;
}

fs::file_time_type changed_at(const Path& folder) {
  std::error_code gone;
  return fs::last_write_time(folder, gone);
}

}  // namespace

Tree::Tree(FileSystem& files, std::vector<std::string> paths, WorkspacePool& pool)
    : files_(files), paths_(std::move(paths)), pool_(pool), nodes_(kRoot) {
  for (const std::string& path : paths_) {
    if (!present(path)) {
      throw Error(Fault::absent, path + ": no such file");
    }
  }
  folder_for("");
  scan();
}

size_t Tree::folder_for(const Path& relative) {
  size_t folder = kRoot;
  Path reached;
  for (const Path& part : relative.empty() ? Path(".") : "." / relative) {
    const auto [known, fresh] = folders_.try_emplace(reached /= part, nodes_.size());
    if (fresh) {
      Node& node = nodes_.emplace_back(Node{known->second, folder});
      node.status.st_ino = node.number;
      node.status.st_mode = S_IFDIR | 0555;
      node.status.st_nlink = 2;
      node.status.st_uid = getuid();
      node.status.st_gid = getgid();
      node.status.st_mtime = node.status.st_ctime = time(nullptr);
    }
    if (part != ".") {
      children_[folder][part] = known->second;
    }
    folder = known->second;
  }
  return folder;
}

Tree::Seen Tree::examine(const Path& path, const struct stat& status) {
  Node node{.number = nodes_.size(),
            .path = path,
            .status = status,
            .stored_size = static_cast<u64>(status.st_size)};
  std::string name = path.extension() == kArchiveSuffix ? path.stem() : path.filename();
  try {
    InputFile input(files_, path);
    LogFile file(input, path.filename(), {pool_});
    if (file.compressed()) {
      const container::Archive archive(input.regular(), pool_);
      name = is_plain_name(archive.summary().name) ? archive.summary().name : name;
      node.status.st_size = static_cast<off_t>(archive.summary().size);
      node.block_size = archive.block_size();
    } else if (!file.recognised() && path.extension() != ".history" &&
               !std::ranges::contains(paths_, path.string())) {
      return {status};
    }
  } catch (const Error& error) {
    problems_.push_back(fmt::format("{}: {}", path.string(), error.what()));
    node.unreadable = true;
  }
  node.status.st_ino = node.number;
  node.status.st_nlink = 1;
  node.status.st_mode = S_IFREG | (status.st_mode & 0444);
  node.status.st_blocks = (node.status.st_size + 511) / 512;
  node.status.st_blksize = kMiB;
  return {status, name, &nodes_.emplace_back(std::move(node))};
}

void Tree::scan() {
  children_.clear();
  watched_.clear();
  newest_.clear();
  std::map<Path, Seen> seen;
  for (const std::string& operand : paths_) {
    watched_[operand] = changed_at(operand);
    std::error_code unlisted;
    for (fs::recursive_directory_iterator walk(operand, unlisted); walk != fs::end(walk);
         walk.increment(unlisted)) {
      if (walk->path().filename() == kOwnFolder) {
        walk.disable_recursion_pending();
      } else if (std::error_code gone; walk->is_directory(gone)) {
        watched_[walk->path()] = changed_at(walk->path());
      }
    }
    for (const FoundFile& found : find_files(std::array{operand})) {
      struct stat status{};
      if (stat(found.path.c_str(), &status) != 0 || seen.contains(found.path)) {
        continue;
      }
      const auto old = seen_.find(found.path);
      const Seen& file = seen[found.path] =
          old != seen_.end() && same_file(old->second.status, status) ? old->second
                                                                      : examine(found.path, status);
      if (file.node == nullptr) {
        continue;
      }
      const size_t folder = folder_for(
          found.from_folder ? found.path.lexically_relative(operand).parent_path() : Path());
      // A name that is taken gives way to the file's own, and then to a numbered one.
      std::string name = file.name;
      for (unsigned tries = 1; !children_[folder].try_emplace(name, file.node->number).second;
           ++tries) {
        name = tries == 1 && found.path.extension() == kArchiveSuffix
                   ? found.path.stem().string()
                   : fmt::format("{}~{}", file.name, std::max(tries, 2U));
      }
    }
  }
  seen_ = std::move(seen);
  // A file that is still being written does not change its folder.
  constexpr size_t kMostGrowing = 16;
  for (const auto& file : seen_) {
    newest_.push_back(&file);
  }
  std::ranges::sort(newest_, std::greater(), [](const auto* it) {
    return std::pair(it->second.status.st_ctim.tv_sec, it->second.status.st_ctim.tv_nsec);
  });
  newest_.resize(std::min(newest_.size(), kMostGrowing));
  next_.clear();
  for (const auto& [folder, names] : children_) {
    size_t previous = 0;
    for (const auto& [name, number] : names) {
      next_[std::exchange(previous, number)] = number;
    }
  }
}

void Tree::refresh() {
  const auto has_grown = [](const auto* file) {
    struct stat status{};
    return stat(file->first.c_str(), &status) != 0 || !same_file(status, file->second.status);
  };
  if (std::ranges::any_of(newest_, has_grown) || std::ranges::any_of(watched_, [](const auto& it) {
        return changed_at(it.first) != it.second;
      })) {
    scan();
  }
}

const Node* Tree::node(size_t number) const {
  const std::lock_guard lock(mutex_);
  return number >= kRoot && number < nodes_.size() ? &nodes_[number] : nullptr;
}

const Node* Tree::find(size_t folder, const std::string& name) {
  const std::lock_guard lock(mutex_);
  refresh();
  const auto found = children_[folder].find(name);
  return found != children_[folder].end() ? &nodes_[found->second] : nullptr;
}

std::vector<std::pair<std::string, const Node*>> Tree::children(size_t folder) {
  const std::lock_guard lock(mutex_);
  refresh();
  std::vector<std::pair<std::string, const Node*>> all{
      {".", &nodes_.at(folder)}, {"..", &nodes_.at(nodes_.at(folder).parent)}};
  for (const auto& [name, number] : children_[folder]) {
    all.emplace_back(name, &nodes_[number]);
  }
  return all;
}

const Node* Tree::after(const Node& file) const {
  const std::lock_guard lock(mutex_);
  const auto next = next_.find(file.number);
  return next != next_.end() ? &nodes_[next->second] : nullptr;
}

size_t Tree::files() const {
  const std::lock_guard lock(mutex_);
  return nodes_.size() - kRoot - folders_.size();
}

size_t Tree::largest_block() const {
  const std::lock_guard lock(mutex_);
  return std::ranges::max_element(nodes_, {}, &Node::block_size)->block_size;
}

std::vector<std::string> Tree::problems() const {
  const std::lock_guard lock(mutex_);
  return problems_;
}

}  // namespace arclog::mount
