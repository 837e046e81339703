#include "codec/base/code_page.h"

#include <fmt/format.h>

#include "codec/base/error.h"

namespace arclog {

CodePage::CodePage(const std::string& encoding)
    : converter_(iconv_open("UTF-8", encoding.c_str())) {
  if (std::bit_cast<std::intptr_t>(converter_) == -1) {
    throw Error(Fault::usage,
                fmt::format("there is no encoding '{}'. 'iconv -l' lists them", encoding));
  }
}

std::optional<std::string> CodePage::decode(Bytes bytes) {
  constexpr size_t kMostGrowth = 4;
  std::string text(bytes.size() * kMostGrowth, 0);
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): iconv only reads its input.
  char* from = const_cast<char*>(as_chars(bytes.data()));
  char* to = text.data();
  size_t left = bytes.size();
  size_t room = text.size();
  iconv(converter_, nullptr, nullptr, nullptr, nullptr);
  if (left != 0 && iconv(converter_, &from, &left, &to, &room) == ~size_t{0}) {
    return std::nullopt;
  }
  text.resize(text.size() - room);
  return text;
}

const std::array<char, 256>& ebcdic_as_ascii() {
  static const std::array<char, 256> kTable = [] {
    std::array<char, 256> ascii{};
    CodePage ebcdic("IBM037");
    for (unsigned code = 0; code < ascii.size(); ++code) {
      const std::string text = ebcdic.decode(std::array{static_cast<u8>(code)}).value_or("");
      ascii[code] = text.size() == 1 && text[0] >= ' ' && text[0] <= '~' ? text[0] : '\0';
    }
    return ascii;
  }();
  return kTable;
}

}  // namespace arclog
