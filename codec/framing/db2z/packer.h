#pragma once

#include "codec/framing/db2z/layout.h"

namespace arclog::db2z {

/// Follows records into intervals as Db2 packs them, and calls:
///
///     void segment(offset, length, previous_length, Part)
///     void close(interval_offset, used, Facts)     once an interval has all of its segments
template <class Sink>
class Packer {
 public:
  Packer(const Layout& layout, u64 base, Sink& sink)
      : layout_(layout), room_(layout.form().room()), base_(base), sink_(sink) {}

  /// Bytes that need no packing. Intervals that end among them are not closed.
  void skip(u32 offset, u32 end, u64 jump = 0) {
    base_ += jump;
    if (end >= start_ + kInterval) {
      open(end / kInterval * kInterval);
    }
    previous_ = end - std::max(offset, start_);
    used_ = end - start_;
    segments_ += previous_ != 0 ? 1 : 0;
  }

  void record(u32 offset, u32 length, u64 time) {
    if (offset >= start_ + kInterval) {
      close();
    }
    first_time_ = has_record_ ? first_time_ : time;
    has_record_ = true;
    time_ = time;
    if (used_ + length <= room_) [[likely]] {
      put(length, kWhole);
      return;
    }
    const u32 step = room_ - layout_.prefix;
    u32 rest = length - (room_ - used_);
    const Spanned spanned{length, length + (rest + step - 1) / step * layout_.prefix};
    put(room_ - used_, kFirst);
    begins_ = spanned;
    for (close(); rest > step; rest -= step) {
      put(room_, kMiddle);
      close();
    }
    put(rest + layout_.prefix, kLast);
    ends_ = spanned;
  }

  void close() {
    Facts facts{};
    store_big<u64>(&facts[kRba], base_ + start_);
    store_big<u64>(&facts[kLastTime], time_);
    store_big<u64>(&facts[kFirstTime], has_record_ ? first_time_ : time_);
    u8* at = &facts[kLastOffset];
    for (const u32 value : {used_ - previous_, used_, room_ - used_, begins_.length, ends_.length,
                            begins_.with_prefixes, ends_.with_prefixes, segments_}) {
      store_big<u16>(at, static_cast<u16>(value));
      at += 2;
    }
    facts[kFull] = lacks_room(layout_, used_) ? 0xFF : 0;
    sink_.close(start_, used_, facts);
    open(start_ + kInterval);
  }

 private:
  struct Spanned {
    u32 length = 0;
    u32 with_prefixes = 0;
  };

  void open(u32 start) {
    start_ = start;
    used_ = previous_ = segments_ = 0;
    begins_ = ends_ = {};
    has_record_ = false;
  }

  void put(u32 length, Part part) {
    sink_.segment(start_ + used_, length, previous_, part);
    used_ += length;
    previous_ = length;
    ++segments_;
  }

  const Layout& layout_;
  u32 room_;
  u64 base_;
  Sink& sink_;
  u32 start_ = 0;
  u32 used_ = 0;
  u32 previous_ = 0;
  u32 segments_ = 0;
  Spanned begins_;
  Spanned ends_;
  bool has_record_ = false;
  u64 first_time_ = 0;
  u64 time_ = 0;
};

}  // namespace arclog::db2z
