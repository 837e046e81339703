#include "codec/base/checksum.h"

#include <xxhash.h>

#include <new>

// Replaces the calls below with versions that pick the widest vectors at run time.
#if defined(__x86_64__) && __has_include(<xxh_x86dispatch.h>)
#include <xxh_x86dispatch.h>
#endif

namespace arclog {

u64 checksum(Bytes bytes, u64 seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

void Hasher::Free::operator()(XXH3_state_s* state) const { XXH3_freeState(state); }

Hasher::Hasher() : state_(XXH3_createState()) {
  if (!state_) {
    throw std::bad_alloc();
  }
  XXH3_128bits_reset(state_.get());
}

void Hasher::write(Bytes bytes) { XXH3_128bits_update(state_.get(), bytes.data(), bytes.size()); }

Digest Hasher::digest() const {
  const XXH128_hash_t hash = XXH3_128bits_digest(state_.get());
  Digest digest{};
  store_big<u64>(digest.data(), hash.high64);
  store_big<u64>(digest.data() + 8, hash.low64);
  return digest;
}

}  // namespace arclog
