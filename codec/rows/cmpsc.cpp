#include "codec/rows/cmpsc.h"

#include <fmt/format.h>

#include <algorithm>

#include "codec/base/error.h"

namespace arclog::rows {
namespace {

constexpr size_t kEntry = 8;
constexpr size_t kAlphabet = 256;
constexpr size_t kStride = 16;

/// Empty unless the chain's pieces fill the symbol exactly, from its end to its start.
Buffer spell(Bytes entries, size_t index) {
  constexpr size_t kLongestChain = 127;
  constexpr size_t kLongestPiece = 5;
  Buffer text;
  size_t missing = 0;
  for (size_t step = 0; step < kLongestChain && index < entries.size() / kEntry; ++step) {
    const Bytes entry = entries.subspan(index * kEntry, kEntry);
    const bool preceded = entry[0] >> 5 != 0;
    const size_t size = preceded ? entry[0] >> 5 : entry[0] & 7;
    const size_t offset = preceded ? entry[7] : 0;
    if (step == 0) {
      text.resize(missing = offset + size);
    }
    if (size == 0 || (preceded && size > kLongestPiece) || offset + size < missing ||
        offset + size > text.size()) {
      break;
    }
    std::copy_n(&entry[preceded ? 2 : 1], size, &text[offset]);
    if (!preceded) {
      return text;
    }
    missing = offset;
    index = load_big<u16>(entry.data()) & 0x1FFF;
  }
  return {};
}

}  // namespace

Dictionary::Dictionary(Bytes entries)
    : bits_(static_cast<unsigned>(std::countr_zero(entries.size() / kEntry))) {
  if (!std::has_single_bit(entries.size()) || bits_ < 9 || bits_ > 13) {
    throw Error(Fault::damaged, fmt::format("an expansion dictionary has 4, 8, 16, 32 or 64 KiB, "
                                            "not {} bytes. Huffman dictionaries are not supported",
                                            entries.size()));
  }
  for (size_t index = 0; index < entries.size() / kEntry; ++index) {
    const Buffer text = index < kAlphabet ? Buffer{static_cast<u8>(index)} : spell(entries, index);
    symbols_.push_back({static_cast<u32>(text_.size()), static_cast<u32>(text.size())});
    text_.insert(text_.end(), text.begin(), text.end());
  }
  require(text_.size() > kAlphabet, "it is no expansion dictionary: none of its entries is valid");
  text_.resize(text_.size() + kStride);
}

void Dictionary::expand(Bytes compressed, Buffer& out) const {
  size_t end = out.size();
  u32 held = 0;
  unsigned count = 0;
  for (const u8 byte : compressed) {
    held = held << 8 | byte;
    count += 8;
    if (count < bits_) {
      continue;
    }
    count -= bits_;
    const u32 index = held >> count & ((1U << bits_) - 1);
    const Symbol symbol = symbols_[index];
    if (symbol.size == 0) [[unlikely]] {
      throw Error(Fault::damaged, fmt::format("the dictionary's entry {} is not valid", index));
    }
    if (end + symbol.size + kStride > out.size()) [[unlikely]] {
      out.resize(2 * (end + symbol.size) + 4 * compressed.size() + kStride);
    }
    for (size_t done = 0; done < symbol.size; done += kStride) {
      std::memcpy(&out[end + done], &text_[symbol.at + done], kStride);
    }
    end += symbol.size;
  }
  out.resize(end);
}

}  // namespace arclog::rows
