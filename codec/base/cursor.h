#pragma once

#include <limits>
#include <string>
#include <string_view>

#include "codec/base/bytes.h"
#include "codec/base/error.h"

namespace arclog {

/// Reads what Writer wrote. Every read is checked, and a bad one throws Fault::damaged.
class Cursor {
 public:
  Cursor() = default;
  explicit Cursor(Bytes bytes) : rest_(bytes) {}

  [[nodiscard]] bool done() const { return rest_.empty(); }
  [[nodiscard]] Bytes rest() const { return rest_; }

  Bytes take(size_t size) {
    require(size <= rest_.size(), "a field runs past the end of its data");
    const Bytes taken = rest_.first(size);
    rest_ = rest_.subspan(size);
    return taken;
  }

  u8 byte() { return take(1)[0]; }

  template <std::unsigned_integral T>
  T little() {
    return load_little<T>(take(sizeof(T)).data());
  }

  u64 varint() {
    u64 value = 0;
    for (unsigned shift = 0;; shift += 7) {
      require(shift < 64, "a number is too long");
      const u8 next = byte();
      value |= u64{next & 0x7FU} << shift;
      if (next < 0x80) {
        return value;
      }
    }
  }

  /// A varint that may not exceed `limit`.
  template <std::unsigned_integral T = u32>
  T bounded(u64 limit = std::numeric_limits<T>::max()) {
    const u64 value = varint();
    require(value <= limit && value <= std::numeric_limits<T>::max(), "a count is out of range");
    return static_cast<T>(value);
  }

  bool flag() { return bounded(1) != 0; }
  Bytes sized() { return take(bounded<size_t>()); }

  std::string text() {
    const Bytes bytes = sized();
    return {bytes.begin(), bytes.end()};
  }

 private:
  Bytes rest_;
};

/// Appends little-endian numbers, varints and byte strings to a buffer of its own.
class Writer {
 public:
  [[nodiscard]] Bytes bytes() const { return buffer_; }
  [[nodiscard]] size_t size() const { return buffer_.size(); }
  Buffer release() { return std::move(buffer_); }
  void clear() { buffer_.clear(); }

  void byte(u8 value) { buffer_.push_back(value); }
  void flag(bool value) { byte(value ? 1 : 0); }
  void append(Bytes bytes) { buffer_.insert(buffer_.end(), bytes.begin(), bytes.end()); }

  template <std::unsigned_integral T>
  void little(std::type_identity_t<T> value) {
    for (size_t i = 0; i < sizeof(T); ++i) {
      byte(static_cast<u8>(value >> (8 * i)));
    }
  }

  void varint(u64 value) {
    for (; value >= 0x80; value >>= 7) {
      byte(static_cast<u8>(value | 0x80));
    }
    byte(static_cast<u8>(value));
  }

  void sized(Bytes bytes) {
    varint(bytes.size());
    append(bytes);
  }

  void text(std::string_view text) {
    varint(text.size());
    buffer_.insert(buffer_.end(), text.begin(), text.end());
  }

 private:
  Buffer buffer_;
};

/// Maps a wrapped difference to a small number if it is near zero on either side.
constexpr u64 zigzag(u64 difference) { return (difference << 1) ^ (0 - (difference >> 63)); }
constexpr u64 unzigzag(u64 number) { return (number >> 1) ^ (0 - (number & 1)); }

}  // namespace arclog
