#pragma once

#include <list>

#include "tools/remote/range_cache.h"

namespace arclog::remote {

/// Shows remote vaults as local folders, so that all code that reads a vault can read those. A
/// folder has the remote's names and sizes, and no data: reading a file fetches it by range.
class ShadowFiles final : public FileSystem {
 public:
  struct Options {
    bool reads_whole = false;
    bool writes_back =
        false;  ///< Files that are published, linked or removed there are so on the remote.
  };

  /// All other calls go to `real`.
  explicit ShadowFiles(FileSystem& real) : real_(real) {}
  ShadowFiles(const ShadowFiles&) = delete;
  ShadowFiles& operator=(const ShadowFiles&) = delete;
  ~ShadowFiles() override;

  /// Returns the private folder, which lasts as long as this. No other thread may be using this.
  Path show(const Address& address, const Listing& listing, const Options& options);

  [[nodiscard]] std::string shown(std::string text) const override;
  [[nodiscard]] bool is_remote(const Path& path) const override;

  int open(const Path& path, int flags, mode_t mode) override {
    return real_.open(path, flags, mode);
  }
  ssize_t read(int file, MutableBytes into) override;
  ssize_t pread(int file, MutableBytes into, u64 offset) override;
  ssize_t write(int file, Bytes bytes) override { return real_.write(file, bytes); }
  int fsync(int file) override { return real_.fsync(file); }
  int renameat2(const Path& from, const Path& to, unsigned flags) override;
  int link(const Path& from, const Path& to) override;
  int unlink(const Path& path) override;
  int create_temporary(const Path& path) override { return real_.create_temporary(path); }
  void adopt_temporary(const Path& path) override { real_.adopt_temporary(path); }
  void release_temporary(const Path& path) override { real_.release_temporary(path); }

 private:
  struct Shadow {
    Shadow(Path where, const Address& address, const Listing& listing, const Options& options)
        : root(std::move(where)),
          cache(address, listing, options.reads_whole),
          writes_back(options.writes_back) {}
    Path root;
    RangeCache cache;
    bool writes_back;
  };
  struct Node {
    Shadow* shadow = nullptr;
    std::string name;
    u64 size = 0;
  };

  [[nodiscard]] Node node_of(int file);
  /// Null unless it is to be changed on a remote too.
  [[nodiscard]] std::pair<const Rclone*, std::string> written(const Path& path) const;
  void forget(const Path& path);

  FileSystem& real_;
  std::list<Shadow> shadows_;
  std::mutex mutex_;
  std::map<std::pair<dev_t, ino_t>, Node> nodes_;
};

}  // namespace arclog::remote
