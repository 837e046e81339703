#pragma once

#include <fmt/format.h>

#include "codec/base/io.h"
#include "codec/base/log_point.h"

namespace arclog::print {

/// Text in great amounts. What is not flushed is lost.
class TextOut {
 public:
  explicit TextOut(Sink& sink) : sink_(sink) {}

  TextOut& operator<<(std::string_view text) {
    std::memcpy(room(text.size()), text.data(), text.size());
    return *this;
  }
  TextOut& operator<<(char character) {
    *room(1) = character;
    return *this;
  }
  TextOut& operator<<(std::integral auto number) {
    const fmt::format_int digits(number);
    return *this << std::string_view(digits.data(), digits.size());
  }
  TextOut& operator<<(Rba rba) { return hex(rba.high, 4).hex(rba.low, 16); }
  TextOut& operator<<(Lrsn lrsn) { return *this << Rba{lrsn.high, lrsn.low}; }

  /// In upper case. `digits` is even.
  TextOut& hex(u64 value, size_t digits) {
    static constexpr auto kPairs = [] {
      std::array<char, 512> pairs{};
      for (size_t at = 0; at < pairs.size(); ++at) {
        pairs[at] = "0123456789ABCDEF"[at % 2 == 0 ? at / 32 : at / 2 % 16];
      }
      return pairs;
    }();
    char* const start = room(digits);
    for (char* at = start + digits; at != start; value >>= 8) {
      std::memcpy(at -= 2, &kPairs[2 * (value & 0xFF)], 2);
    }
    return *this;
  }

  /// UTF-8 text as a JSON string.
  TextOut& quoted(std::string_view text) {
    *this << '"';
    for (;;) {
      const auto* odd =
          std::ranges::find_if(text, [](u8 c) { return c < ' ' || c == '"' || c == '\\'; });
      const std::string_view plain = text.substr(0, static_cast<size_t>(odd - text.begin()));
      *this << plain;
      if (odd == text.end()) {
        break;
      }
      *odd == '"' || *odd == '\\' ? *this << '\\' << *odd
                                  : (*this << "\\u00").hex(static_cast<u8>(*odd), 2);
      text.remove_prefix(plain.size() + 1);
    }
    return *this << '"';
  }

  [[nodiscard]] size_t unflushed() const { return used_; }
  void flush() { sink_.write(bytes_of({buffer_.data(), std::exchange(used_, 0)})); }

 private:
  char* room(size_t size) {
    if (size > buffer_.size() - used_) [[unlikely]] {
      flush();
      buffer_.resize(std::max(buffer_.size(), size));
    }
    return buffer_.data() + std::exchange(used_, used_ + size);
  }

  Sink& sink_;
  std::vector<char> buffer_ = std::vector<char>(kMiB / 4);
  size_t used_ = 0;
};

}  // namespace arclog::print
