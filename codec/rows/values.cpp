#include "codec/rows/values.h"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace arclog::rows {
namespace {

u64 unsigned_of(Bytes bytes) {
  u64 value = 0;
  for (const u8 byte : bytes) {
    value = value << 8 | byte;
  }
  return value;
}

unsigned digit(Bytes bytes, size_t at) {
  return at % 2 == 0 ? bytes[at / 2] >> 4U : bytes[at / 2] & 0xFU;
}
unsigned two_digits(u8 byte) { return (byte >> 4U) * 10 + (byte & 0xFU); }

char* integer(Bytes bytes, char* out) {
  return std::to_chars(out, out + kValueSlack,
                       static_cast<i64>(unsigned_of(bytes) - (u64{1} << (8 * bytes.size() - 1))))
      .ptr;
}

/// The sign comes first. A negative number has every digit's bits flipped.
char* decimal(const Column& column, Bytes bytes, char* out) {
  const size_t end = 2 * bytes.size();
  const size_t point = end - column.scale;
  const unsigned flip = digit(bytes, 0) == 0xF ? 0 : 0xF;
  size_t first = 1;
  while (first < end && digit(bytes, first) == flip) {
    ++first;
  }
  if ((flip != 0 && digit(bytes, 0) != 0) || end - first > column.precision) {
    return nullptr;
  }
  if (flip != 0 && first != end) {
    *out++ = '-';
  }
  if (first >= point) {
    *out++ = '0';
  }
  for (size_t at = std::min(first, point); at < end; ++at) {
    if (at == point) {
      *out++ = '.';
    }
    const unsigned value = digit(bytes, at) ^ flip;
    if (value > 9) {
      return nullptr;
    }
    *out++ = static_cast<char>('0' + value);
  }
  return out;
}

/// Hexadecimal floating point, made sortable.
char* floating(Bytes bytes, char* out) {
  const auto bits = static_cast<unsigned>(8 * bytes.size());
  const bool negative = bytes[0] < 0x80;
  const u64 value = (negative ? ~unsigned_of(bytes) : unsigned_of(bytes)) << (64 - bits);
  const int exponent = static_cast<int>(value >> 56 & 0x7F) - 64;
  const double size = std::ldexp(static_cast<double>(value << 8 >> 8), 4 * exponent - 56);
  return std::to_chars(out, out + kValueSlack, negative && size != 0 ? -size : size).ptr;
}

/// Two digits a byte, with `pattern`'s other characters between.
char* digits(Bytes bytes, std::string_view pattern, char* out) {
  size_t at = 0;
  bool valid = true;
  for (const char place : pattern) {
    const unsigned value = place == '9' ? digit(bytes, at++) : 0;
    valid = valid && value <= 9;
    *out++ = place == '9' ? static_cast<char>('0' + value) : place;
  }
  return valid ? out : nullptr;
}

bool is_date(Bytes bytes) {
  const auto year = static_cast<int>(two_digits(bytes[0]) * 100 + two_digits(bytes[1]));
  return year != 0 && (std::chrono::year(year) / std::chrono::month(two_digits(bytes[2])) /
                       std::chrono::day(two_digits(bytes[3])))
                          .ok();
}

bool is_time(Bytes bytes) {
  return bytes[1] < 0x60 && bytes[2] < 0x60 && unsigned_of(bytes.first(3)) <= 0x240000;
}

char* timestamp(const Column& column, Bytes bytes, char* out) {
  constexpr std::string_view kPattern = "9999-99-99 99:99:99.999999999999";
  constexpr size_t kSeconds = 19;
  return is_date(bytes) && is_time(bytes.subspan(4))
             ? digits(bytes,
                      kPattern.substr(0, kSeconds + (column.scale != 0 ? column.scale + 1 : 0)),
                      out)
             : nullptr;
}

/// Recalled: the time is in UTC, and the top bit of the zone's hours is its sign.
char* zoned_timestamp(const Column& column, Bytes bytes, char* out) {
  out = timestamp(column, bytes, out);
  const Bytes zone = bytes.last(2);
  const std::string_view utc = "+00:00";
  return out != nullptr && (zone[0] & 0x7F) <= 0x24 && zone[1] < 0x60
             ? std::ranges::copy(utc, out).out
             : nullptr;
}

/// The sign comes last.
char* packed(const Column& column, Bytes bytes, char* out) {
  const unsigned sign = bytes.back() & 0xFU;
  const unsigned flip = sign == 0xB || sign == 0xD ? 0xF : 0;
  std::array<u8, 33> sortable{static_cast<u8>(flip != 0 ? 0 : 0xF0)};
  for (size_t at = 1; at < 2 * bytes.size(); ++at) {
    sortable[at / 2] |= static_cast<u8>((digit(bytes, at - 1) ^ flip) << (at % 2 == 0 ? 4 : 0));
  }
  return sign > 9 ? decimal(column, Bytes(sortable).first(bytes.size()), out) : nullptr;
}

}  // namespace

char* write_native(const Column& column, Bytes bytes, std::endian order, char* out) {
  if (column.type == Type::decimal) {
    return packed(column, bytes, out);
  }
  if (column.type != Type::integer && column.type != Type::floating) {
    return write_value(column, bytes, out);
  }
  u64 top = 0;
  for (size_t at = 0; at < bytes.size(); ++at) {
    top = top >> 8 | u64{bytes[order == std::endian::big ? bytes.size() - 1 - at : at]} << 56;
  }
  if (column.type == Type::integer) {
    return std::to_chars(out, out + kValueSlack, static_cast<i64>(top) >> (64 - 8 * bytes.size()))
        .ptr;
  }
  const auto single = std::bit_cast<float>(static_cast<u32>(top >> 32));
  const auto value = std::bit_cast<double>(top);
  return bytes.size() == sizeof single
             ? (std::isfinite(single) ? std::to_chars(out, out + kValueSlack, single).ptr : nullptr)
         : std::isfinite(value) ? std::to_chars(out, out + kValueSlack, value).ptr
                                : nullptr;
}

char* write_value(const Column& column, Bytes bytes, char* out) {
  switch (column.type) {
    case Type::integer:
      return integer(bytes, out);
    case Type::decimal:
      return decimal(column, bytes, out);
    case Type::floating:
      return floating(bytes, out);
    case Type::date:
      return is_date(bytes) ? digits(bytes, "9999-99-99", out) : nullptr;
    case Type::time:
      return is_time(bytes) ? digits(bytes, "99:99:99", out) : nullptr;
    case Type::timestamp:
      return timestamp(column, bytes, out);
    case Type::zoned_timestamp:
      return zoned_timestamp(column, bytes, out);
    default:
      for (size_t at = 0; at < 2 * bytes.size(); ++at) {
        *out++ = "0123456789ABCDEF"[digit(bytes, at)];
      }
      return out;
  }
}

}  // namespace arclog::rows
