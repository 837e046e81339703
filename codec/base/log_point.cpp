#include "codec/base/log_point.h"

#include <fmt/format.h>

namespace arclog {

namespace chrono = std::chrono;

Lrsn Lrsn::at(Time time) {
  const auto ticks = static_cast<u64>((time - kClockZero).count());
  return {static_cast<u16>(ticks >> (64 - kBitsBelowMicrosecond)), ticks << kBitsBelowMicrosecond};
}

std::string to_string(Rba rba) { return fmt::format("{:04X}{:016X}", rba.high, rba.low); }
std::string to_string(Lrsn lrsn) { return to_string(Rba{lrsn.high, lrsn.low}); }

std::string to_string(const Range<Rba>& range) {
  return fmt::format("{}-{}", to_string(range.first), to_string(range.last));
}

std::string to_string(Time time) {
  const auto day = chrono::floor<chrono::days>(time);
  const chrono::year_month_day date(day);
  const chrono::hh_mm_ss clock(time - day);
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}.{:06}Z", int{date.year()},
                     unsigned{date.month()}, unsigned{date.day()}, clock.hours().count(),
                     clock.minutes().count(), clock.seconds().count(), clock.subseconds().count());
}

}  // namespace arclog
