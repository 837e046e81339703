#include "tools/print/clock.h"

#include <fmt/format.h>

#include <ctime>
#include <fstream>

#include "bsds/values.h"
#include "codec/base/error.h"

namespace arclog::print {

namespace chrono = std::chrono;

Clock::Clock(Lrsn delta, chrono::seconds leap, const std::string& zone)
    : delta_(delta), leap_(leap) {
  const std::string noon = "2000-01-01T12:00:00";
  const std::optional<Time> utc = bsds::parse_time(noon);
  if (const std::optional<Time> local = bsds::parse_time(noon + zone); local && utc) {
    offset_ = chrono::floor<chrono::seconds>(*utc - *local);
    return;
  }
  std::string magic(4, 0);
  std::ifstream("/usr/share/zoneinfo/" + zone).read(magic.data(), std::ssize(magic));
  if (zone.contains("..") || magic != "TZif") {
    throw Error(
        Fault::usage,
        fmt::format(
            "there is no zone '{}'. Give an offset such as +01:00, or a name such as Europe/Berlin",
            zone));
  }
  setenv("TZ", (":" + zone).c_str(), 1);  // NOLINT(concurrency-mt-unsafe)
  tzset();
}

chrono::seconds Clock::offset_at(Time time) const {
  if (offset_) {
    return *offset_;
  }
  const std::time_t seconds = chrono::floor<chrono::seconds>(time).time_since_epoch().count();
  std::tm local{};
  localtime_r(&seconds, &local);
  return chrono::seconds(local.tm_gmtoff);
}

std::optional<Time> Clock::parse(const std::string& text) const {
  const std::optional<Time> shown = bsds::parse_time(text);
  const bool has_offset =
      !bsds::parse_time(text + "Z") && text.find_first_not_of("0123456789") != std::string::npos;
  if (!shown || has_offset) {
    return shown;
  }
  const Time early = *shown - offset_at(*shown - chrono::days(1));
  const Time late = *shown - offset_at(*shown + chrono::days(1));
  const bool early_fits = early + offset_at(early) == shown;
  if (early != late && early_fits == (late + offset_at(late) == shown)) {
    throw Error(Fault::usage,
                fmt::format("the clocks change around {} in that zone. Give its offset too", text));
  }
  return early_fits ? early : late;
}

std::string_view Clock::text(Time time) {
  constexpr size_t kFractionEnd = 26;
  if (const Time second = chrono::floor<chrono::seconds>(time);
      std::exchange(second_, second) != second) {
    const auto offset = chrono::floor<chrono::minutes>(offset_at(time));
    text_ = to_string(second + offset);
    if (const i64 minutes = std::abs(offset.count()); minutes != 0) {
      text_.pop_back();
      text_ +=
          fmt::format("{}{:02}:{:02}", offset.count() < 0 ? '-' : '+', minutes / 60, minutes % 60);
    }
  }
  auto fraction = static_cast<u32>((time - second_).count());
  const size_t end = std::max(text_.find('.') + 7, kFractionEnd);
  for (size_t at = end; at-- != end - 6; fraction /= 10) {
    text_[at] = static_cast<char>('0' + fraction % 10);
  }
  return text_;
}

}  // namespace arclog::print
