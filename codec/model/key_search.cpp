#include "codec/model/key_search.h"

#include "codec/model/entropy.h"

namespace arclog::model {
namespace {

constexpr size_t kWindow = 1024;
constexpr size_t kKeyProbes = 64;
constexpr size_t kMaxCandidates = 6;

struct ScoredKey {
  Key key;
  i64 gain = 0;
};

/// Fields of up to three bytes that still cost something, in the order of the row.
std::vector<Key> candidate_keys(const Tables& tables, std::span<const u32> plain_costs,
                                std::span<const u32> costs, u32 one_bit) {
  const int step = tables.step();
  const auto count = static_cast<int>(costs.size());
  const auto plain = [&](int column) {
    return column >= kFirstRowColumn && column < count ? plain_costs[static_cast<size_t>(column)]
                                                       : 0;
  };
  std::vector<Key> keys;
  for (int column = step > 0 ? kFirstRowColumn : count - 1;
       column >= kFirstRowColumn && column < count;) {
    Key key{static_cast<u16>(column)};
    const bool costly = costs[key[0]] > 2 * one_bit;
    // A field's higher bytes vary less than its lower ones.
    for (column += step; costly && key.size() < 3 && plain(column) != 0 &&
                         (plain(column - step) > 6 * one_bit || plain(column) < one_bit);
         column += step) {
      key.push_back(static_cast<u16>(column));
    }
    if (costly) {
      keys.push_back(std::move(key));
    }
  }
  std::ranges::sort(keys, {}, [](const Key& key) { return key[0]; });
  keys.resize(std::min(keys.size(), kMaxCandidates));
  return keys;
}

int likeness(u8 a, u8 b) {
  const auto offset = static_cast<u8>(a - b + 2);
  return (offset == 2 ? 1 : 0) + (offset <= 4 ? 3 : 0);
}

/// A guess at what linking by `key` saves on the sample, from the class's last rows.
i64 key_gain(const Tables& tables, const Table& table, const Key& key, std::span<const u32> costs,
             u32 one_bit) {
  Arena& arena = tables.arena();
  const Arena::Scope scope(arena);
  const size_t first = table.rows() - std::min(table.rows(), kWindow);
  const std::span<const u32> links = link_by_key(table, key, first, arena);
  std::vector<std::pair<size_t, size_t>> hits;
  for (size_t row = table.rows() - kKeyProbes; row < table.rows(); ++row) {
    if (links[row - first] != row - 1) {
      hits.emplace_back(row, links[row - first]);
    }
  }
  i64 gain = 0;
  for (size_t index = kFirstRowColumn; index < costs.size(); ++index) {
    if (costs[index] < one_bit / 2 || std::ranges::contains(key, index)) {
      continue;
    }
    const u8* column = table.columns[index].data;
    int lead = 0;
    int pointers = 0;
    for (const auto& [row, linked] : hits) {
      lead += likeness(column[row], column[linked]) - likeness(column[row], column[row - 1]);
    }
    // A field may also point at the linked record. Its low byte is as good as random.
    for (size_t hit = 0; hit < hits.size() && costs[index] > 3 * one_bit; ++hit) {
      const u32 offset = tables.records().offsets[table.members[hits[hit].second].record];
      pointers += column[hits[hit].first] == static_cast<u8>(offset) ? 4 : 0;
    }
    lead = std::max(lead, pointers);
    if (lead > static_cast<int>(kKeyProbes / 4)) {
      gain += i64{costs[index]} * lead / static_cast<i64>(4 * kKeyProbes);
    }
  }
  return gain;
}

}  // namespace

std::vector<Key> search_keys(const Tables& tables, const Table& table,
                             std::span<const u32> plain_costs, std::span<const u32> costs,
                             size_t sample_rows) {
  const auto one_bit = static_cast<u32>(sample_rows * kBit);
  const std::vector<Key> candidates = candidate_keys(tables, plain_costs, costs, one_bit);
  std::vector<ScoredKey> scored;
  const auto consider = [&](const Key& key) {
    scored.push_back({key, key_gain(tables, table, key, costs, one_bit)});
  };
  std::ranges::for_each(candidates, consider);
  // A page number comes first, and with a slot number it names a row.
  for (size_t other = 1; other < std::min<size_t>(candidates.size(), 3); ++other) {
    Key both = candidates[0];
    both.append_range(candidates[other]);
    both.resize(std::min(both.size(), kMaxKeyColumns));
    consider(both);
  }
  std::ranges::stable_sort(scored, std::greater{}, &ScoredKey::gain);
  std::vector<Key> keys;
  for (ScoredKey& next : scored) {
    if (next.gain > one_bit && keys.size() < kKeyLinks) {
      keys.push_back(std::move(next.key));
    }
  }
  return keys;
}

}  // namespace arclog::model
