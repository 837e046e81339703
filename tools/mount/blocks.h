#pragma once

#include <atomic>

#include "codec/base/cache.h"
#include "codec/base/input_file.h"
#include "codec/reader/content.h"
#include "tools/mount/tree.h"

namespace arclog::mount {

/// Reads the mount's files through one cache of decoded blocks. Any thread may use it.
class Blocks {
 public:
  struct Opened {
    Opened(FileSystem& files, const Node& node, WorkspacePool& pool);
    InputFile input;
    Content content;
  };

  /// One client's use of a file, which shows in which direction it reads.
  struct Handle {
    const Node& node;
    std::shared_ptr<const Opened> file;
    std::atomic<u64> last = 0;
    std::atomic<int> streak = 0;  ///< Of neighbouring reads: negative if they go backward.
  };

  /// `budget` is in bytes.
  Blocks(const Tree& tree, FileSystem& files, WorkspacePool& pool, u64 budget, size_t threads);

  /// Throws if the file cannot be read, or is not the one that the node describes.
  std::unique_ptr<Handle> open(const Node& node);
  /// Gives `reply` the bytes, which are fewer only at the file's end. Damage is thrown.
  void read(Handle& handle, u64 offset, size_t size, const std::function<void(Bytes)>& reply);

 private:
  using Key = std::pair<const Node*, u64>;

  void read_ahead(Handle& handle, u64 offset);

  const Tree& tree_;
  size_t capacity_;
  size_t depth_;
  Cache<const Node*, Opened> files_;
  Cache<Key, DecodedBlock> blocks_;
};

}  // namespace arclog::mount
