#pragma once

#include <algorithm>
#include <random>

#include "codec/base/bytes.h"

namespace arclog::test {

/// Gives the same numbers with every standard library, which the library's distributions do not.
class Random {
 public:
  explicit Random(u64 seed) : engine_(seed) {}

  u64 next() { return engine_(); }
  u32 below(u64 limit) { return static_cast<u32>(next() % limit); }
  u32 between(u32 low, u32 high) { return low + below(high - low + 1); }
  bool one_in(u32 count) { return below(count) == 0; }
  /// Favours small values, as access to real tables does.
  u32 skewed(u32 limit) { return below(below(limit) + 1); }

  Buffer bytes(size_t size) {
    Buffer result(size);
    std::ranges::generate(result, [&] { return static_cast<u8>(next()); });
    return result;
  }

  template <class T>
  void shuffle(std::vector<T>& items) {
    for (size_t left = items.size(); left > 1; --left) {
      std::swap(items[left - 1], items[below(left)]);
    }
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace arclog::test
