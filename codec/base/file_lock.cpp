#include "codec/base/file_lock.h"

#include <fcntl.h>
#include <sys/file.h>

#include "codec/base/error.h"

namespace arclog {

FileLock::FileLock(FileSystem& files, const Path& path, Mode mode) {
  const bool shared = mode == Mode::shared;
  for (;;) {
    // NFS gives an exclusive lock only on a file that is open for writing.
    const int number = files.open(path, shared ? O_RDONLY : O_RDWR, 0);
    if (number < 0 && errno == ENOENT) {
      throw Error(Fault::absent, "no such file");
    }
    if (number < 0) {
      throw_errno("lock " + path.string());
    }
    const Descriptor& file = file_.emplace(files, number);
    while (flock(number, shared ? LOCK_SH : LOCK_EX | (mode == Mode::alone ? LOCK_NB : 0)) != 0) {
      if (errno == EWOULDBLOCK) {
        throw Error(Fault::conflict, "another process is working on it");
      }
      if (errno != EINTR) {
        throw_errno("lock " + path.string());
      }
    }
    const struct stat locked = file.status();
    if (struct stat named{}; stat(path.c_str(), &named) == 0 && named.st_dev == locked.st_dev &&
                             named.st_ino == locked.st_ino) {
      return;
    }
  }
}

}  // namespace arclog
