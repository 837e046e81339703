#include "bsds/values.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "bsds/text.h"

namespace arclog::bsds {
namespace {

namespace chrono = std::chrono;

constexpr unsigned kFineBits = 24;  ///< What a 10-byte LRSN has to the right of a 6-byte one.
constexpr u64 kFineMask = (u64{1} << kFineBits) - 1;
constexpr std::array<std::string_view, 12> kMonths{"JANUARY",   "FEBRUARY", "MARCH",    "APRIL",
                                                   "MAY",       "JUNE",     "JULY",     "AUGUST",
                                                   "SEPTEMBER", "OCTOBER",  "NOVEMBER", "DECEMBER"};

/// Reads the fields of a date and time from the left. After a fault, `result` is null.
class TimeScanner {
 public:
  explicit TimeScanner(std::string_view text) : rest_(text) {}

  /// Passes over one of `choices`, if it is next.
  bool skip(std::string_view choices) {
    const bool found = !rest_.empty() && choices.contains(rest_[0]);
    rest_.remove_prefix(found ? 1 : 0);
    return found;
  }
  void expect(std::string_view choices) { valid_ = skip(choices) && valid_; }
  void go_on(std::string_view text) {
    valid_ = valid_ && rest_.empty();
    rest_ = text;
  }

  int number(size_t least, size_t most, int highest) {
    int value = 0;
    size_t count = 0;
    for (; count < std::min(most, rest_.size()) && is_digit(rest_[count]); ++count) {
      value = value * 10 + (rest_[count] - '0');
    }
    rest_.remove_prefix(count);
    valid_ = valid_ && count >= least && value <= highest;
    return value;
  }

  chrono::year year() {
    const int value = number(4, 4, 9999);
    valid_ = valid_ && value >= 1900;
    return chrono::year(value);
  }

  void day_of(chrono::year year) {
    const int day = number(3, 3, year.is_leap() ? 366 : 365);
    valid_ = valid_ && day != 0;
    time_ += chrono::sys_days(year / 1 / 1).time_since_epoch() + chrono::days(day - 1);
  }

  void date(chrono::year year, int month, int day) {
    const chrono::year_month_day date = year / month / day;
    valid_ = valid_ && date.ok();
    time_ += chrono::sys_days(date).time_since_epoch();
  }

  /// Hours and minutes, and then seconds and their fraction if they are there.
  void clock() {
    time_ += chrono::hours(number(1, 2, 23));
    expect(":.");
    time_ += chrono::minutes(number(2, 2, 59));
    if (!skip(":.")) {
      return;
    }
    time_ += chrono::seconds(number(2, 2, 59));
    if (skip(".,")) {
      fraction();
    }
  }

  void packed_clock() {
    time_ += chrono::hours(number(2, 2, 23));
    time_ += chrono::minutes(number(2, 2, 59));
    time_ += chrono::seconds(number(2, 2, 59));
    fraction();
  }

  void zone() {
    skip(" ");
    const int sign = skip("+") ? 1 : skip("-") ? -1 : 0;
    if (sign != 0) {
      time_ -= sign * chrono::hours(number(2, 2, 14));
      time_ -= sign * chrono::minutes(number(skip(":") || !rest_.empty() ? 2 : 0, 2, 59));
    } else if (rest_ == "Z" || rest_ == "UTC" || rest_ == "GMT") {
      rest_ = {};
    }
  }

  [[nodiscard]] std::optional<Time> result() const {
    return valid_ && rest_.empty() ? std::optional(time_) : std::nullopt;
  }

 private:
  void fraction() {
    valid_ = valid_ && !rest_.empty() && is_digit(rest_[0]);
    for (int unit = 100'000; !rest_.empty() && is_digit(rest_[0]); unit /= 10) {
      time_ += chrono::microseconds(number(1, 1, 9) * unit);
    }
  }

  std::string_view rest_;
  Time time_{};
  bool valid_ = true;
};

struct Calendar {
  explicit Calendar(Time time)
      : midnight(chrono::floor<chrono::days>(time)), date(midnight), clock(time - midnight) {}

  [[nodiscard]] std::string ordinal(std::string_view point) const {
    const auto day = midnight - chrono::sys_days(date.year() / 1 / 1);
    return fmt::format("{:04}{}{:03}", int{date.year()}, point, day.count() + 1);
  }
  [[nodiscard]] std::string seconds(std::string_view colon) const {
    return fmt::format("{1:02}{0}{2:02}{0}{3:02}", colon, clock.hours().count(),
                       clock.minutes().count(), clock.seconds().count());
  }
  [[nodiscard]] i64 tenths() const { return chrono::floor<Tenths>(clock.subseconds()).count(); }

