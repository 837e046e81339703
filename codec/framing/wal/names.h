#pragma once

#include <optional>
#include <string>
#include <vector>

#include "codec/base/log_point.h"

// How PostgreSQL names its segments and positions, and its timeline history files.
namespace arclog::wal {

struct SegmentName {
  static constexpr size_t kSize = 24;

  u32 timeline = 0;
  u32 high = 0;    ///< The upper half of its positions.
  u32 number = 0;  ///< Among the segments of those 4 GiB.

  /// From 24 hexadecimal digits.
  static std::optional<SegmentName> parse(std::string_view name);
  /// Of a segment, a .partial one or a .backup label.
  static std::optional<SegmentName> leading(std::string_view name);
  static SegmentName at(u32 timeline, Rba position, u32 segment_size);

  [[nodiscard]] std::string text() const;
  [[nodiscard]] Range<Rba> positions(u32 segment_size) const;
  friend auto operator<=>(const SegmentName&, const SegmentName&) = default;
};

/// Where in its segment a backup starts, from a name such as SEGMENT.00000028.backup.
std::optional<u32> backup_offset(std::string_view name);

/// The timeline of a name such as 00000002.history.
std::optional<u32> history_timeline(std::string_view name);
std::string history_name(u32 timeline);

/// As in 16/B374D848.
std::optional<Rba> parse_lsn(std::string_view text);
std::string format_lsn(Rba position);

struct Ancestor {
  u32 timeline = 0;
  Rba end;  ///< Where the next timeline took over.
};

/// The oldest first. A line that is not understood is Fault::damaged.
std::vector<Ancestor> parse_history(const std::string& text);

}  // namespace arclog::wal
