#pragma once

#include <optional>

#include "codec/base/file_system.h"

namespace arclog {

/// The room that some spools share: memory up to a limit, and then a private file in TMPDIR that
/// has no name.
class SpoolSpace {
 public:
  explicit SpoolSpace(FileSystem& files, size_t memory = 48 * kMiB)
      : files_(files), memory_(memory) {}

 private:
  friend class Spool;
  struct Segment {
    u64 offset;
    size_t size;
  };

  Segment store(Bytes bytes);
  void load(const Segment& segment, Buffer& into) const;
  void release(const Segment& segment) const;

  FileSystem& files_;
  size_t memory_;
  size_t used_ = 0;
  std::optional<Descriptor> file_;
  u64 end_ = 0;
};

/// A stack of byte strings that may outgrow memory.
class Spool {
 public:
  explicit Spool(SpoolSpace& space) : space_(space) {}
  Spool(const Spool&) = delete;
  Spool& operator=(const Spool&) = delete;
  ~Spool();

  [[nodiscard]] bool empty() const { return top_.empty() && segments_.empty(); }
  /// One entry, of these parts.
  void push(std::initializer_list<Bytes> parts);
  /// It lasts until the next change.
  Bytes back();
  void pop();
  void for_each(bool backward, const std::function<void(Bytes)>& visit) const;

 private:
  SpoolSpace& space_;
  std::vector<SpoolSpace::Segment> segments_;
  Buffer top_;  ///< Each entry has its size before and after it.
};

}  // namespace arclog
