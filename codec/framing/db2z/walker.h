#pragma once

#include <utility>

#include "codec/framing/db2z/layout.h"
#include "codec/framing/framing.h"

// Intervals to segments to records.
namespace arclog::db2z {

/// Lengths are below 4096, and the bits above may be marks.
inline u32 length_field(const u8* at) { return load_big<u16>(at) & (kInterval - 1); }

/// The length of the segment at `offset` in an interval, or 0 if the chain of lengths ends before
/// it.
inline u32 chained_length(const Form& form, const u8* interval, u32 offset, u32 previous) {
  if (offset + form.lengths_end() >= form.room()) {
    return 0;
  }
  const u8* field = interval + offset + form.previous_at;
  const u32 length = length_field(field - 2);
  const bool chained = length_field(field) == previous && length > form.lengths_end() &&
                       offset + length <= form.room();
  return chained ? length : 0;
}

struct FoundRecord {
  const u8* data = nullptr;  ///< With its segments joined. It has at least a header.
  u32 length = 0;
  u32 offset = 0;
  u32 end = 0;  ///< Of its last segment, or 0 if that is missing.
};

/// Calls, in log order:
///
///     bool wants_more()                    before each interval
///     void interval(offset, valid, shift)  for each interval of the block; see
///     SplitBuilder::jump_to void record(FoundRecord)             for each record that starts in
///     the block void orphan(offset, size)            for the data of a segment whose record's
///     start is missing void gap()                           for an interval that is not valid void
///     broken(offset)                  for a valid interval whose chain of lengths fails
template <class Visitor>
class Walker {
 public:
  /// With no `base`, intervals are not checked against their RBAs. `joined` has room for the
  /// window.
  Walker(const Layout& layout, const Window& window, std::optional<u64> base, u8* joined,
         Visitor& visitor)
      : layout_(layout),
        form_(layout.form()),
        window_(window),
        base_(layout.trailer_rba_at ? base : std::nullopt),
        joined_(joined),
        visitor_(visitor) {}

  /// Returns the end of the joined records.
  const u8* run() {
    for (u32 start = 0; start + kInterval <= window_.bytes.size(); start += kInterval) {
      const bool inside = start + kInterval <= window_.size;
      if (!(inside ? visitor_.wants_more() : open_.data != nullptr)) {
        break;
      }
      walk_interval(start, inside);
    }
    abandon_open();
    return joined_;
  }

 private:
  /// How far an interval's own RBA lies from the one that the base gives it.
  [[nodiscard]] u64 shift_of(u32 start) const {
    const u8* rba = &window_.bytes[start + form_.room() + layout_.trailer_rba_at.value_or(0)];
    return base_ ? layout_.value(rba) - (*base_ + start) : 0;
  }

  /// Follows a jump in the RBAs, if it leads back to the base or the next interval confirms it.
  bool jump(u32 start) {
    const u64 shift = shift_of(start);
    const bool confirmed =
        shift == 0 || (shift % kInterval == 0 && start + 2 * kInterval <= window_.bytes.size() &&
                       shift_of(start + kInterval) == shift);
    if (confirmed) {
      abandon_open();
      shift_ = shift;
    }
    return confirmed;
  }

  void walk_interval(u32 start, bool inside) {
    const u8* interval = &window_.bytes[start];
    const u8* trailer = interval + form_.room();
    u32 previous = chained_length(form_, interval, 0, 0);
    const bool valid = previous != 0 && (shift_of(start) == shift_ || (inside && jump(start)));
    if (inside) {
      visitor_.interval(start, valid, shift_);
    }
    if (!valid) {
      abandon_open();
      visitor_.gap();
      return;
    }
    const bool continued = take_continuation(start, previous);
    if (!inside) {
      return;
    }
    const u32 last =
        layout_.trailer_last_at ? load_big<u16>(trailer + *layout_.trailer_last_at) : kInterval;
    u32 offset = continued ? previous : 0;
    for (previous = offset; offset <= last; offset += previous) {
      // The chain is a series of dependent loads, too slow a way to fetch the data.
      __builtin_prefetch(interval + kInterval + offset);
      __builtin_prefetch(interval + kInterval + offset + 64);
      previous = chained_length(form_, interval, offset, previous);
      if (previous < layout_.header_size || !take_start(start + offset, previous)) {
        if (last < kInterval || previous != 0) {
          visitor_.broken(start);
        }
        break;
      }
    }
  }

  /// Deals with an interval's first segment if it continues a record, and says whether it does.
  bool take_continuation(u32 start, u32 length) {
    const u8* segment = &window_.bytes[start];
    const u8 mark = segment[layout_.mark_at] & layout_.mark_mask;
    if ((mark == layout_.marks[kWhole] || mark == layout_.marks[kFirst]) &&
        length >= layout_.header_size && segment[form_.header_size_at] == layout_.header_size) {
      abandon_open();
      return false;
    }
    if (open_.data == nullptr || length <= layout_.prefix) {
      abandon_open();
      visitor_.orphan(start, length - std::min<u32>(length, layout_.prefix));
      return true;
    }
    join(segment + layout_.prefix, length - layout_.prefix);
    if (mark == layout_.marks[kLast] || length < form_.room()) {
      open_.end = start + length;
      visitor_.record(std::exchange(open_, {}));
    }
    return true;
  }

  bool take_start(u32 offset, u32 length) {
    const u8* segment = &window_.bytes[offset];
    const u8 mark = segment[layout_.mark_at] & layout_.mark_mask;
    if (open_.data != nullptr) [[unlikely]] {
      abandon_open();
    }
    // Where no whole record was seen, its guessed mark may be a first segment's too.
    const bool goes_on = mark == layout_.marks[kFirst] && layout_.mark_mask != 0;
    if (mark == layout_.marks[kWhole] && !goes_on) [[likely]] {
      visitor_.record(FoundRecord{segment, length, offset, offset + length});
      return true;
    }
    if (!goes_on) {
      return false;
    }
    u8* copy = joined_;
    open_ = {copy, 0, offset, 0};
    join(segment, length);
    layout_.set_mark(copy, kWhole);
    return true;
  }

  void join(const u8* data, u32 size) {
    joined_ = std::copy_n(data, size, joined_);
    open_.length += size;
  }

  void abandon_open() {
    if (open_.data != nullptr) {
      visitor_.record(std::exchange(open_, {}));
    }
  }

  const Layout layout_;
  const Form form_;
  const Window& window_;
  std::optional<u64> base_;
  u64 shift_ = 0;
  u8* joined_;
  Visitor& visitor_;
  FoundRecord open_;
};

}  // namespace arclog::db2z
