#include "codec/framing/wal/rebuild.h"

#include "codec/framing/wal/image_joiner.h"
#include "codec/framing/wal/record.h"

namespace arclog::wal {
namespace {

/// `remaining` is what is left of a record that began on an earlier page.
void write_page_header(const Layout& layout, MutableBytes block, u64 offset, u32 remaining) {
  u8* page = &block[offset];
  const bool is_long = layout.header_size(offset) == kLongHeader;
  store_little<u16>(page + kMagic, layout.magic);
  store_little<u16>(page + kInfo, static_cast<u16>(layout.info | (remaining != 0 ? kContinues : 0) |
                                                   (is_long ? kLong : 0)));
  store_little<u32>(page + kTimeline, layout.timeline);
  store_little<u64>(page + kAddress, layout.base + offset);
  store_little<u64>(page + kRemaining, remaining);
  if (is_long) {
    store_little<u64>(page + kSystem, layout.system);
    store_little<u32>(page + kSegmentSize, layout.segment_size);
    store_little<u32>(page + kPageSize, layout.page_size);
  }
}

/// Moves the later parts of a record from its one piece to their pages, the last part first.
void spread(const Layout& layout, MutableBytes block, u32 offset, u32 length, u64 end) {
  u64 left = round_up(length, kAlignment);
  for (u64 page = end - 1 - layout.in_page(end - 1); page > offset;
       end = page, page -= layout.page_size) {
    const u64 start = page + layout.header_size(page);
    left -= end - start;
    std::memmove(&block[start], &block[offset + left], end - start);
    write_page_header(layout, block, page, static_cast<u32>(length - left));
  }
}

}  // namespace

void place(Layout layout, Records& records, size_t size) {
  NumberQueue jumps(records.numbers[kJumpNumbers]);
  records.base = layout.base;
  records.order = std::endian::little;
  NumberQueue unit_numbers(records.numbers[kUnitNumbers]);
  XidCoder xids;
  u32 offset = 0;
  u32 piece = 0;
  u32 piece_room = 0;
  for (u32 record = 0; record < records.count; ++record) {
    u32 length = records.lengths[record];
    const u8 flags = records.flags[record];
    if (records.units[record] == records.unit_ids.size()) {
      records.unit_ids.push_back(xids.decode(unit_numbers.next()));
    }
    if (flags == kItem || flags == kScript) {
      require(length <= piece_room && length != 0, "a piece lies outside its record");
      records.offsets[record] = piece;
      piece += length;
      piece_room -= length;
      continue;
    }
    u64 end = u64{offset} + length;
    piece_room = 0;
    if ((flags & kLoose) == 0) [[likely]] {
      offset = layout.start_after(offset);
      require(offset % kAlignment == 0 && length >= kRecordHeader,
              "a WAL record is misplaced or too short");
      if ((flags & kHasBodies) != 0) [[unlikely]] {
        piece = offset + length;
        piece_room = static_cast<u32>(std::min<u64>(jumps.next(), size));
        length += piece_room;
      }
      end = layout.record_end(offset, length);
    } else {
      layout.base += jump_after(flags, jumps);
    }
    require(end <= size, "a record lies outside its block");
    records.offsets[record] = offset;
    offset = static_cast<u32>(end);
  }
}

void finish(Layout layout, const Records& records, MutableBytes block, Arena& arena) {
  const Arena::Scope scope(arena);
  ImageJoiner images(records, block, arena);
  NumberQueue jumps(records.numbers[kJumpNumbers]);
  NumberQueue distances(records.numbers[kPreviousNumbers]);
  u64 end = 0;
  u64 previous = 0;
  for (u32 record = 0; record < records.count; ++record) {
    const u32 offset = records.offsets[record];
    u32 length = records.lengths[record];
    const u8 flags = records.flags[record];
    if ((flags & kLoose) != 0) [[unlikely]] {
      end = offset + length;
      layout.base += jump_after(flags, jumps);
      continue;
    }
    if (offset != end) [[unlikely]] {
      write_page_header(layout, block, end, 0);
    }
    u8* data = &block[offset];
    __builtin_prefetch(data + 2 * kKiB, 1);
    const u64 position = layout.base + offset;
    const u64 xid = records.unit_ids[records.units[record]];
    if ((flags & kHasBodies) != 0) [[unlikely]] {
      length += static_cast<u32>(jumps.next());
      record = images.join(record, length);
    }
    store_little<u64>(data + kLength, length | xid << 32);
    store_little<u64>(data + kPrevious,
                      (flags & kOddPrevious) != 0 ? position - distances.next() : previous);
    previous = position;
    store_little<u32>(data + kCrc, record_crc({data, length}));
    const size_t padded = round_up(length, kAlignment);
    u8* last_word = data + padded - kAlignment;
    store_little<u64>(last_word,
                      load_little<u64>(last_word) & (~u64{0} >> (8 * (padded - length))));
    end = layout.record_end(offset, length);
    if (end != offset + padded) [[unlikely]] {
      spread(layout, block, offset, length, end);
    }
  }
  std::ranges::fill(block.subspan(end), 0);
}

}  // namespace arclog::wal
