#include "tests/support/heap_page.h"

#include <array>

#include "codec/base/cursor.h"

namespace arclog::test {
namespace {

constexpr u32 kPageSize = 8192;
constexpr u32 kHeader = 24;
enum State : u8 { kUnused, kNormal, kRedirect, kDead };

u32 padded(const Buffer& row) { return static_cast<u32>(round_up(row.size(), 8)); }

}  // namespace

void HeapPage::change(Random& random) {
  constexpr std::array<std::string_view, 4> kTowns{"Rome", "Reykjavik", "Ouagadougou",
                                                   "Santa Cruz de Tenerife"};
  if (random.one_in(3)) {
    upper_ = kPageSize;
    for (Slot& slot : slots_) {
      if (random.one_in(12)) {
        const u32 state = std::array{kUnused, kUnused, kRedirect, kDead}[random.below(4)];
        slot = {{}, state == kRedirect ? 1 + random.below(slots_.size()) : 0, state};
      } else if (!slot.row.empty()) {
        slot.offset = upper_ -= padded(slot.row);
      }
    }
  }
  while (upper_ > kHeader + 4 * slots_.size() + 100 + random.below(600)) {
    auto slot = std::ranges::find(slots_, kUnused, &Slot::state);
    slot = slot != slots_.end() ? slot : slots_.emplace(slot);
    Writer row;
    row.little<u64>(90'000 + next_id_ / 3);
    row.little<u32>(number_);
    row.little<u32>(static_cast<u32>(slot - slots_.begin()) + 1);
    row.little<u64>(0x18'0902'0004);
    row.little<u64>(next_id_ += 1 + random.below(2));
    row.text(kTowns[random.below(kTowns.size())]);
    slot->row = row.release();
    slot->offset = upper_ -= padded(slot->row);
    slot->state = kNormal;
  }
}

Buffer HeapPage::image() const {
  Buffer page(kPageSize);
  u32 lower = kHeader;
  for (const Slot& slot : slots_) {
    store_little<u32>(&page[lower],
                      slot.offset | slot.state << 15 | static_cast<u32>(slot.row.size()) << 17);
    std::ranges::copy(slot.row, &page[slot.offset]);
    lower += 4;
  }
  store_little<u64>(&page[12],
                    lower | upper_ << 16 | u64{kPageSize} << 32 | u64{kPageSize + 4} << 48);
  page.erase(page.begin() + lower, page.begin() + upper_);
  return page;
}

}  // namespace arclog::test
