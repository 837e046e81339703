#pragma once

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

}  // namespace arclog
