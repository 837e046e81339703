#pragma once

#include <array>

#include "codec/base/arena.h"
#include "codec/base/cursor.h"

namespace arclog::model {

/// Context mixing: an arithmetic coder whose probabilities are blended from those that several
/// contexts have learnt. One class both writes and reads, so that the two cannot drift apart.
class Mixer {
 public:
  static constexpr size_t kInputs = 6;
  using Contexts = std::array<u64, kInputs>;

  /// A writer.
  Mixer(size_t block_size, Arena& arena);
  /// A reader.
  Mixer(Bytes stored, size_t block_size, Arena& arena);

  /// Writes `byte`, or ignores it and reads one. The `guess` takes one decision, and others nine.
  u8 code(u8 byte, u8 guess, const Contexts& contexts);
  [[nodiscard]] size_t size() const { return out_.size(); }
  /// Ends writing.
  Bytes finish();

 private:
  struct Counter {
    u16 one = 0x8000;  ///< The probability of a 1.
    u8 seen = 0;
    u8 check = 0;  ///< In a line's first counter: more bits of its context's hash.
  };
  /// The guess's counter, and a tree for four bits.
  using Line = std::array<Counter, 16>;
  using Lines = std::array<Line*, kInputs>;
  static constexpr size_t kLevels = 8;
  using Weights = std::array<std::array<std::int32_t, kLevels>, kInputs>;

  Lines find(const Contexts& contexts, u64 salt);
  unsigned code_bit(unsigned bit, const Lines& lines, size_t node, Weights& weights);
  unsigned code_half(unsigned half, const Lines& lines, Weights& weights);
  u8 next_byte();

  unsigned bits_;
  std::span<Line> lines_;
  std::array<Weights, 3> weights_{};  ///< For the guess, and for each half of a byte.
  bool reads_ = false;
  Bytes in_;
  Writer out_;
  u32 low_ = 0;
  u32 high_ = ~0U;
  u32 value_ = 0;
};

}  // namespace arclog::model
