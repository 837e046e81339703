#pragma once

#include "codec/base/file_system.h"

namespace arclog::test {

/// Asks `before` about each call, by name. A result other than 0 fails the call with that errno.
class HookedFiles final : public FileSystem {
 public:
  explicit HookedFiles(std::function<int(const std::string&)> before)
      : before_(std::move(before)) {}

  int open(const Path& path, int flags, mode_t mode) override {
    return fails("open") ? -1 : FileSystem::open(path, flags, mode);
  }
  ssize_t read(int file, MutableBytes into) override {
    return fails("read") ? -1 : FileSystem::read(file, part(into));
  }
  ssize_t write(int file, Bytes bytes) override {
    return fails("write") ? -1 : FileSystem::write(file, part(bytes));
  }
  int fsync(int file) override { return fails("fsync") ? -1 : FileSystem::fsync(file); }
  int close(int file) override { return FileSystem::close(file) != 0 || fails("close") ? -1 : 0; }
  int renameat2(const Path& from, const Path& to, unsigned flags) override {
    return fails("rename") ? -1 : FileSystem::renameat2(from, to, flags);
  }
  int link(const Path& from, const Path& to) override {
    return fails("link") ? -1 : FileSystem::link(from, to);
  }
  int unlink(const Path& path) override { return fails("unlink") ? -1 : FileSystem::unlink(path); }
  ssize_t pread(int file, MutableBytes into, u64 offset) override {
    return fails("pread") ? -1 : FileSystem::pread(file, part(into), offset);
  }
  int mkdir(const Path& path, mode_t mode) override {
    return fails("mkdir") ? -1 : FileSystem::mkdir(path, mode);
  }
  ssize_t getdents64(int folder, MutableBytes into) override {
    return fails("list") ? -1 : FileSystem::getdents64(folder, into);
  }

 private:
  /// Reads and writes are always short, as they may be.
  template <class Span>
  static Span part(Span bytes) {
    return bytes.first(std::min(bytes.size(), 30 * kKiB));
  }

  bool fails(const std::string& call) {
    const int code = before_(call);
    errno = code;
    return code != 0;
  }

  std::function<int(const std::string&)> before_;
};

}  // namespace arclog::test
