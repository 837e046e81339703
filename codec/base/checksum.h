#pragma once

#include <array>
#include <memory>

#include "codec/base/bytes.h"

struct XXH3_state_s;

namespace arclog {

/// XXH3, 64 bits.
u64 checksum(Bytes bytes, u64 seed = 0);

/// XXH3, 128 bits, in the order that `xxhsum -H2` prints.
using Digest = std::array<u8, 16>;

class Hasher {
 public:
  Hasher();
  void add(Bytes bytes);
  [[nodiscard]] Digest digest() const;

 private:
  struct Free {
    void operator()(XXH3_state_s* state) const;
  };
  std::unique_ptr<XXH3_state_s, Free> state_;
};

}  // namespace arclog
