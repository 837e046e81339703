#include "codec/framing/wal/image_joiner.h"

#include "codec/framing/wal/layout.h"

namespace arclog::wal {

ImageJoiner::ImageJoiner(const Records& records, MutableBytes block, Arena& arena)
    : records_(records), block_(block), arena_(arena), places_(records.numbers[kPlaceNumbers]) {}

bool ImageJoiner::next_is(u8 flags) const {
  return last_ + 1 < records_.count && records_.flags[last_ + 1] == flags;
}

Bytes ImageJoiner::take(u8 flags) {
  require(next_is(flags), "a page image lacks an item");
  ++last_;
  return block_.subspan(records_.offsets[last_], records_.lengths[last_]);
}

u32 ImageJoiner::join(u32 first, u32 length) {
  last_ = first;
  // It is kept, because later images repeat its items.
  const MutableBytes record = arena_.filled(length, 0);
  MutableBytes room = record;
  const auto fill = [&](size_t size) {
    require(size <= room.size(), "a page image is longer than its record");
    return std::exchange(room, room.subspan(size)).data();
  };
  Cursor rest(block_.subspan(records_.offsets[first], records_.lengths[first]));
  while (next_is(kScript)) {
    Cursor script(take(kScript));
    const Bytes lead = rest.take(script.bounded());
    require(lead.size() >= kDataPageHeader, "a page image has no header");
    std::ranges::copy(lead, fill(lead.size()));
    const DataPage page(lead.last(kDataPageHeader).data());
    require(page.ordered(), "a page image has an impossible header");
    join_body(page, script, fill(page.body_size()));
  }
  std::ranges::copy(rest.rest(), fill(rest.rest().size()));
  require(room.empty() && !next_is(kItem), "the pieces of a record do not add up");
  std::ranges::copy(record, &block_[records_.offsets[first]]);
  return last_;
}

void ImageJoiner::join_body(const DataPage& page, Cursor script, u8* body) {
  Fronts fronts{page.special, page.special};
  std::array<u32, 4> targets{};
  u64 expected = seen_.size();
  u32 used = 0;
  for (u32 index = 0; index < page.pointers(); ++index) {
    ScriptByte code = ScriptByte::of(script.byte());
    if (code.step == kSeek) {
      expected += unzigzag(script.varint());
      code = ScriptByte::of(script.byte());
    }
    const u32 step = code.step;
    require(step != kSeek, "a script seeks twice");
    LinePointer pointer{.state = code.state};
    if (step == kNoItem) {
      pointer.offset = targets[pointer.state] += static_cast<u32>(unzigzag(script.varint()));
      pointer.store(body + size_t{index} * kPointerSize);
      continue;
    }
    SeenItem item{};
    if (step >= kRepeatBelowPacked) {
      require(expected < seen_.size(), "a page image repeats an unknown item");
      item = seen_[expected++];
    } else {
      const Bytes piece = take(kItem);
      item = {piece.data(), static_cast<u32>(piece.size()), 0};
    }
    if (step == kElsewhere) {
      item.offset = fronts.offset(places_.next(), item.size);
    } else if (step != kRepeatInPlace) {
      const bool packed = step == kBelowPacked || step == kRepeatBelowPacked;
      item.offset = (packed ? fronts.packed : fronts.added) - item.size;
    }
    used += item.size;
    require(page.holds(item.offset, item.size) && used <= page.special - page.upper,
            "an item lies outside its page");
    u8* const place = body + page.in_body(item.offset);
    std::memmove(place, item.data, item.size);
    seen_.push_back({place, item.size, item.offset});
    fronts.note(item.offset, item.size);
    pointer.offset = item.offset;
    pointer.length = item.size - code.padding;
    pointer.store(body + size_t{index} * kPointerSize);
  }
}

}  // namespace arclog::wal
