#include "codec/model/mixed_columns.h"

#include "codec/model/entropy.h"

namespace arclog::model {

MixedColumns::Choice MixedColumns::choose(Bytes column, u8 usual) {
  constexpr size_t kRows = 4096;
  constexpr size_t kCandidates = 64;
  const std::vector<Buffer>& earlier = earlier_[column.size()];
  const size_t first = column.size() - std::min(column.size(), kRows);
  const Bytes sample = column.subspan(first);
  const auto log2 = [](size_t count) {
    return static_cast<u32>(weighted_log2(static_cast<u32>(count)) / count);
  };
  std::array<u32, 256> counts{};
  for (const u8 byte : sample) {
    ++counts[byte];
  }
  // A helper earns a row's cost if its value there was last seen beside the same byte.
  std::vector<u32> costs(sample.size());
  for (size_t row = 0; row < sample.size(); ++row) {
    costs[row] = log2(sample.size()) - log2(counts[sample[row]]);
  }
  const auto for_hits = [&](size_t back, auto hit) {
    const u8* helper = &earlier[earlier.size() - back][first];
    std::array<u8, 256> last{};
    last.fill(usual);
    for (size_t row = 0; row < sample.size(); ++row) {
      hit(row, std::exchange(last[helper[row]], sample[row]) == sample[row]);
    }
  };
  Choice choice{usual};
  for (u32& helper : choice.helpers) {
    u64 best = 0;
    for (u32 back = 1; back <= std::min(earlier.size(), kCandidates); ++back) {
      u64 earned = 0;
      for_hits(back, [&](size_t row, bool hit) { earned += hit ? costs[row] : 0; });
      if (earned > best && !std::ranges::contains(choice.helpers, back)) {
        best = earned;
        helper = back;
      }
    }
    if (helper != 0) {
      for_hits(helper, [&](size_t row, bool hit) { costs[row] >>= hit ? 2 : 0; });
    }
    choice.gain = std::max(choice.gain, best * column.size() / sample.size() / kBit / 8);
  }
  return choice;
}

void MixedColumns::code(MutableBytes column, const Choice& choice) {
  const Arena::Scope scope(arena_);
  const std::vector<Buffer>& earlier = earlier_[column.size()];
  const Bytes zeros = arena_.filled(column.size(), 0);
  std::array<const u8*, 3> helpers{};
  std::ranges::transform(choice.helpers, helpers.begin(), [&](u32 back) {
    require(back <= earlier.size(), "a column names an unknown helper");
    return back == 0 ? zeros.data() : earlier[earlier.size() - back].data();
  });
  const u64 own = ++count_ << 24;
  u64 before = 0;
  for (size_t row = 0; row < column.size(); ++row) {
    const u64 a = helpers[0][row];
    const u64 b = helpers[1][row];
    const u64 c = helpers[2][row];
    column[row] = mixer_.code(column[row], choice.usual,
                              {own, own + before, own + a, own + b, own + c, own + (a << 8 | b)});
    before = column[row];
  }
}

}  // namespace arclog::model
