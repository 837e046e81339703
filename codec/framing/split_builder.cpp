#include "codec/framing/split_builder.h"

namespace arclog {

SplitBuilder::SplitBuilder(Bytes block, size_t least_length, size_t page_size, Arena& arena)
    : block_(block),
      arena_(arena),
      most_(block.size() / least_length + 2 * (block.size() / page_size) + 4),
      capacity_(std::min(most_, block.size() / kUsualLeastLength)),
      parsed_{Split(capacity_, arena), {}} {}

void SplitBuilder::grow() {
  const auto move = [&]<class T>(T*& items) {
    T* const larger = arena_.take<T>(most_).data();
    std::copy_n(std::exchange(items, larger), capacity_, larger);
  };
  Records& all = records();
  move(all.offsets);
  move(all.lengths);
  move(all.units);
  move(all.times);
  move(all.flags);
  move(split().data);
  move(split().shape_of);
  capacity_ = most_;
}

void SplitBuilder::count_loose(const Shape& shape, const UnitSighting& unit) {
  if (astray()) {
    return;
  }
  loose_shapes_.push_back(shape);
  loose_shapes_.back().count = 1;
  if (unit.id != 0) {
    later_units_.push_back(unit);
  }
}

void SplitBuilder::cover(u32 offset, u64 last) {
  std::optional<Range<u64>>& covered = survey().covered;
  if (covered && covered->last + 1 < offset) {
    survey().flaws.push_back({covered->last + 1, offset - 1});
  }
  extend(covered, {offset, last});
}

void SplitBuilder::skip_page(u32 offset, u32 size) {
  if (size != 0 && (block_[offset] != 0 || !uniform(block_.subspan(offset, size)))) {
    flaw(offset, size);
  }
}

void SplitBuilder::flaw(u32 offset, u32 size) {
  survey().flaws.push_back({offset, u64{offset} + size - 1});
}

u32 SplitBuilder::content_end() const {
  static constexpr std::array<u8, 1024> kZeros{};
  Bytes rest = block_.subspan(end_);
  while (rest.size() >= kZeros.size() && same_bytes(rest.last(kZeros.size()), kZeros)) {
    rest = rest.first(rest.size() - kZeros.size());
  }
  while (!rest.empty() && rest.back() == 0) {
    rest = rest.first(rest.size() - 1);
  }
  return end_ + static_cast<u32>(rest.size());
}

Parsed SplitBuilder::finish_tallies(u32 type_mask) {
  for (const std::vector<Shape>* shapes : {&split().shapes, &loose_shapes_}) {
    for (const Shape& shape : *shapes) {
      const u64 count = shape.form != 0 ? shape.count - shape.strays : 0;
      survey().tallies.push_back(
          {shape.type & type_mask, shape.object, count, count * shape.length});
    }
  }
  survey().units.append_range(later_units_);
  return std::move(parsed_);
}

}  // namespace arclog
