#pragma once

#include <deque>
#include <mutex>

#include "tools/remote/rclone.h"

namespace arclog::remote {

/// Reads a remote's files by range. One run of rclone is slow to start, so where files are read one
/// after the other it fetches more and more of the next ones too: their ends, or their whole bytes.
class RangeCache {
 public:
  /// With `reads_whole`, the first read of a file fetches more than its ends.
  RangeCache(Address address, Listing listing, bool reads_whole)
      : rclone_(std::move(address)), listing_(std::move(listing)), reads_whole_(reads_whole) {}

  [[nodiscard]] const Rclone& rclone() const { return rclone_; }
  /// The range must lie in a file of the listing. Any thread may call it.
  void read(const std::string& name, u64 offset, MutableBytes into);

 private:
  using File = Listing::const_iterator;
  using Key = std::pair<const std::string*, u64>;
  /// A run of fetches of one kind.
  struct Streak {
    size_t count = 1;
    std::string last;
  };

  [[nodiscard]] Bytes cached(File file, u64 offset) const;
  void fetch(File file, u64 offset, size_t size);
  std::vector<File> batch(File file, Streak& streak, u64 most_each);
  /// From an offset or, with none, at the end.
  void fetch_all(std::span<const File> files, std::optional<u64> offset, u64 most);
  void keep(File file, u64 offset, std::string_view bytes);

  Rclone rclone_;
  Listing listing_;
  bool reads_whole_;
  std::mutex mutex_;
  std::map<Key, std::string> pieces_;
  std::deque<Key> order_;
  size_t used_ = 0;
  u64 tail_ = 4 * kKiB;  ///< What has been enough for a summary.
  File wanted_;
  Streak ends_;
  Streak bodies_;
  int failures_ = 0;  ///< In a row.
  std::string failure_;
};

}  // namespace arclog::remote