  chrono::sys_days midnight;
  chrono::year_month_day date;
  chrono::hh_mm_ss<chrono::microseconds> clock;
};

}  // namespace

std::optional<Rba> parse_rba(std::string_view text) {
  if (text.empty() || text.size() > kWideDigits) {
    return std::nullopt;
  }
  Rba rba;
  for (const char c : text) {
    if (!is_hex_digit(c)) {
      return std::nullopt;
    }
    rba = {static_cast<u16>(u64{rba.high} << 4 | rba.low >> 60),
           rba.low << 4 | static_cast<u64>(is_digit(c) ? c - '0' : c - 'A' + 10)};
  }
  return rba;
}

std::optional<Lrsn> parse_lrsn(std::string_view text, Edge edge) {
  const std::optional<Rba> value = parse_rba(text);
  if (!value) {
    return std::nullopt;
  }
  return text.size() > kNarrowDigits
             ? Lrsn{value->high, value->low}
             : coarse({static_cast<u16>(value->low >> (64 - kFineBits)), value->low << kFineBits},
                      edge);
}

bool is_printed_value(std::string_view word) {
  return (word.size() == kNarrowDigits || word.size() == 16 || word.size() == kWideDigits) &&
         std::ranges::all_of(word, [](char c) { return is_hex_digit(c); });
}

Lrsn coarse(Lrsn lrsn, Edge edge) {
  return {lrsn.high, edge == Edge::start ? lrsn.low & ~kFineMask : lrsn.low | kFineMask};
}

std::string format_rba(Rba rba, unsigned digits) {
  const std::string wide = to_string(rba);
  return wide.find_first_not_of('0') < kWideDigits - digits ? wide
                                                            : wide.substr(kWideDigits - digits);
}

std::string format_lrsn(Lrsn lrsn, unsigned digits) {
  const std::string wide = to_string(lrsn);
  return digits == kNarrowDigits && wide.starts_with("00") ? wide.substr(2, kNarrowDigits) : wide;
}

std::optional<Time> parse_listing_time(std::string_view date, std::string_view clock) {
  TimeScanner in(date);
  const chrono::year year = in.year();
  in.expect(".");
  in.day_of(year);
  in.go_on(clock);
  in.clock();
  return in.result();
}

std::string format_listing_time(Time time) {
  const Calendar when(time);
  return fmt::format("{}  {}.{}", when.ordinal("."), when.seconds(":"), when.tenths());
}

std::optional<Time> parse_spelt_time(std::string_view text) {
  Words words;
  split(text, words);
  if (words.size() != 4 || words[1].size() < 3) {
    return std::nullopt;
  }
  const auto month = std::ranges::find_if(
      kMonths, [&](std::string_view name) { return name.starts_with(words[1]); });
  TimeScanner in(words[0]);
  in.clock();
  in.go_on(words[2]);
  const int day = in.number(1, 2, 31);
  in.skip(",");
  in.go_on(words[3]);
  in.date(in.year(), static_cast<int>(month - kMonths.begin()) + 1, day);
  return in.result();
}

std::string format_spelt_time(Time time) {
  const Calendar when(time);
  return fmt::format("{} {} {:02}, {}", when.seconds(":"), kMonths[unsigned{when.date.month()} - 1],
                     unsigned{when.date.day()}, int{when.date.year()});
}

std::optional<Time> parse_deck_time(std::string_view text) {
  constexpr size_t kDigits = 14;
  const std::string filled = fmt::format("{:0<{}}", text, kDigits);
  TimeScanner in(filled);
  in.day_of(in.year());
  in.packed_clock();
  return filled.size() == kDigits ? in.result() : std::nullopt;
}

std::string format_deck_time(Time time) {
  const Calendar when(time);
  return fmt::format("{}{}{}", when.ordinal(""), when.seconds(""), when.tenths());
}

std::optional<Time> parse_time(std::string_view text) {
  if (text.size() == 14 && std::ranges::all_of(text, is_digit)) {
    return parse_deck_time(text);
  }
  const std::string upper = upper_case(trim(text));
  TimeScanner in(upper);
  const chrono::year year = in.year();
  if (in.skip(".")) {
    in.day_of(year);
  } else {
    in.expect("-");
    const int month = in.number(2, 2, 12);
    in.expect("-");
    in.date(year, month, in.number(2, 2, 31));
  }
  in.expect("T -");
  in.skip(" ");
  in.clock();
  in.zone();
  return in.result();
}

LogPoint parse_log_point(std::string_view text, Edge edge) {
  const std::string upper = upper_case(text);
  const auto digits = [](std::string_view value) { return after(value, "0X").value_or(value); };
  if (const auto value = after(upper, "LRSN:")) {
    if (const std::optional<Lrsn> lrsn = parse_lrsn(digits(*value), edge)) {
      return *lrsn;
    }
  } else if (const std::optional<Rba> rba =
                 parse_rba(digits(after(upper, "RBA:").value_or(upper)))) {
    return *rba;
  } else if (const std::optional<Time> time = parse_time(upper)) {
    return *time;
  }
  throw Error(Fault::usage,
              fmt::format("'{}' is no log point. Give a hexadecimal RBA, lrsn:HEX, or a time such "
                          "as 2026-11-17T14:47:52Z",
                          text));
}

}  // namespace arclog::bsds
