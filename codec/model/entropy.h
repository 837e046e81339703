#pragma once

#include <array>

#include "codec/base/bytes.h"

// Size estimates use integers only, so that every processor makes the same choices.
namespace arclog::model {

/// One bit, in the unit of the estimates.
inline constexpr u32 kBit = 256;

/// log2(1 + i / 256), in kBit units, by repeated squaring.
inline constexpr std::array<u8, 256> kLog2Fractions = [] {
  std::array<u8, 256> fractions{};
  for (u64 i = 0; i < fractions.size(); ++i) {
    u64 value = (256 + i) << 22;
    for (unsigned bit = 128; bit != 0; bit >>= 1) {
      value = value * value >> 30;
      if (value >> 31 != 0) {
        fractions[i] = static_cast<u8>(fractions[i] | bit);
        value >>= 1;
      }
    }
  }
  return fractions;
}();

/// count × log2(count), in kBit units.
constexpr u64 weighted_log2(u32 count) {
  const auto whole = static_cast<u32>(std::bit_width(count | 1U)) - 1;
  return u64{count} * (whole * kBit + kLog2Fractions[(u64{count} << 8 >> whole) & 0xFF]);
}

}  // namespace arclog::model
