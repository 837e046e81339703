#include "codec/framing/luw/pages.h"

#include <algorithm>

namespace arclog::luw {

using Kind = Scanned::Kind;

bool is_extent_header(Bytes page) {
  return page.size() >= kSeed + sizeof(u32) &&
         same_bytes(page.subspan(kMagic, 6), bytes_of("IBMLOG"));
}

Pages::Pages(const Dialect& dialect, const Progress& start, const Window& window) : end(start) {
  Progress now = start;
  for (u32 offset = 0; offset < window.bytes.size(); offset += kPageSize) {
    const Bytes page =
        window.bytes.subspan(offset, std::min<size_t>(kPageSize, window.bytes.size() - offset));
    const bool whole = page.size() == kPageSize;
    const u16 used = whole ? dialect.get<u16>(&page[kUsed]) : 0;
    const u16 first = whole ? dialect.get<u16>(&page[kFirstRecord]) : 0;
    const u64 lso = whole ? dialect.get<u64>(&page[kLastOffset]) - used + 1 : 0;
    const bool is_header = is_extent_header(page);
    const bool sound = !is_header && used != 0 && used <= kPayload &&
                       (first < used || first == kNoRecord) && lso >> 60 == 0;
    const bool is_live =
        sound && (now.next == 0 || (lso >= now.next && lso - now.next <= now.skipped * kPayload));
    const bool is_spare = is_header || (sound && lso < now.next) || !now.full ||
                          (whole && used == 0 && (uniform(page) || now.next != 0));
    if (offset < window.size &&
        (is_live ? now.next != 0 && lso != now.next : !is_spare || !whole)) {
      const u32 lost =
          is_live ? std::min<u32>(offset, static_cast<u32>(now.skipped * kPageSize)) : 0;
      flaws.push_back({{},
                       {0, now.next},
                       offset - lost,
                       is_live ? std::max(lost, 1U) : static_cast<u32>(page.size()),
                       Kind::flaw});
    }
    if (is_live) {
      live.push_back({offset, used, joined_size, first, lso});
      joined_size += used;
    }
    now = is_live ? Progress{lso + used, 0, used == kPayload}
                  : Progress{now.next, now.skipped + 1, now.full};
    if (offset < window.size) {
      end = now;
      inside = live.size();
    }
  }
}

void Pages::join(Bytes bytes, u8* into) const {
  for (const Page& page : live) {
    std::copy_n(&bytes[page.offset + kPageHead], page.used, into + page.at);
  }
}

std::vector<Walked> Pages::walk(const Dialect& dialect, Bytes joined) const {
  std::vector<Walked> all;
  auto flaw = flaws.begin();
  for (size_t number = 0; number < inside; ++number) {
    const Page& page = live[number];
    for (; flaw != flaws.end() && flaw->offset <= page.offset; ++flaw) {
      all.push_back(*flaw);
    }
    if (page.first_record == kNoRecord) {
      continue;
    }
    // Its records must end just where a later page says that its first one starts.
    size_t later = number + 1;
    const auto follows = [&] {
      return later < live.size() && live[later].lso - page.lso == live[later].at - page.at;
    };
    while (follows() && live[later].first_record == kNoRecord) {
      ++later;
    }
    const bool is_stated = follows();
    const u32 limit = is_stated ? live[later].at + live[later].first_record
                                : live[later - 1].at + live[later - 1].used;
    const size_t before = all.size();
    u64 at = page.at + page.first_record;
    bool sound = true;
    while (sound && at < page.at + page.used) {
      const u32 length = at + sizeof(u32) <= limit ? dialect.get<u32>(&joined[at]) : dialect.header;
      sound = length >= dialect.header && length <= kLongestRecord;
      const bool whole = at + length <= limit;
      all.push_back({joined.subspan(at, whole ? length : limit - at),
                     {0, page.lso + (at - page.at)},
                     static_cast<u32>(at),
                     length,
                     whole ? Kind::whole : Kind::cut});
      at += length;
    }
    if (!sound || at < limit || (at > limit && is_stated)) {
      all.resize(before);
      all.push_back({{}, {0, page.lso + page.first_record}, page.offset, kPageSize, Kind::flaw});
    }
  }
  all.insert(all.end(), flaw, flaws.end());
  return all;
}

}  // namespace arclog::luw
