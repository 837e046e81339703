#include "codec/model/row_layout.h"

namespace arclog::model {
namespace {

constexpr u32 kMaxHeadBody = 128;
constexpr u32 kMaxFoot = 40;
constexpr u32 kMaxFoldStart = 96;
constexpr u32 kFoldProof = 16;
constexpr size_t kLeastSamples = 6;

/// How far, from `start` on, the samples keep having bytes in common. `byte_at(sample, i)` reads
/// from the front or from the back.
u32 aligned_width(std::span<const Bytes> samples, u32 start, u32 limit, u32 longest_gap,
                  auto byte_at) {
  u32 width = start;
  for (u32 i = start; i < limit && i - width < longest_gap; ++i) {
    std::array<u8, 256> counts{};
    size_t most = 0;
    for (const Bytes sample : samples) {
      if (i < sample.size()) {
        most = std::max<size_t>(most, ++counts[byte_at(sample, i)]);
      }
    }
    if (most * 10 >= samples.size() * 7) {
      width = i + 1;
    }
  }
  return width;
}

/// A length that nearly all samples reach.
u32 usual_least_length(std::span<const Bytes> samples) {
  std::vector<size_t> lengths;
  for (const Bytes sample : samples) {
    lengths.push_back(sample.size());
  }
  std::ranges::sort(lengths);
  return static_cast<u32>(lengths[lengths.size() / 24]);
}

u32 head_width(std::span<const Bytes> samples, u32 least_head, u32 limit) {
  limit = std::min(limit, least_head + kMaxHeadBody);
  const u32 width =
      aligned_width(samples, least_head, limit, 12, [](Bytes sample, u32 i) { return sample[i]; });
  // The byte after a steady one is often the low byte of a length or an offset.
  return std::min(width + 1, limit);
}

u32 foot_width(std::span<const Bytes> samples, u32 limit) {
  const u32 width =
      aligned_width(samples, 0, std::min(limit, kMaxFoot), 6,
                    [](Bytes sample, u32 i) { return sample[sample.size() - 1 - i]; });
  return width == 0 ? 0 : std::min(width + 1, limit);
}

RowLayout plain_layout(std::span<const Bytes> samples, u32 least_head) {
  if (samples.size() < kLeastSamples) {
    return {.copies = 1, .head = least_head};
  }
  const u32 room = usual_least_length(samples);
  const u32 head = head_width(samples, least_head, room);
  return {.copies = 1, .head = head, .foot = foot_width(samples, room - head)};
}

/// Whether the bytes from `start` on are two halves with the same end.
bool halves_match(Bytes sample, u32 start) {
  if (sample.size() < start + 2 * kFoldProof || (sample.size() - start) % 2 != 0) {
    return false;
  }
  const Bytes end = sample.last(kFoldProof);
  const size_t half = (sample.size() - start) / 2;
  return std::memcmp(end.data(), end.data() - half, kFoldProof) == 0 && !uniform(end);
}

struct Fold {
  u32 start = 0;  ///< 0 if the samples do not fold.
  u32 foot = 0;
};

Bytes without_foot(Bytes sample, u32 foot) {
  return sample.first(sample.size() - std::min<size_t>(foot, sample.size()));
}

Fold find_fold(std::span<const Bytes> samples, u32 least_head) {
  Fold best;
  size_t most = kLeastSamples - 1;
  const u32 longest_foot = samples.size() < kLeastSamples ? 0 : foot_width(samples, kMaxFoot);
  for (u32 foot = 0; foot <= longest_foot && best.start == 0; ++foot) {
    for (u32 start = least_head; start < least_head + kMaxFoldStart; ++start) {
      const auto matches = [&](std::span<const Bytes> some) {
        return static_cast<size_t>(std::ranges::count_if(
            some, [&](Bytes sample) { return halves_match(without_foot(sample, foot), start); }));
      };
      // A few samples are enough to rule out nearly all of the longer search.
      if (foot == 0 || matches(samples.first(kLeastSamples)) != 0) {
        const size_t count = matches(samples);
        best = count > most ? Fold{start, foot} : best;
        most = std::max(most, count);
      }
    }
  }
  return best;
}

}  // namespace

PoolLayouts learn_row_layouts(std::span<const Bytes> samples, u32 least_head) {
  const auto [start, foot] = find_fold(samples, least_head);
  if (start == 0) {
    return {plain_layout(samples, least_head), std::nullopt};
  }
  std::vector<Bytes> first_halves;
  std::vector<Bytes> others;
  u32 last_difference = start;
  for (const Bytes whole : samples) {
    const Bytes sample = without_foot(whole, foot);
    if (!halves_match(sample, start)) {
      others.push_back(whole);
      continue;
    }
    const size_t half = (sample.size() - start) / 2;
    first_halves.push_back(sample.first(start + half));
    for (u32 i = last_difference; i < std::min<size_t>(start + half, least_head + kMaxHeadBody);
         ++i) {
      last_difference = sample[i] != sample[i + half] ? i + 1 : last_difference;
    }
  }
  const u32 room = usual_least_length(first_halves);
  const u32 head =
      std::max(head_width(first_halves, least_head, room), std::min(last_difference, room));
  return {plain_layout(others, least_head),
          RowLayout{.copies = 2, .head = head, .middle = head - start, .foot = foot}};
}

}  // namespace arclog::model
