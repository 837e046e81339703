#pragma once

#include <chrono>
#include <compare>
#include <string>

#include "codec/base/bytes.h"

namespace arclog {

/// UTC for PostgreSQL. For Db2 it is the store clock read as UTC, with no leap seconds removed.
using Time = std::chrono::sys_time<std::chrono::microseconds>;

/// A 10-byte position in a log: a Db2 relative byte address or a PostgreSQL LSN.
struct Rba {
  u16 high = 0;
  u64 low = 0;

  friend auto operator<=>(const Rba&, const Rba&) = default;
  friend Rba operator+(Rba rba, u64 distance) {
    const u64 sum = rba.low + distance;
    return {static_cast<u16>(rba.high + (sum < rba.low ? 1 : 0)), sum};
  }
  friend Rba operator-(Rba rba, u64 distance) {
    return {static_cast<u16>(rba.high - (distance > rba.low ? 1 : 0)), rba.low - distance};
  }
};

/// A 10-byte log record sequence number: an epoch byte, the 8-byte store clock, one finer byte.
struct Lrsn {
  static constexpr std::chrono::sys_days kClockZero = std::chrono::year{1900} / 1 / 1;
  static constexpr unsigned kBitsBelowMicrosecond = 20;

  u16 high = 0;
  u64 low = 0;

  static Lrsn from_clock(u8 epoch, u64 clock, u8 finest) {
    return {static_cast<u16>(u64{epoch} << 8 | clock >> 56), clock << 8 | finest};
  }
  /// The first LRSN of that microsecond.
  static Lrsn at(Time time);
  [[nodiscard]] Time time() const {
    return kClockZero + std::chrono::microseconds(u64{high} << (64 - kBitsBelowMicrosecond) |
                                                  low >> kBitsBelowMicrosecond);
  }
  /// Of one that is the first of its microsecond.
  [[nodiscard]] Lrsn end_of_microsecond() const { return *this + Lrsn{0, 0xFFFFF}; }
  friend Lrsn operator+(Lrsn a, Lrsn b) {
    const Rba sum = Rba{static_cast<u16>(a.high + b.high), a.low} + b.low;
    return {sum.high, sum.low};
  }
  friend Lrsn operator-(Lrsn a, Lrsn b) {
    const Rba rest = Rba{static_cast<u16>(a.high - b.high), a.low} - b.low;
    return {rest.high, rest.low};
  }
  friend auto operator<=>(const Lrsn&, const Lrsn&) = default;
};

/// Both ends belong to the range.
template <class T>
struct Range {
  T first{};
  T last{};
  [[nodiscard]] bool contains(const T& value) const { return first <= value && value <= last; }
  [[nodiscard]] bool overlaps(const Range& other) const {
    return first <= other.last && other.first <= last;
  }
  friend auto operator<=>(const Range&, const Range&) = default;
};

/// Twenty upper-case hexadecimal digits.
std::string to_string(Rba rba);
std::string to_string(Lrsn lrsn);
/// ISO 8601 with microseconds, as in 2026-11-17T14:47:52.000020Z.
std::string to_string(Time time);
/// Both ends, with a hyphen between.
std::string to_string(const Range<Rba>& range);

}  // namespace arclog
