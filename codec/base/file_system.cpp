#include "codec/base/file_system.h"

#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <system_error>
#include <utility>

#include "codec/base/error.h"

namespace arclog {

int FileSystem::open(const Path& path, int flags, mode_t mode) {
  return ::open(path.c_str(), flags | O_CLOEXEC | O_NOCTTY, mode);
}

ssize_t FileSystem::read(int file, MutableBytes into) {
  return ::read(file, into.data(), into.size());
}

ssize_t FileSystem::pread(int file, MutableBytes into, u64 offset) {
  return ::pread(file, into.data(), into.size(), static_cast<off_t>(offset));
}

ssize_t FileSystem::write(int file, Bytes bytes) {
  return ::write(file, bytes.data(), bytes.size());
}
int FileSystem::fsync(int file) { return ::fsync(file); }
int FileSystem::close(int file) { return ::close(file); }

int FileSystem::renameat2(const Path& from, const Path& to, unsigned flags) {
  return ::renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), flags);
}

int FileSystem::link(const Path& from, const Path& to) { return ::link(from.c_str(), to.c_str()); }
int FileSystem::unlink(const Path& path) { return ::unlink(path.c_str()); }

int FileSystem::mkdir(const Path& path, mode_t mode) { return ::mkdir(path.c_str(), mode); }
ssize_t FileSystem::getdents64(int folder, MutableBytes into) {
  return ::getdents64(folder, into.data(), into.size());
}

int FileSystem::create_temporary(const Path& path) {
  const std::lock_guard lock(mutex_);
  const int file = open(path, O_WRONLY | O_CREAT | O_EXCL, S_IRUSR | S_IWUSR);
  if (file >= 0) {
    temporaries_.insert(path);
  }
  return file;
}

void FileSystem::adopt_temporary(const Path& path) {
  const std::lock_guard lock(mutex_);
  temporaries_.insert(path);
}

void FileSystem::release_temporary(const Path& path) {
  const std::lock_guard lock(mutex_);
  temporaries_.erase(path);
}

void FileSystem::abandon_temporaries() {
  mutex_.lock();
  for (const Path& path : temporaries_) {
    if (std::error_code left; unlink(path) != 0) {
      std::filesystem::remove_all(path, left);
    }
  }
}

void throw_errno(const std::string& action) {
  const int code = errno;
  const bool full = code == ENOSPC || code == EDQUOT;
  throw Error(Fault::io, "cannot " + action + ": " + std::generic_category().message(code) +
                             (full ? ". Free some space and run the command again" : ""));
}

struct stat Descriptor::status() const {
  struct stat status{};
  // Not fstat, whose times lack their nanoseconds under qemu for s390x.
  if (fstatat(number_, "", &status, AT_EMPTY_PATH) != 0) {
    throw_errno("examine the file");
  }
  return status;
}

bool Descriptor::write(Bytes bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = files_.write(number_, bytes);
    if (count < 0 && errno != EINTR) {
      return false;
    }
    bytes = bytes.subspan(static_cast<size_t>(std::max<ssize_t>(count, 0)));
  }
  return true;
}

bool Descriptor::close() { return number_ < 0 || files_.close(std::exchange(number_, -1)) == 0; }

}  // namespace arclog
