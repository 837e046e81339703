#include "codec/model/sample.h"

#include "codec/model/entropy.h"
#include "codec/model/lane.h"

namespace arclog::model {
namespace {

constexpr size_t kBatch = 64;

/// A sample understates how many values a column has. With this price for each new value, a sample
/// of 64 different values costs about 8 bits a row.
constexpr u32 kNewValueCost = kBit * 9 / 5;

/// What the next occurrence of a value saves, by how often it has occurred.
constexpr std::array<int, kMaxSampleRows> kSavings = [] {
  std::array<int, kMaxSampleRows> savings{-int{kNewValueCost}};
  for (u32 count = 1; count < savings.size(); ++count) {
    savings[count] = static_cast<int>(weighted_log2(count + 1) - weighted_log2(count));
  }
  return savings;
}();

/// Scores each source by the rows in which it moves exactly, or nearly, as the target does.
ARCLOG_VECTORISED
void score_movements(Bytes target, const u8* sources, std::span<u32> scores) {
  std::ranges::fill(scores, 0);
  for (size_t batch = 0; batch < target.size(); batch += kBatch) {
    std::array<Lane, kBatch / kLaneSize> own{};
    for (size_t part = 0; part < own.size(); ++part) {
      own[part] = load_lane(&target[batch + part * kLaneSize]) + 4;
    }
    const u8* source = sources + batch;
    for (u32& score : scores) {
      Lane exact{};
      Lane near{};
      for (size_t part = 0; part < own.size(); ++part) {
        const Lane offset = own[part] - load_lane(source + part * kLaneSize);
        exact -= as_lane(offset == 4);
        near -= as_lane(offset <= 8);
      }
      score += small_sum(exact + exact + near);
      source += target.size();
    }
  }
}

ARCLOG_VECTORISED
u32 highest_below(std::span<const u32> scores, u32 limit) {
  // Scores at or over the limit wrap round to the far side of 0.
  u32 least = limit;
  for (const u32 score : scores) {
    least = std::min(least, limit - 1 - score);
  }
  return least == limit ? 0 : limit - 1 - least;
}

/// Whether a field is likely to start at this column: a derived value's high bytes hardly move.
bool may_start_field(size_t column, int step) {
  if (column >= kFirstRowColumn) {
    return true;
  }
  const size_t width = column < kLength ? 8 : 4;
  const size_t significance = step > 0 ? column % width : width - 1 - column % width;
  return significance < (column >= kTime && column < kUnitId ? 4 : 1);
}

}  // namespace

u32 sample_cost(Bytes sample) {
  if (uniform(sample)) {
    return 0;
  }
  std::array<u8, 256> counts{};
  int cost = static_cast<int>(weighted_log2(static_cast<u32>(sample.size())) - kNewValueCost);
  for (const u8 value : sample) {
    cost -= kSavings[counts[value]++];
  }
  return static_cast<u32>(std::max(cost, 0));
}

Sample::Sample(const Tables& tables, const Table& table, size_t size)
    : tables_(tables), table_(table), size_(size) {
  // One row from each of `size` equal parts, at no fixed period, and never the first.
  const std::span<u32> rows = tables.arena().take<u32>(size);
  const size_t others = table.rows() - 1;
  for (size_t i = 0; i < size; ++i) {
    rows[i] = static_cast<u32>(1 + (i * others + hash_bits(i * i, 24) % others) / size);
  }
  add_rows(kSelf, rows);
}

Bytes Sample::column(u8 link, size_t index) {
  const u8*& bytes = columns_[link][index];
  if (bytes == nullptr) {
    u8* gathered = tables_.arena().take(size_).data();
    tables_.gather(tables_.linked(table_, link), index, rows_[link], gathered);
    bytes = gathered;
  }
  return {bytes, size_};
}

void Sample::add_rows(u8 link, std::span<const u32> rows) {
  const Table& source = tables_.linked(table_, link);
  rows_[link] = rows;
  columns_[link].assign(source.columns.size(), nullptr);
  for (size_t index = 0; index < source.columns.size(); ++index) {
    if (may_start_field(index, tables_.step()) &&
        (index < kFirstRowColumn || !source.columns[index].constant()) &&
        !uniform(column(link, index))) {
      sources_.push_back({link, static_cast<u16>(index)});
      add_movement(column(link, index), movements_);
    }
  }
}

void Sample::add_movement(Bytes column, Buffer& movements) const {
  constexpr size_t kLag = 7;
  movements.resize(movements.size() + size_);
  u8* out = &movements[movements.size() - size_];
  std::rotate_copy(column.begin(), column.begin() + kLag, column.end(), out);
  std::transform(column.begin(), column.end(), out, out,
                 [](u8 a, u8 b) { return static_cast<u8>(a - b); });
}

std::vector<Sample::Source> Sample::likely_sources(size_t target, size_t count) {
  Buffer own;
  add_movement(column(kSelf, target), own);
  std::vector<u32> scores(sources_.size());
  score_movements(own, movements_.data(), scores);
  // Among equals the earliest wins, since the links come in the order of their cost in time.
  constexpr u32 kIndexes = 0xFFFF;
  for (u32 index = 0; index < scores.size(); ++index) {
    scores[index] = scores[index] << 16 | (kIndexes - index);
  }
  std::vector<Source> best;
  for (u32 limit = ~0U; best.size() < count;) {
    const u32 top = highest_below(scores, limit);
    if (top >> 16 < size_ / 8) {
      break;
    }
    limit = top;
    if (const Source source = sources_[kIndexes - (top & kIndexes)];
        source.link != kSelf || source.column != target) {
      best.push_back(source);
    }
  }
  return best;
}

}  // namespace arclog::model
