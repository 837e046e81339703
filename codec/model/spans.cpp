#include "codec/model/spans.h"

#include "codec/model/transpose.h"

namespace arclog::model {
namespace {

constexpr size_t kMaxNumbers = size_t{255} * 256;
constexpr size_t kTextWidth = 12;

/// `value` is followed by zeros up to a multiple of 8 bytes.
u64 hash_value(const u8* value, size_t width) {
  u64 hash = 0;
  for (size_t at = 0; at < width; at += 8) {
    hash = (std::rotl(hash, 29) ^ load_little<u64>(value + at)) * 0xD6E8FEB86659FD93ULL;
  }
  return hash;
}

/// What the columns would take each on its own.
size_t size_as_columns(std::span<const Column> columns, size_t rows) {
  size_t size = 0;
  for (const Column& column : columns) {
    const Histogram histogram({column.data, rows});
    size += histogram.entropy_bytes + std::min(histogram.distinct + 20, rows / 4);
  }
  return size;
}

}  // namespace

std::optional<NumberedSpan> number_span(std::span<const Column> columns, size_t rows,
                                        Arena& arena) {
  const size_t width = columns.size();
  u8* const distinct = arena.take(rows * width).data();
  const MutableBytes high = arena.take(rows);
  const MutableBytes low = arena.take(rows);
  const Arena::Scope scope(arena);

  // Zero columns pad each value to whole words.
  std::vector<Column> padded(columns.begin(), columns.end());
  padded.resize(round_up(width, 8));
  const size_t pitch = round_up(width, kTile);
  u8* const values = arena.take(rows * pitch).data();
  const std::span<u8*> ends = arena.take<u8*>(rows);
  for (size_t row = 0; row < rows; ++row) {
    ends[row] = values + (row + 1) * pitch;
  }
  columns_to_rows(padded, {ends, true});

  const unsigned bits = std::min(static_cast<unsigned>(std::bit_width(rows)) + 1, 17U);
  const std::span<u16> numbers = arena.filled<u16>(size_t{1} << bits, 0);
  size_t count = 0;
  size_t repeats = 0;
  for (size_t row = 0; row < rows; ++row) {
    const u8* value = ends[row] - padded.size();
    u16& number = numbers[hash_bits(hash_value(value, width), bits)];
    if (count != 0 && std::memcmp(value, distinct + number * width, width) == 0) {
      high[row] = static_cast<u8>(1 + number / 256);
      low[repeats++] = static_cast<u8>(number);
    } else {
      high[row] = 0;
      number = count < kMaxNumbers ? static_cast<u16>(count) : number;
      std::memcpy(distinct + count++ * width, value, width);
    }
  }

  // zstd finds more in text than a byte's place tells, and less in numbers.
  const size_t as_columns = size_as_columns(columns, rows);
  const size_t new_values = as_columns * count / rows * (width >= kTextWidth ? 7 : 14) / 10;
  if (Histogram(high).entropy_bytes + Histogram(low.first(repeats)).entropy_bytes + new_values >=
      as_columns) {
    return std::nullopt;
  }
  return NumberedSpan{{distinct, count * width}, high, low.first(repeats)};
}

void get_span(ColumnReader& in, size_t rows, std::span<Column> columns, Arena& arena) {
  const size_t width = columns.size();
  const MutableBytes high = arena.take(rows);
  in.get_into(high);
  const auto count = static_cast<size_t>(std::ranges::count(high, 0));
  const MutableBytes low = arena.take(rows - count);
  in.get_into(low);
  const Bytes stored = in.text().take(count * width);
  u8* const distinct = arena.take(kTile + stored.size()).data() + kTile;
  std::ranges::copy(stored, distinct);

  const std::span<const u8*> ends = arena.take<const u8*>(rows);
  size_t known = 0;
  const u8* next_low = low.data();
  for (size_t row = 0; row < rows; ++row) {
    const size_t fresh = high[row] == 0 ? 1 : 0;
    const size_t number = fresh != 0 ? known : (high[row] - size_t{1}) * 256 + *next_low;
    known += fresh;
    next_low += 1 - fresh;
    require(number < known, "a row names a value that has not occurred");
    ends[row] = distinct + (number + 1) * width;
  }
  rows_to_columns({ends, true}, {}, columns, arena);
}

}  // namespace arclog::model
