#pragma once

#include <algorithm>

#include "codec/framing/wal/layout.h"

// WAL pages in some bytes, whose first has the position `layout.base`.
namespace arclog::wal {

inline constexpr u64 kLongestRecord = 1024 * kMiB;

/// The page at `offset`, if it belongs there.
inline const u8* page_at(const Layout& layout, Bytes bytes, size_t offset) {
  if (offset + layout.header_size(offset) > bytes.size()) {
    return nullptr;
  }
  const u8* page = &bytes[offset];
  const bool sound = load_little<u16>(page + kMagic) == layout.magic &&
                     load_little<u64>(page + kAddress) == layout.base + offset &&
                     ((page[kInfo] & kLong) != 0) == (layout.header_size(offset) == kLongHeader);
  return sound ? page : nullptr;
}

/// A reused file keeps pages of an older segment after the end of the log.
inline bool is_stale(const Layout& layout, Bytes bytes, size_t offset) {
  if (offset + kShortHeader > bytes.size() || load_little<u16>(&bytes[offset]) != layout.magic) {
    return false;
  }
  const u64 address = load_little<u64>(&bytes[offset + kAddress]);
  const u64 expected = layout.base + offset;
  return address < expected &&
         (expected - address) % std::max(layout.segment_size, layout.page_size) == 0;
}

/// The bytes that are left of the record that goes on in a page.
inline u32 continued(const u8* page) {
  return (page[kInfo] & kContinues) != 0 ? load_little<u32>(page + kRemaining) : 0;
}

struct Found {
  Bytes bytes;  ///< Short of the record's length if its end is missing.
  u32 end;      ///< With the padding; or, if the end is missing, the page where it should go on.
};

/// Copies the record at `offset` to `room`, which moves past it.
inline Found join(const Layout& layout, Bytes bytes, u32 offset, u32 length, u8*& room) {
  u8* const start = room;
  u32 have = 0;
  for (;;) {
    const u32 page_end = offset - layout.in_page(offset) + layout.page_size;
    const u32 part =
        std::min({length - have, page_end - offset, static_cast<u32>(bytes.size()) - offset});
    room = std::copy_n(bytes.data() + offset, part, room);
    have += part;
    if (have == length) {
      return {{start, have}, static_cast<u32>(round_up(offset + part, kAlignment))};
    }
    const u8* page = page_at(layout, bytes, page_end);
    if (page == nullptr || continued(page) != length - have) {
      return {{start, have}, page_end};
    }
    offset = layout.start_after(page_end);
  }
}

}  // namespace arclog::wal
