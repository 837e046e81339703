#pragma once

#include <optional>

#include "codec/base/file_system.h"

namespace arclog {

/// An advisory lock on the file that a path names, which ends with its holder's process. The
/// holder may replace the file by renaming: whoever waits then locks the new one.
class FileLock {
 public:
  /// `alone` is exclusive, but does not wait: another holder is Fault::conflict.
  enum class Mode : u8 { shared, exclusive, alone };

  /// Waits for the lock. A missing file is Fault::absent.
  FileLock(FileSystem& files, const Path& path, Mode mode);

 private:
  std::optional<Descriptor> file_;
};

}  // namespace arclog
