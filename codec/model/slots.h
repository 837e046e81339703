#pragma once

#include <numeric>

#include "codec/base/arena.h"

namespace arclog::model {

/// The slots of active units, ranked with the most recently used first.
///
/// Every record waits for this list, so its first 16 ranks are kept in two registers.
class Slots {
 public:
  static constexpr u8 kCount = 254;

  explicit Slots(Arena& arena)
      : later_(arena.take(kCount).data()), released_(arena.take(kCount + 1).data()) {
    std::iota(later_, later_ + kCount, 0);
  }

  [[nodiscard]] u8 at(unsigned rank) const {
    if (rank >= kNear) [[unlikely]] {
      return later_[rank];
    }
    return static_cast<u8>((rank < 8 ? low_ : high_) >> (rank % 8 * 8));
  }

  [[nodiscard]] u8 rank_of(u8 slot) const {
    const u64 in_low = first_match(low_, slot);
    const u64 in_high = first_match(high_, slot);
    if ((in_low | in_high) == 0) [[unlikely]] {
      return static_cast<u8>(
          static_cast<const u8*>(std::memchr(later_ + kNear, slot, kCount - kNear)) - later_);
    }
    const u64 missed_low = in_low == 0 ? ~u64{0} : 0;
    return static_cast<u8>(static_cast<u64>(std::countr_zero(in_low | (in_high & missed_low))) / 8 +
                           (missed_low & 8));
  }

  /// `slot` is the one at `rank`.
  void bring_forward(unsigned rank, u8 slot) {
    if (rank >= kNear) [[unlikely]] {
      std::memmove(later_ + kNear + 1, later_ + kNear, rank - kNear);
      later_[kNear] = static_cast<u8>(high_ >> 56);
      rank = kNear - 1;
    }
    const auto& [low_moves, high_moves] = kMoves[rank];
    high_ ^= (high_ ^ (high_ << 8 | low_ >> 56)) & high_moves;
    low_ ^= (low_ ^ (low_ << 8 | slot)) & low_moves;
  }

  /// The rank of the slot for a unit that has none: the slot released last, or else an unused one,
  /// or else the stalest.
  u8 take() {
    if (released_count_ != 0) {
      return rank_of(released_[--released_count_]);
    }
    return used_ < kCount ? static_cast<u8>(used_++) : kCount - 1;
  }

  /// Does nothing unless `closes`, which is as hard to foresee as a branch can be.
  void release(u8 slot, bool closes) {
    released_[released_count_] = slot;
    released_count_ += closes ? 1 : 0;
  }

 private:
  static constexpr unsigned kNear = 16;
  static constexpr u64 kOnes = 0x0101010101010101;

  /// By rank, the bytes of the two words that move.
  static constexpr auto kMoves = [] {
    std::array<std::array<u64, 2>, kNear> moves{};
    for (size_t rank = 0; rank < kNear; ++rank) {
      for (size_t byte = 0; byte <= rank; ++byte) {
        moves[rank][byte / 8] |= u64{0xFF} << (byte % 8 * 8);
      }
    }
    return moves;
  }();

  /// Its lowest set bit lies in the first byte that equals `value`; it is 0 if none does.
  static u64 first_match(u64 word, u8 value) {
    const u64 differences = word ^ (kOnes * value);
    return (differences - kOnes) & ~differences & kOnes << 7;
  }

  u64 low_ = 0x0706050403020100;
  u64 high_ = 0x0F0E0D0C0B0A0908;
  u8* later_;  ///< By rank, from kNear on.
  u8* released_;
  size_t released_count_ = 0;
  size_t used_ = 0;
};

}  // namespace arclog::model
