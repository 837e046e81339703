#include "codec/model/mixer.h"

namespace arclog::model {
namespace {

constexpr int kLargestOdds = 2815;
constexpr int kWeightUnit = 1 << 16;
constexpr int kLargestWeight = 8 * kWeightUnit;

/// From the logarithm of the odds, in 256ths and not below 0, to a probability in 65536ths.
constexpr auto kSquash = [] {
  std::array<u16, kLargestOdds + 1> table{};
  u64 power = u64{1} << 32;
  for (u16& entry : table) {
    entry = static_cast<u16>((u64{1} << 48) / ((u64{1} << 32) + power));
    power = power * 255 / 256;
  }
  return table;
}();

/// Its inverse, from 4096ths.
constexpr auto kStretch = [] {
  std::array<std::int16_t, 4096> table{};
  std::int16_t odds = 0;
  for (size_t index = 2048; index < table.size(); ++index) {
    while (kSquash[static_cast<size_t>(odds)] < index * 16) {
      ++odds;
    }
    table[index] = odds;
    table[4095 - index] = static_cast<std::int16_t>(-odds);
  }
  return table;
}();

/// What follows from how often a counter was used.
struct Stage {
  std::int16_t rate;  ///< How far it moves.
  u8 level;           ///< Which weight it has.
  u8 next;
};
constexpr auto kStages = [] {
  std::array<Stage, 256> stages{};
  for (unsigned seen = 0; seen < stages.size(); ++seen) {
    stages[seen] = {static_cast<std::int16_t>(65536 / (2 * seen + 3)),
                    static_cast<u8>(std::min(std::bit_width(seen), 7)),
                    static_cast<u8>(std::min(seen + 1, 255U))};
  }
  return stages;
}();

/// One number for each input.
using Inputs = std::int32_t __attribute__((vector_size(32)));

}  // namespace

Mixer::Mixer(size_t block_size, Arena& arena)
    : bits_(std::clamp<unsigned>(static_cast<unsigned>(std::bit_width(block_size >> 7)), 10, 16)),
      lines_(arena.filled<Line>(size_t{1} << bits_, {})) {
  for (Weights& weights : weights_) {
    for (auto& input : weights) {
      input.fill(kWeightUnit / 4);
    }
  }
}

Mixer::Mixer(Bytes stored, size_t block_size, Arena& arena) : Mixer(block_size, arena) {
  reads_ = true;
  in_ = stored;
  for (size_t byte = 0; byte < sizeof value_; ++byte) {
    value_ = value_ << 8 | next_byte();
  }
}

u8 Mixer::next_byte() {
  require(!in_.empty(), "mixed bytes end too early");
  return std::exchange(in_, in_.subspan(1))[0];
}

Bytes Mixer::finish() {
  std::array<u8, sizeof low_> last{};
  store_big<u32>(last.data(), low_);
  out_.append(last);
  return out_.bytes();
}

[[gnu::always_inline]] inline Mixer::Lines Mixer::find(const Contexts& contexts, u64 salt) {
  Lines lines{};
  std::array<u8, kInputs> checks{};
  for (size_t input = 0; input < kInputs; ++input) {
    const u32 hash = hash_bits((contexts[input] * 32 + salt) * kInputs + input, bits_ + 8);
    lines[input] = &lines_[hash >> 8];
    checks[input] = static_cast<u8>(hash);
    __builtin_prefetch(lines[input]);
  }
  for (size_t input = 0; input < kInputs; ++input) {
    if (Line& line = *lines[input]; line[0].check != checks[input]) {
      line = {};
      line[0].check = checks[input];
    }
  }
  return lines;
}

[[gnu::always_inline]] inline unsigned Mixer::code_bit(unsigned bit, const Lines& lines,
                                                       size_t node, Weights& weights) {
  std::array<Stage, kInputs> stages{};
  Inputs ones{};
  Inputs rates{};
  Inputs stretched{};
  Inputs chosen{};
  i64 sum = 0;
#pragma GCC unroll 8
  for (size_t input = 0; input < kInputs; ++input) {
    const Counter& counter = (*lines[input])[node];
    stages[input] = kStages[counter.seen];
    const int weight = weights[input][stages[input].level];
    const int odds = kStretch[counter.one >> 4];
    sum += i64{weight} * odds;
    ones[input] = counter.one;
    rates[input] = stages[input].rate;
    stretched[input] = odds;
    chosen[input] = weight;
  }
  const i64 odds = std::clamp<i64>(sum >> 16, -kLargestOdds, kLargestOdds);
  const int likelier = kSquash[static_cast<size_t>(odds < 0 ? -odds : odds)];
  const int one = odds < 0 ? 65536 - likelier : likelier;

  const u32 middle = low_ + static_cast<u32>(u64{high_ - low_} * static_cast<u32>(one) >> 16);
  bit = reads_ ? (value_ <= middle ? 1 : 0) : bit;
  high_ = bit != 0 ? middle : high_;
  low_ = bit != 0 ? low_ : middle + 1;
  for (; (low_ ^ high_) >> 24 == 0; low_ <<= 8, high_ = high_ << 8 | 0xFF) {
    if (reads_) {
      value_ = value_ << 8 | next_byte();
    } else {
      out_.byte(static_cast<u8>(low_ >> 24));
    }
  }

  const int target = static_cast<int>(bit * 65535);
  ones += (target - ones) * rates >> 15;
  chosen += (stretched * (target - one) + (1 << 14)) >> 15;
  chosen = chosen < -kLargestWeight ? -kLargestWeight : chosen;
  chosen = chosen > kLargestWeight ? kLargestWeight : chosen;
#pragma GCC unroll 8
  for (size_t input = 0; input < kInputs; ++input) {
    weights[input][stages[input].level] = chosen[input];
    Counter& counter = (*lines[input])[node];
    counter.one = static_cast<u16>(ones[input]);
    counter.seen = stages[input].next;
  }
  return bit;
}

[[gnu::always_inline]] inline unsigned Mixer::code_half(unsigned half, const Lines& lines,
                                                        Weights& weights) {
  unsigned node = 1;
  for (unsigned shift = 4; shift-- != 0;) {
    node = node * 2 + code_bit(half >> shift & 1, lines, node, weights);
  }
  return node - 16;
}

ARCLOG_VECTORISED
u8 Mixer::code(u8 byte, u8 guess, const Contexts& contexts) {
  const Lines lines = find(contexts, 16);
  if (code_bit(byte == guess ? 1 : 0, lines, 0, weights_[0]) != 0) {
    return guess;
  }
  const unsigned high = code_half(byte >> 4U, lines, weights_[1]);
  return static_cast<u8>(high * 16 + code_half(byte & 15U, find(contexts, high), weights_[2]));
}

}  // namespace arclog::model
