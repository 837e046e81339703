#include <unordered_map>
#include <unordered_set>

#include "codec/framing/db2z/learn.h"

namespace arclog::db2z {
namespace {

constexpr int kSearched = 48;
constexpr size_t kLeastPointers = 8;

using Changes = std::vector<FoundRecord>;
/// A record, and the earlier one that it points to.
using Pairs = std::vector<std::pair<const FoundRecord*, const FoundRecord*>>;

Changes changes_among(std::span<const FoundRecord> records, const Layout& layout) {
  Changes changes;
  std::ranges::copy_if(records, std::back_inserter(changes), [&](const FoundRecord& record) {
    return (load_big<u32>(record.data + layout.form().type_at) & kUndoOrRedo) != 0;
  });
  return changes;
}

/// The `size` bytes at a place in a record's body, or null if it is too short.
const u8* field(const FoundRecord& record, Place place, u32 size, const Layout& layout) {
  return record.length >= place.least_length(size, layout.header_size)
             ? record.data + place.in(record.length)
             : nullptr;
}

/// The places near the start of the body, or near its end.
std::vector<Place> places(bool from_end, u32 size, const Layout& layout) {
  std::vector<Place> all;
  all.reserve(kSearched);
  for (int step = 0; step < kSearched; ++step) {
    all.push_back({static_cast<std::int16_t>(
        from_end ? step - kSearched + 1 - static_cast<int>(size) : layout.header_size + step)});
  }
  return all;
}

/// A pointer holds the log point of an earlier change. `points` has those, and they rise.
Pairs pointing_pairs(const Changes& changes, std::span<const u64> points, Place at,
                     const Layout& layout) {
  Pairs pairs;
  for (size_t i = 1; i < changes.size(); ++i) {
    const u8* bytes = field(changes[i], at, layout.form().value_size, layout);
    const u64 value = bytes != nullptr ? layout.value(bytes) : 0;
    if (value >= points[0] && value <= points[i - 1]) {
      const auto earlier =
          static_cast<size_t>(std::ranges::partition_point(
                                  points.first(i - 1), [&](u64 point) { return point < value; }) -
                              points.begin());
      if (points[earlier] == value) {
        pairs.emplace_back(&changes[i], &changes[earlier]);
      }
    }
  }
  return pairs;
}

/// The key is the same in both records of a pair, and in no record between them.
size_t explained_pairs(const Changes& changes, const Pairs& pairs, Place key_at,
                       const Layout& layout) {
  std::unordered_map<u64, const FoundRecord*> latest;
  auto pair = pairs.begin();
  size_t count = 0;
  for (const FoundRecord* change = changes.data(); pair != pairs.end(); ++change) {
    const u8* key = field(*change, key_at, kPageKeySize, layout);
    const FoundRecord* earlier =
        std::exchange(latest[key != nullptr ? load_big<u64>(key) : 0], change);
    if (pair->first == change) {
      count += pair++->second == earlier ? 1U : 0U;
    }
  }
  return count;
}

struct Candidate {
  PagePointer pointer;
  size_t explained = 0;
};

Candidate find_pointer(const Changes& changes, bool from_end, const Layout& layout, u64 base) {
  const u8 size = layout.form().value_size;
  PagePointer best;
  Pairs best_pairs;
  for (const bool is_time : {false, true}) {
    std::vector<u64> points(changes.size());
    std::ranges::transform(changes, points.begin(), [&](const FoundRecord& change) {
      return is_time ? layout.value(change.data + layout.time_at) : base + change.offset;
    });
    for (const Place at : places(from_end, size, layout)) {
      if (Pairs pairs = pointing_pairs(changes, points, at, layout);
          pairs.size() > best_pairs.size()) {
        best_pairs = std::move(pairs);
        best = {{}, at, is_time};
      }
    }
  }
  std::vector<Place> keys = places(from_end, kPageKeySize, layout);
  if (!from_end) {
    keys.insert(keys.begin(), usual_page_key(layout));
  }
  size_t most = 0;
  for (const Place key : keys) {
    const bool apart = key.at + kPageKeySize <= best.at.at || key.at >= best.at.at + size;
    if (apart && most * 20 < best_pairs.size() * 19) {
      if (const size_t count = explained_pairs(changes, best_pairs, key, layout);
          count > most + most / 16) {
        most = count;
        best.key_at = key;
      }
    }
  }
  return {best, most};
}

}  // namespace

std::optional<PagePointer> learn_pointer(std::span<const FoundRecord> records, const Layout& layout,
                                         u64 base) {
  const Changes changes = changes_among(records, layout);
  Candidate best = find_pointer(changes, false, layout, base);
  if (best.explained < kLeastPointers || best.pointer.key_at != usual_page_key(layout)) {
    const Candidate other = find_pointer(changes, true, layout, base);
    best = other.explained > best.explained ? other : best;
  }
  return best.explained >= kLeastPointers ? std::optional(best.pointer) : std::nullopt;
}

Place learn_object(std::span<const FoundRecord> records, const Layout& layout) {
  if (!layout.pointer) {
    return usual_page_key(layout);
  }
  const Changes changes = changes_among(records, layout);
  const auto variety = [&](Place at) {
    std::unordered_set<u32> values;
    for (const FoundRecord& change : changes) {
      if (const u8* bytes = field(change, at, sizeof(u32), layout)) {
        values.insert(load_big<u32>(bytes));
      }
    }
    return values.size();
  };
  // A busy log has more pages than objects.
  const Place first = layout.pointer->key_at;
  const Place second{static_cast<std::int16_t>(first.at + kPageKeySize / 2)};
  return variety(second) > 1 && variety(second) * 2 < variety(first) ? second : first;
}

}  // namespace arclog::db2z
