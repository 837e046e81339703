#pragma once

#include <optional>
#include <string_view>
#include <variant>

#include "codec/base/log_point.h"

// RBAs, LRSNs and times, as the host and its users write them.
namespace arclog::bsds {

inline constexpr u64 kIntervalSize = 4096;
inline constexpr unsigned kNarrowDigits = 12;
inline constexpr unsigned kWideDigits = 20;

/// Listings and decks give times to a tenth of a second, cut and not rounded.
using Tenths = std::chrono::duration<i64, std::deci>;

/// A 6-byte LRSN stands for a stretch of 10-byte ones. This picks one of them.
enum class Edge : u8 { start, end };

/// Up to 20 upper-case hexadecimal digits.
std::optional<Rba> parse_rba(std::string_view text);
/// The same. Up to 12 digits are a 6-byte LRSN.
std::optional<Lrsn> parse_lrsn(std::string_view text, Edge edge);
/// Whether `word` is hexadecimal, with as many digits as listings print: 12, 16 or 20.
bool is_printed_value(std::string_view word);

/// The 6-byte LRSN that `lrsn` falls in, widened again.
Lrsn coarse(Lrsn lrsn, Edge edge);

/// In `digits` digits, or in more if it does not fit them.
std::string format_rba(Rba rba, unsigned digits);
/// As a 6-byte value if `digits` is 12, and as a 10-byte one otherwise.
std::string format_lrsn(Lrsn lrsn, unsigned digits);

/// From "2013.164" and "16:35:33.3".
std::optional<Time> parse_listing_time(std::string_view date, std::string_view clock);
std::string format_listing_time(Time time);
/// From "18:12:47 MAY 18, 2005".
std::optional<Time> parse_spelt_time(std::string_view text);
std::string format_spelt_time(Time time);
/// From yyyydddhhmmsst. A short value is filled with zeros on the right.
std::optional<Time> parse_deck_time(std::string_view text);
std::string format_deck_time(Time time);

/// ISO 8601, Db2's timestamp form, a listing's or a deck's. It is UTC unless it has an offset.
std::optional<Time> parse_time(std::string_view text);

using LogPoint = std::variant<Rba, Lrsn, Time>;
/// A hexadecimal RBA, "lrsn:" and an LRSN, or a time. Anything else is Fault::usage.
LogPoint parse_log_point(std::string_view text, Edge edge);

}  // namespace arclog::bsds
