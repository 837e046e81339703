#pragma once

#include <algorithm>
#include <functional>
#include <utility>

#include "codec/base/bytes.h"

// Where bytes come from and go to. Failures are thrown as Error.
namespace arclog {

class Interface {
 public:
  Interface() = default;
  Interface(const Interface&) = delete;
  Interface& operator=(const Interface&) = delete;
  virtual ~Interface() = default;
};

class Source : public Interface {
 public:
  /// Fills `into` unless the data ends first, and returns how much it read.
  virtual size_t read(MutableBytes into) = 0;
};

/// Several threads may read at once.
class RangeSource : public Interface {
 public:
  [[nodiscard]] virtual u64 size() const = 0;
  /// Fills `into`. A range past the end is Fault::damaged.
  virtual void read_at(u64 offset, MutableBytes into) const = 0;
};

/// Reads a stretch of a RangeSource from its start.
class RangeReader final : public Source {
 public:
  explicit RangeReader(const RangeSource& source, u64 offset = 0, u64 length = ~u64{0})
      : source_(source), offset_(offset), left_(std::min(length, source.size() - offset)) {}

  size_t read(MutableBytes into) override {
    const size_t size = std::min<u64>(into.size(), left_);
    source_.read_at(offset_, into.first(size));
    offset_ += size;
    left_ -= size;
    return size;
  }

 private:
  const RangeSource& source_;
  u64 offset_;
  u64 left_;
};

class CountingSource final : public Source {
 public:
  /// `on_read`, if given, hears of each read's size.
  explicit CountingSource(Source& source, std::function<void(size_t)> on_read = {})
      : source_(source), on_read_(std::move(on_read)) {}

  size_t read(MutableBytes into) override {
    const size_t size = source_.read(into);
    count_ += size;
    if (on_read_) {
      on_read_(size);
    }
    return size;
  }
  [[nodiscard]] u64 count() const { return count_; }

 private:
  Source& source_;
  std::function<void(size_t)> on_read_;
  u64 count_ = 0;
};

class Sink : public Interface {
 public:
  virtual void write(Bytes bytes) = 0;
};

/// Keeps only the count.
class NullSink final : public Sink {
 public:
  void write(Bytes bytes) override { size += bytes.size(); }
  u64 size = 0;
};

/// Writes all that is left of `in`.
inline void copy(Source& in, Sink& out) {
  Buffer buffer(kMiB / 4);
  for (size_t size = 0; (size = in.read(buffer)) != 0;) {
    out.write(Bytes(buffer).first(size));
  }
}

}  // namespace arclog
