#pragma once

#include <array>

#include "codec/base/bytes.h"

// Sixteen bytes in one register, which every supported processor has.
namespace arclog::model {

inline constexpr size_t kLaneSize = 16;
using Lane = u8 __attribute__((vector_size(kLaneSize)));

inline Lane load_lane(const u8* at) {
  Lane lane;
  std::memcpy(&lane, at, sizeof lane);
  return lane;
}

inline void store_lane(u8* at, Lane lane) { std::memcpy(at, &lane, sizeof lane); }

/// A comparison's result, FF or 00 in each byte.
inline Lane as_lane(auto comparison) { return std::bit_cast<Lane>(comparison); }

inline std::array<u64, 2> halves(Lane lane) {
  const auto words = std::bit_cast<std::array<u64, 2>>(lane);
  return {in_order<std::endian::little>(words[0]), in_order<std::endian::little>(words[1])};
}

inline bool any(Lane lane) { return (halves(lane)[0] | halves(lane)[1]) != 0; }

/// The sum of the bytes, which must be below 256.
inline u32 small_sum(Lane lane) {
  return static_cast<u32>((halves(lane)[0] + halves(lane)[1]) * 0x0101010101010101ULL >> 56);
}

}  // namespace arclog::model
