#pragma once

#include <string>

#include "codec/framing/log_record.h"

namespace arclog::print {

/// How a site's LRSNs relate to the time on its people's watches.
class Clock {
 public:
  /// `zone` is empty for UTC, an offset such as +01:00, or a name such as Europe/Berlin. Any other
  /// is Fault::usage. A name sets the process's zone, so no other thread may be running.
  explicit Clock(Lrsn delta = {}, std::chrono::seconds leap = {}, const std::string& zone = "");

  [[nodiscard]] Time time_of(Lrsn lrsn) const { return (lrsn - delta_).time() - leap_; }
  [[nodiscard]] Time time_of(Lrsn lrsn, LogFormat format) const {
    // A journal's clock is local.
    return is_db2z(format) ? time_of(lrsn)
           : family_of(format) == Family::ibmi
               ? lrsn.time() - offset_at(lrsn.time() - offset_at(lrsn.time()))
               : lrsn.time();
  }
  [[nodiscard]] Lrsn lrsn_at(Time time, LogFormat format) const {
    return is_db2z(format)
               ? lrsn_at(time)
               : Lrsn::at(family_of(format) == Family::ibmi ? time + offset_at(time) : time);
  }
  [[nodiscard]] Lrsn lrsn_at(Time time) const { return Lrsn::at(time + leap_) + delta_; }

  /// A time with no offset of its own is in the zone. One that the zone has twice, or not at all,
  /// is Fault::usage.
  [[nodiscard]] std::optional<Time> parse(const std::string& text) const;

  /// ISO 8601 with microseconds and the zone's offset. It lasts until the next call.
  std::string_view text(Time time);

 private:
  [[nodiscard]] std::chrono::seconds offset_at(Time time) const;

  Lrsn delta_;
  std::chrono::seconds leap_;
  std::optional<std::chrono::seconds> offset_;  ///< Nothing for a named zone.
  Time second_ = Time::min();                   ///< The one that `text_` shows.
  std::string text_;
};

}  // namespace arclog::print
