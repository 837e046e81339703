#include <unordered_map>

#include "codec/framing/db2z/learn.h"

namespace arclog::db2z {

std::optional<PagePointer> learn_pointer(std::span<const FoundRecord> records, const Layout& layout,
                                         u64 base) {
  constexpr u16 kSearched = 48;
  constexpr size_t kLeastPointers = 8;
  const u8 size = layout.form().value_size;
  std::vector<FoundRecord> changes;
  std::ranges::copy_if(records, std::back_inserter(changes), [&](const FoundRecord& record) {
    return (load_big<u32>(record.data + layout.form().type_at) & kUndoOrRedo) != 0;
  });

  // A pointer holds the log point of an earlier change. Both kinds of point rise through the log.
  using Pairs = std::vector<std::pair<const FoundRecord*, const FoundRecord*>>;
  PagePointer best;
  Pairs best_pairs;
  for (const bool is_time : {false, true}) {
    std::vector<u64> points;
    points.reserve(changes.size());
    for (const FoundRecord& change : changes) {
      points.push_back(is_time ? layout.value(change.data + layout.time_at) : base + change.offset);
    }
    for (u16 at = layout.header_size; at < layout.header_size + kSearched; ++at) {
      Pairs pairs;
      for (size_t i = 1; i < changes.size(); ++i) {
        const u64 value = at + size <= changes[i].length ? layout.value(changes[i].data + at) : 0;
        if (value >= points[0] && value <= points[i - 1]) {
          const auto earlier = static_cast<size_t>(
              std::ranges::partition_point(points.data(), &points[i - 1],
                                           [&](u64 point) { return point < value; }) -
              points.data());
          if (points[earlier] == value) {
            pairs.emplace_back(&changes[i], &changes[earlier]);
          }
        }
      }
      if (pairs.size() > best_pairs.size()) {
        best_pairs = std::move(pairs);
        best = {0, at, is_time};
      }
    }
  }
  if (best_pairs.size() < kLeastPointers) {
    return std::nullopt;
  }

  // The key is the same in both records, and in no record between them.
  const auto hits = [&](u16 key_at) {
    std::unordered_map<u64, const FoundRecord*> latest;
    auto pair = best_pairs.begin();
    size_t count = 0;
    for (const FoundRecord* change = changes.data(); pair != best_pairs.end(); ++change) {
      const u64 key =
          u32{key_at} + kPageKeySize <= change->length ? load_big<u64>(change->data + key_at) : 0;
      const FoundRecord* earlier = std::exchange(latest[key], change);
      if (pair->first == change) {
        count += pair++->second == earlier ? 1U : 0U;
      }
    }
    return count;
  };
  best.key_at = layout.header_size + kUsualPageKey;
  size_t most = hits(best.key_at);
  for (u16 key_at = layout.header_size;
       most * 20 < best_pairs.size() * 19 && key_at < layout.header_size + kSearched; ++key_at) {
    if (key_at + kPageKeySize <= best.at || key_at >= best.at + size) {
      if (const size_t count = hits(key_at); count > most + most / 16) {
        most = count;
        best.key_at = key_at;
      }
    }
  }
  const bool overlaps = best.key_at + kPageKeySize > best.at && best.key_at < best.at + size;
  return most >= kLeastPointers && !overlaps ? std::optional(best) : std::nullopt;
}

}  // namespace arclog::db2z
