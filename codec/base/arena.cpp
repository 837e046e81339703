#include "codec/base/arena.h"

#include <sys/mman.h>

#include <new>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

namespace arclog {
namespace {

constexpr size_t kHugePage = 2 * kMiB;
constexpr size_t kChunkSize = 64 * kMiB;
constexpr size_t kCacheLine = 64;

size_t footprint(size_t size) { return round_up(size + Arena::kSlack + 1, kCacheLine); }

/// Tells AddressSanitizer which bytes belong to an allocation.
void mark([[maybe_unused]] MutableBytes bytes, [[maybe_unused]] bool usable) {
#ifdef __SANITIZE_ADDRESS__
  (usable ? __asan_unpoison_memory_region : __asan_poison_memory_region)(bytes.data(),
                                                                         bytes.size());
#endif
}

}  // namespace

void Arena::Unmap::operator()(void* mapping) const {
  mark({static_cast<u8*>(mapping), size}, true);
  munmap(mapping, size);
}

Arena::Chunk Arena::map(size_t size) {
  size_t mapped = size + kHugePage;
  void* start = mmap(nullptr, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) {
    throw std::bad_alloc();
  }
  Chunk chunk{{start, Unmap{mapped}}, {}};
  std::align(kHugePage, size, start, mapped);
  madvise(start, size, MADV_HUGEPAGE);  // Only advice: small pages work too.
  chunk.room = {static_cast<u8*>(start), size};
  mark(chunk.room, false);
  return chunk;
}

void* Arena::allocate(size_t size) {
  const size_t needed = footprint(size);
  for (;; ++chunk_, used_ = 0) {
    if (chunk_ == chunks_.size()) {
      chunks_.push_back(map(round_up(needed, kChunkSize)));
    }
    const MutableBytes room = chunks_[chunk_].room.subspan(used_);
    if (needed <= room.size()) {
      used_ += needed;
      mark(room.first(size + kSlack), true);
      return room.data();
    }
  }
}

void Arena::trim(Bytes taken, const u8* end) {
  const u8* const top = chunks_[chunk_].room.data() + used_;
  if (taken.data() + footprint(taken.size()) == top) {
    const auto kept = static_cast<size_t>(end - taken.data());
    rewind(chunk_, used_ - footprint(taken.size()) + footprint(kept));
  }
}

void Arena::rewind(size_t chunk, size_t used) {
  if (chunk == chunk_ && chunk < chunks_.size()) {
    mark(chunks_[chunk].room.subspan(used, used_ - used), false);
  }
  chunk_ = chunk;
  used_ = used;
}

}  // namespace arclog
