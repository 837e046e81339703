#include "codec/framing/wal/names.h"

#include <fmt/format.h>

#include <charconv>
#include <sstream>

#include "codec/base/error.h"

namespace arclog::wal {
namespace {

constexpr std::string_view kHistorySuffix = ".history";
constexpr size_t kDigits = 8;

std::optional<u32> number_in(std::string_view text, int base = 16) {
  u32 value = 0;
  const auto [end, problem] = std::from_chars(text.begin(), text.end(), value, base);
  return problem == std::errc{} && end == text.end() ? std::optional(value) : std::nullopt;
}

}  // namespace

std::optional<SegmentName> SegmentName::parse(std::string_view name) {
  if (name.size() != kSize) {
    return std::nullopt;
  }
  const auto timeline = number_in(name.substr(0, kDigits));
  const auto high = number_in(name.substr(kDigits, kDigits));
  const auto number = number_in(name.substr(2 * kDigits));
  return timeline && high && number ? std::optional(SegmentName{*timeline, *high, *number})
                                    : std::nullopt;
}

std::optional<SegmentName> SegmentName::leading(std::string_view name) {
  return parse(name.substr(0, name.find('.')));
}

SegmentName SegmentName::at(u32 timeline, Rba position, u32 segment_size) {
  return {timeline, static_cast<u32>(position.low >> 32),
          static_cast<u32>(position.low) / segment_size};
}

std::string SegmentName::text() const {
  return fmt::format("{:08X}{:08X}{:08X}", timeline, high, number);
}

Range<Rba> SegmentName::positions(u32 segment_size) const {
  const Rba start{0, (u64{high} << 32) + u64{number} * segment_size};
  return {start, start + (segment_size - 1)};
}

std::optional<u32> backup_offset(std::string_view name) {
  return SegmentName::leading(name) && name.ends_with(".backup")
             ? number_in(name.substr(SegmentName::kSize + 1, kDigits))
             : std::nullopt;
}

std::optional<u32> history_timeline(std::string_view name) {
  return name.size() == kDigits + kHistorySuffix.size() && name.ends_with(kHistorySuffix)
             ? number_in(name.substr(0, kDigits))
             : std::nullopt;
}

std::string history_name(u32 timeline) { return fmt::format("{:08X}{}", timeline, kHistorySuffix); }

std::optional<Rba> parse_lsn(std::string_view text) {
  const size_t slash = text.find('/');
  if (slash == std::string_view::npos) {
    return std::nullopt;
  }
  const auto high = number_in(text.substr(0, slash));
  const auto low = number_in(text.substr(slash + 1));
  return high && low ? std::optional(Rba{0, u64{*high} << 32 | *low}) : std::nullopt;
}

std::string format_lsn(Rba position) {
  return fmt::format("{:X}/{:X}", position.low >> 32, static_cast<u32>(position.low));
}

std::vector<Ancestor> parse_history(const std::string& text) {
  std::vector<Ancestor> ancestors;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    std::string first;
    std::string second;
    std::istringstream(line) >> first >> second;
    if (first.empty() || first[0] == '#') {
      continue;
    }
    const std::optional<u32> timeline = number_in(first, 10);
    const std::optional<Rba> end = parse_lsn(second);
    if (!timeline || !end) {
      throw Error(Fault::damaged, "a line of the history gives no timeline and switch point");
    }
    ancestors.push_back({*timeline, *end});
  }
  return ancestors;
}

}  // namespace arclog::wal
