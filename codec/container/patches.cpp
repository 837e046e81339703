#include "codec/container/patches.h"

#include <algorithm>

namespace arclog::container {

Buffer find_patches(Bytes wanted, Bytes actual) {
  // A new run costs two bytes, so a shorter stretch of correct bytes is not worth skipping.
  constexpr size_t kLeastGap = 3;
  Writer patches;
  size_t done = 0;
  size_t at = 0;
  for (;;) {
    for (const size_t step : {4 * kKiB, size_t{64}, size_t{1}}) {
      while (at + step <= wanted.size() && std::memcmp(&wanted[at], &actual[at], step) == 0) {
        at += step;
      }
    }
    if (at == wanted.size()) {
      return patches.release();
    }
    size_t end = at + 1;
    for (size_t next = end; next < wanted.size() && next - end < kLeastGap; ++next) {
      end = wanted[next] != actual[next] ? next + 1 : end;
    }
    patches.varint(at - done);
    patches.sized(wanted.subspan(at, end - at));
    at = done = end;
  }
}

void apply_patches(Bytes patches, MutableBytes block) {
  for (Cursor in(patches); !in.done();) {
    block = block.subspan(in.bounded(block.size()));
    const Bytes bytes = in.sized();
    require(bytes.size() <= block.size(), "a patch lies outside its block");
    std::ranges::copy(bytes, block.begin());
    block = block.subspan(bytes.size());
  }
}

}  // namespace arclog::container
