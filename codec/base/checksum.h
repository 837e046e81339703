#pragma once

#include <array>
#include <memory>

#include "codec/base/io.h"

struct XXH3_state_s;

namespace arclog {

/// XXH3, 64 bits.
u64 checksum(Bytes bytes, u64 seed = 0);

/// XXH3, 128 bits, in the order that `xxhsum -H2` prints.
using Digest = std::array<u8, 16>;

class Hasher final : public Sink {
 public:
  Hasher();
  void write(Bytes bytes) override;
  [[nodiscard]] Digest digest() const;

 private:
  struct Free {
    void operator()(XXH3_state_s* state) const;
  };
  std::unique_ptr<XXH3_state_s, Free> state_;
};

/// Of all that is left of `in`.
inline Digest digest_of(Source& in) {
  Hasher hasher;
  copy(in, hasher);
  return hasher.digest();
}

}  // namespace arclog
