#pragma once

#include "tools/mount/tree.h"

namespace arclog::mount {

struct MountOptions {
  u64 cache = 0;  ///< In bytes.
  size_t threads = 1;
  bool allow_other = false;  ///< Others then have the access that the files themselves give.
  bool foreground = false;
};

/// Mounts the tree, read-only, and serves it until it is unmounted or a signal comes. Unless it is
/// to stay in the foreground, the calling process ends with 0 once the mount is there.
void serve(Tree& tree, const Path& folder, const MountOptions& options, FileSystem& files,
           WorkspacePool& pool);

}  // namespace arclog::mount
