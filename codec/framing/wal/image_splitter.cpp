#include "codec/framing/wal/image_splitter.h"

#include "codec/base/checksum.h"
#include "codec/framing/wal/record.h"

namespace arclog::wal {
namespace {

constexpr unsigned kHashBits = 17;
/// With fewer, the pieces might be longer than the record.
constexpr u32 kLeastItems = 4;

LinePointer pointer_of(const u8* header, u32 index) {
  return LinePointer::at(header + kDataPageHeader + size_t{index} * kPointerSize);
}

/// Whether a line pointer's item only counts on from the two before it.
bool counts_on(const u8* header, const DataPage& page, u32 index) {
  const LinePointer pointer = pointer_of(header, index);
  const u32 size = pointer.size();
  if (size == 0 || !page.holds(pointer.offset, 3 * size)) {
    return false;
  }
  const u8* item = header + kDataPageHeader + page.in_body(pointer.offset);
  u64 odd = 0;
  for (const u8* at = item; at < item + size; at += 8) {
    odd |=
        load_little<u64>(at) - 2 * load_little<u64>(at + size) + load_little<u64>(at + size + size);
  }
  return odd == 0;
}

bool worth_splitting(Bytes image) {
  if (image.size() < kDataPageHeader) {
    return false;
  }
  const DataPage page(image.data());
  const u32 page_size = load_little<u16>(&image[kSizeAndVersion]) & 0xFF00U;
  if (!page.ordered() || page.special > page_size || page.pointers() < kLeastItems ||
      image.size() != page_size - (page.upper - page.lower)) {
    return false;
  }
  // The model's strides remove such rows as well, and much faster.
  unsigned regular = 0;
  for (u32 fifth = 1; fifth < 5; ++fifth) {
    regular += counts_on(image.data(), page, page.pointers() * fifth / 5) ? 1U : 0U;
  }
  if (regular >= 3) {
    return false;
  }
  u32 items = 0;
  u32 used = 0;
  for (u32 index = 0; index < page.pointers(); ++index) {
    if (const LinePointer pointer = pointer_of(image.data(), index); pointer.length != 0) {
      if (pointer.offset % kAlignment != 0 || !page.holds(pointer.offset, pointer.size())) {
        return false;
      }
      ++items;
      used += pointer.size();
    }
  }
  return items >= kLeastItems && used == page.special - page.upper &&
         (items + 1) * Records::kLeastMeanLength <= page.body_size();
}

}  // namespace

std::span<const ImageSplitter::Piece> ImageSplitter::split(Bytes record, u16 magic) {
  pieces_.clear();
  std::vector<Bytes> images = images_of(record, magic);
  std::erase_if(images, [](Bytes image) { return !worth_splitting(image); });
  if (images.empty()) {
    return {};
  }
  size_t kept = record.size();
  for (const Bytes image : images) {
    kept -= DataPage(image.data()).body_size();
  }
  const MutableBytes rest = arena_.take(kept);
  pieces_.push_back({rest, kHasBodies});
  u8* out = rest.data();
  const u8* from = record.data();
  for (const Bytes image : images) {
    const u8* body = image.data() + kDataPageHeader;
    out = std::copy(from, body, out);
    split_body(image.data(), static_cast<size_t>(body - from));
    from = body + DataPage(image.data()).body_size();
  }
  std::copy(from, record.data() + record.size(), out);
  return pieces_;
}

std::optional<u32> ImageSplitter::find(Bytes item, u32 expected) {
  const auto matches = [&](u32 index) {
    return index < seen_.size() && same_bytes(item, {seen_[index].data, seen_[index].size});
  };
  if (by_hash_.empty()) {
    by_hash_ = arena_.filled<u32>(size_t{1} << kHashBits, ~0U);
  }
  const u32 found =
      std::exchange(by_hash_[checksum(item) >> (64 - kHashBits)], static_cast<u32>(seen_.size()));
  if (matches(expected)) {
    return expected;
  }
  return matches(found) ? std::optional(found) : std::nullopt;
}

void ImageSplitter::split_body(const u8* header, size_t lead) {
  const DataPage page(header);
  const size_t script_piece = pieces_.size();
  pieces_.emplace_back();
  script_.clear();
  script_.varint(lead);
  Fronts fronts{page.special, page.special};
  std::array<u32, 4> targets{};
  auto expected = static_cast<u32>(seen_.size());
  for (u32 index = 0; index < page.pointers(); ++index) {
    const LinePointer pointer = pointer_of(header, index);
    const u32 size = pointer.size();
    if (size == 0) {
      script_.byte(ScriptByte{kNoItem, pointer.state}.byte());
      script_.varint(
          zigzag(u64{pointer.offset} - std::exchange(targets[pointer.state], pointer.offset)));
      continue;
    }
    const Bytes item(header + kDataPageHeader + page.in_body(pointer.offset), size);
    const u32 end = pointer.offset + size;
    u32 step = end == fronts.packed ? kBelowPacked : end == fronts.added ? kBelowAdded : kElsewhere;
    const std::optional<u32> same = find(item, expected);
    const bool in_place = same && seen_[*same].offset == pointer.offset;
    if (same && (in_place || step != kElsewhere)) {
      if (*same != expected) {
        script_.byte(kSeek);
        script_.varint(zigzag(u64{*same} - expected));
      }
      expected = *same + 1;
      step = in_place ? u32{kRepeatInPlace} : step + kRepeatBelowPacked;
    } else {
      if (step == kElsewhere) {
        places_.push_back(fronts.distance(pointer.offset, size));
      }
      pieces_.push_back({item, kItem});
    }
    script_.byte(ScriptByte{step, pointer.state, size - pointer.length}.byte());
    fronts.note(pointer.offset, size);
    seen_.push_back({item.data(), size, pointer.offset});
  }
  const MutableBytes script = arena_.take(script_.size());
  std::ranges::copy(script_.bytes(), script.begin());
  pieces_[script_piece] = {script, kScript};
}

}  // namespace arclog::wal
