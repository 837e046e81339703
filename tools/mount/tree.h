#pragma once

#include <deque>
#include <map>

#include "codec/base/file_system.h"
#include "codec/base/workers.h"

namespace arclog::mount {

/// A file or a folder of the mount. Its number stays its own, and only a folder's children change.
struct Node {
  size_t number = 0;
  size_t parent = 0;
  Path path;  ///< Empty for a folder.
  struct stat status{};
  u64 stored_size = 0;
  size_t block_size = 0;  ///< 0 for a plain file.
  bool unreadable = false;
};

/// Each archive under its own name. Subfolders stay subfolders. Any thread may use it.
class Tree {
 public:
  static constexpr size_t kRoot = 1;

  /// The paths are absolute. One that is missing is Fault::absent.
  Tree(FileSystem& files, std::vector<std::string> paths, WorkspacePool& pool);

  /// Null for a number that it never gave.
  [[nodiscard]] const Node* node(size_t number) const;
  /// These two look at the disk again if a folder there has changed.
  const Node* find(size_t folder, const std::string& name);
  std::vector<std::pair<std::string, const Node*>> children(size_t folder);
  /// The file whose name comes next in the same folder, or null.
  [[nodiscard]] const Node* after(const Node& file) const;

  [[nodiscard]] size_t files() const;
  [[nodiscard]] size_t largest_block() const;
  /// What was wrong with files, in words.
  [[nodiscard]] std::vector<std::string> problems() const;

 private:
  struct Seen {
    struct stat status{};
    std::string name;  ///< Empty for a file that is not shown.
    Node* node = nullptr;
  };

  void refresh();
  void scan();
  Seen examine(const Path& path, const struct stat& status);
  size_t folder_for(const Path& relative);

  FileSystem& files_;
  std::vector<std::string> paths_;
  WorkspacePool& pool_;
  mutable std::mutex mutex_;
  std::deque<Node> nodes_;
  std::map<size_t, std::map<std::string, size_t>> children_;
  std::map<size_t, size_t> next_;
  std::map<Path, size_t> folders_;
  std::map<Path, Seen> seen_;
  std::map<Path, std::filesystem::file_time_type> watched_;
  std::vector<const std::pair<const Path, Seen>*> newest_;
  std::vector<std::string> problems_;
};

}  // namespace arclog::mount
