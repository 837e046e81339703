#pragma once

#include <algorithm>
#include <memory>
#include <type_traits>

#include "codec/base/bytes.h"

namespace arclog {

/// Scratch memory for one thread. It is mapped in huge pages and reused from block to block,
/// because page faults would otherwise cost as much as the coding.
///
/// kSlack bytes after every allocation may be read and written, so vector loops need no tails.
class Arena {
 public:
  static constexpr size_t kSlack = 64;

  /// Frees, when it ends, all that was allocated during its life.
  class Scope {
   public:
    explicit Scope(Arena& arena) : arena_(arena), chunk_(arena.chunk_), used_(arena.used_) {}
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() { arena_.rewind(chunk_, used_); }

   private:
    Arena& arena_;
    size_t chunk_;
    size_t used_;
  };

  /// The contents are unspecified.
  template <class T = u8>
    requires std::is_trivially_copyable_v<T>
  std::span<T> take(size_t count) {
    return {static_cast<T*>(allocate(count * sizeof(T))), count};
  }

  template <class T = u8>
  std::span<T> filled(size_t count, std::type_identity_t<T> value) {
    const std::span<T> items = take<T>(count);
    std::fill(items.begin(), items.end(), value);
    return items;
  }

  /// Frees the end of an allocation from `end` on, if nothing was allocated after it. Later ones
  /// then leave no gap, and fewer pages are touched in all.
  void trim(Bytes taken, const u8* end);

 private:
  struct Unmap {
    size_t size;
    void operator()(void* mapping) const;
  };
  struct Chunk {
    std::unique_ptr<void, Unmap> mapping;
    MutableBytes room;
  };

  static Chunk map(size_t size);
  void* allocate(size_t size);
  void rewind(size_t chunk, size_t used);

  std::vector<Chunk> chunks_;
  size_t chunk_ = 0;
  size_t used_ = 0;
};

}  // namespace arclog
