#pragma once

#include "codec/model/column_coder.h"

// A number is split into a symbol, which gives its magnitude and goes into a column, and its low
// bits, which are as good as random and are stored as they are.
namespace arclog::model {

inline constexpr unsigned kExactNumbers = 16;

class NumberWriter {
 public:
  NumberWriter(size_t capacity, Arena& arena)
      : start_(arena.take(capacity * 8).data()), at_(start_) {}

  /// Keeps the low bits and returns the symbol.
  u8 put(u64 number) {
    if (number < kExactNumbers) {
      return static_cast<u8>(number);
    }
    const auto bits = static_cast<unsigned>(std::bit_width(number)) - 3;
    const u64 low = number & ((u64{1} << bits) - 1);
    if (bits > 32) [[unlikely]] {
      put_bits(low & 0xFFFFFFFF, 32);
      put_bits(low >> 32, bits - 32);
    } else {
      put_bits(low, bits);
    }
    return static_cast<u8>(u64{bits + 1} * 4 + (number >> bits));
  }

  [[nodiscard]] Bytes bytes() const { return {start_, at_ + (held_ != 0 ? 1 : 0)}; }

 private:
  void put_bits(u64 value, unsigned bits) {
    word_ |= value << held_;
    held_ += bits;
    store_little<u64>(at_, word_);
    at_ += held_ / 8;
    word_ >>= held_ & ~7U;
    held_ &= 7;
  }

  u8* start_;
  u8* at_;
  u64 word_ = 0;
  unsigned held_ = 0;
};

/// How many low bits go with a symbol.
constexpr unsigned low_bits(u8 symbol) { return symbol < kExactNumbers ? 0 : symbol / 4U - 2; }

class NumberReader {
 public:
  /// Eight bytes after `bits` must be readable.
  explicit NumberReader(Bytes bits) : bits_(bits) {}

  u64 get(u8 symbol) {
    if (symbol < kExactNumbers) {
      return symbol;
    }
    const unsigned bits = low_bits(symbol);
    const u64 top = u64{4U + symbol % 4U} << bits;
    if (bits > 32) [[unlikely]] {
      const u64 low = get_bits(32);
      return top | get_bits(bits - 32) << 32 | low;
    }
    return top | get_bits(bits);
  }

 private:
  u64 get_bits(unsigned bits) {
    require(used_ + bits <= bits_.size() * 8, "a number runs past the end of its bits");
    const u64 word = load_little<u64>(bits_.data() + used_ / 8) >> (used_ % 8);
    used_ += bits;
    return word & ((u64{1} << bits) - 1);
  }

  Bytes bits_;
  size_t used_ = 0;
};

/// A whole list: its count, a column of symbols, and the low bits.
inline void put_numbers(std::span<const u64> numbers, ColumnWriter& columns, Arena& arena) {
  const Arena::Scope scope(arena);
  NumberWriter bits(numbers.size(), arena);
  const MutableBytes symbols = arena.take(numbers.size());
  std::ranges::transform(numbers, symbols.begin(), [&](u64 number) { return bits.put(number); });
  columns.notes().varint(numbers.size());
  columns.put(symbols);
  columns.put_bits(bits.bytes());
}

inline std::vector<u64> get_numbers(size_t limit, ColumnReader& columns) {
  std::vector<u64> numbers(columns.notes().bounded(limit));
  const Column symbols = columns.get(numbers.size());
  NumberReader bits(columns.get_bits());
  for (size_t i = 0; i < numbers.size(); ++i) {
    numbers[i] = bits.get(symbols[i]);
  }
  return numbers;
}

}  // namespace arclog::model
