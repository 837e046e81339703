#pragma once

#include <sys/stat.h>

#include <filesystem>
#include <mutex>
#include <set>

#include "codec/base/io.h"

namespace arclog {

using Path = std::filesystem::path;

/// The one seam for the calls that move data or make it durable, so that tests can fail any of
/// them. Each returns what the system call of its name returns, and sets errno.
class FileSystem : public Interface {
 public:
  virtual int open(const Path& path, int flags, mode_t mode);
  virtual ssize_t read(int file, MutableBytes into);
  virtual ssize_t pread(int file, MutableBytes into, u64 offset);
  virtual ssize_t write(int file, Bytes bytes);
  virtual int fsync(int file);
  virtual int close(int file);
  virtual int renameat2(const Path& from, const Path& to, unsigned flags);
  virtual int link(const Path& from, const Path& to);
  virtual int unlink(const Path& path);
  virtual int mkdir(const Path& path, mode_t mode);
  virtual ssize_t getdents64(int folder, MutableBytes into);

  /// Whether a path only stands for one on another system.
  [[nodiscard]] virtual bool is_remote(const Path& /*path*/) const { return false; }
  /// A text with such paths as their users know them.
  [[nodiscard]] virtual std::string shown(std::string text) const { return text; }

  /// Creates a new private file, which `abandon_temporaries` removes until it is released.
  virtual int create_temporary(const Path& path);
  /// The same for a folder that has been made.
  virtual void adopt_temporary(const Path& path);
  virtual void release_temporary(const Path& path);
  /// For a process about to die: removes them all, and blocks whoever would create another.
  void abandon_temporaries();

 private:
  std::mutex mutex_;
  std::set<Path> temporaries_;
};

/// Throws the Error that errno stands for, as in "cannot write: No space left on device".
[[noreturn]] void throw_errno(const std::string& action);

/// Closes a file when it ends.
class Descriptor {
 public:
  Descriptor(FileSystem& files, int number) : files_(files), number_(number) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { close(); }

  [[nodiscard]] int number() const { return number_; }
  [[nodiscard]] struct stat status() const;
  /// Writes them all, or is false with errno.
  [[nodiscard]] bool write(Bytes bytes) const;
  /// False, with errno, if a late write error shows.
  bool close();

 private:
  FileSystem& files_;
  int number_;
};

}  // namespace arclog
