#include "codec/framing/db2z/rebuild.h"

#include <utility>

#include "codec/framing/db2z/packer.h"
#include "codec/framing/split_builder.h"

namespace arclog::db2z {
namespace {

/// Writes segment headers, free space and trailers.
class IntervalWriter {
 public:
  IntervalWriter(const Layout& layout, MutableBytes block)
      : layout_(layout), form_(layout.form()), block_(block.data()) {}

  void segment(u32 offset, u32 length, u32 previous, Part part) {
    u8* at = block_ + offset;
    if (part >= kMiddle) {
      std::copy_n(layout_.prefix_bytes.begin(), layout_.prefix, at);
    } else {
      store_big<u16>(at, 0);
    }
    store_big<u32>(at + form_.previous_at - 2, length << 16 | previous);
    layout_.set_mark(at, part);
  }

  void close(u32 start, u32 used, const Facts& facts) {
    u8* free = block_ + start + used;
    u8* trailer = block_ + start + form_.room();
    const size_t distance = size_t{layout_.stale_distance} * kInterval;
    if (distance != 0 && distance <= start) {
      std::copy(free - distance, trailer - distance, free);
    } else {
      std::fill(free, trailer, layout_.filler);
    }
    for (size_t at = 0; at < form_.trailer; ++at) {
      const TrailerByte& rule = layout_.trailer[at];
      trailer[at] = rule.constant ^ (facts[rule.fact] & rule.mask);
    }
  }

 private:
  const Layout& layout_;
  const Form form_;
  u8* block_;
};

/// Moves the later parts of a record from its one piece to their intervals, the last part first.
void spread(const Layout& layout, u8* block, u32 offset, u32 length) {
  const u32 first = layout.form().room() - offset % kInterval;
  const u32 step = layout.form().room() - layout.prefix;
  u8* next_interval = block + size_t{offset / kInterval + 1} * kInterval;
  for (size_t part = (length - first + step - 1) / step; part-- != 0;) {
    const size_t from = first + part * step;
    std::memmove(next_interval + part * kInterval + layout.prefix, block + offset + from,
                 std::min<size_t>(step, length - from));
  }
}

u64 resolve(unsigned guess, u64 expected, u64 origin, NumberQueue& numbers) {
  if (guess == kDistance) [[unlikely]] {
    return origin - numbers.next();
  }
  return guess == kExpected ? expected : 0;
}

}  // namespace

void place(const Layout& layout, Records& records, size_t size) {
  NumberQueue unit_distances(records.numbers[kUnitNumbers]);
  NumberQueue jumps(records.numbers[kJumpNumbers]);
  u64 base = records.base;
  const u32 room = layout.form().room();
  const u64 whole_intervals = size / kInterval * kInterval;
  u32 offset = 0;
  for (u32 record = 0; record < records.count; ++record) {
    const u8 flags = records.flags[record];
    const u32 length = records.lengths[record];
    u64 end = u64{offset} + length;
    if ((flags & kLoose) != 0) [[unlikely]] {
      require(end <= size, "a record lies outside its block");
    } else {
      if (lacks_room(layout, offset) != ((flags & kOddStart) != 0)) {
        require(offset % kInterval <= room, "a record follows a part of a trailer");
        offset = (offset / kInterval + 1) * kInterval;
      }
      require(offset % kInterval + layout.header_size <= room && length >= layout.header_size,
              "a record has no room for its header");
      end = record_end(layout, offset, length);
      require(end <= whole_intervals, "a record lies outside its block");
    }
    records.offsets[record] = offset;
    if (records.units[record] == records.unit_ids.size()) {
      records.unit_ids.push_back(base + offset - unit_distances.next());
    }
    if ((flags & kLoose) != 0) [[unlikely]] {
      base += jump_after(flags, jumps);
    }
    offset = static_cast<u32>(end);
  }
}

void finish(const Layout& original, const Records& records, MutableBytes block, Arena& arena) {
  // A copy that the compiler knows the writes below cannot change.
  const Layout layout = original;
  const Arena::Scope scope(arena);
  IntervalWriter writer(layout, block);
  Packer packer(layout, records.base, writer);
  PagePoints pages(arena);
  const PagePointer pointer = layout.pointer.value_or(PagePointer{});
  const u32 pointer_end = layout.pointer_end();
  const u32 room = layout.form().room();
  const std::span<u64> latest = arena.filled<u64>(records.unit_ids.size(), 0);
  NumberQueue links(records.numbers[kLinkNumbers]);
  NumberQueue pointers(records.numbers[kPointerNumbers]);
  NumberQueue jumps(records.numbers[kJumpNumbers]);
  u64 base = records.base;
  u64 end = 0;
  for (u32 record = 0; record < records.count; ++record) {
    const u32 offset = records.offsets[record];
    const u32 length = records.lengths[record];
    const unsigned flags = records.flags[record];
    end = offset + length;
    if ((flags & kLoose) != 0) [[unlikely]] {
      const u64 jump = jump_after(records.flags[record], jumps);
      packer.skip(offset, offset + length, jump);
      base += jump;
      continue;
    }
    u8* data = &block[offset];
    __builtin_prefetch(data + 2 * kKiB, 1);
    __builtin_prefetch(data + 2 * kKiB + 64, 1);
    const u64 rba = base + offset;
    const u64 time = records.times[record];
    const u32 unit = records.units[record];
    const u64 urid = records.unit_ids[unit];
    const u64 link = resolve(flags >> kLinkShift & 3,
                             std::exchange(latest[unit], urid != 0 ? rba : 0), rba, links);
    if (const unsigned guess = flags >> kPointerShift & 3; guess != kAbsent) {
      require(length >= pointer_end, "a record has no room for its page pointer");
      const u64 point = pointer.is_time ? time : rba;
      const u64 earlier = std::exchange(pages.of(data + pointer.key_at.in(length)), point);
      layout.set_value(data + pointer.at.in(length), resolve(guess, earlier, point, pointers));
    }
    layout.set_value(data + layout.urid_at, urid);
    layout.set_value(data + layout.link_at, link);
    layout.set_value(data + layout.undo_next_at,
                     resolve(flags >> kUndoNextShift & 3, link, rba, links));
    layout.set_value(data + layout.time_at, time);
    if (offset % kInterval + length > room) [[unlikely]] {
      spread(layout, block.data(), offset, length);
      end = record_end(layout, offset, length);
    }
    packer.record(offset, length, time);
  }
  std::ranges::fill(block.subspan(end), 0);
}

}  // namespace arclog::db2z
