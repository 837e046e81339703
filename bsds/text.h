#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "codec/base/error.h"
#include "codec/base/file_system.h"
#include "codec/base/letter_case.h"

// Text from the host, as numbered lines and their words.
namespace arclog::bsds {

inline constexpr size_t kMaxTextSize = 1024 * kMiB;

/// How a file was downloaded.
struct TextForm {
  std::string encoding;  ///< Empty for ASCII or UTF-8.
  size_t lrecl = 0;      ///< The length of its records, if it has no line ends.
};

/// The text that `bytes` hold, with a line feed after each record.
std::string decode(std::string bytes, const TextForm& form);

struct Line {
  size_t number = 0;
  std::string_view text;  ///< Without its end, trailing blanks or a leading form feed.
};

/// Calls `visit(Line)` for each line that is not blank.
void for_each_line(std::string_view text, auto visit);

using Words = std::vector<std::string_view>;

constexpr bool is_blank(char c) { return static_cast<u8>(c) <= ' '; }
constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_letter(char c) { return c >= 'A' && c <= 'Z'; }
constexpr bool is_hex_digit(char c) { return is_digit(c) || (c >= 'A' && c <= 'F'); }

std::string_view trim(std::string_view text);
/// Replaces `words` by those of `text`.
void split(std::string_view text, Words& words);
/// The words of `text`, with one blank between each two.
std::string squeeze(std::string_view text);
/// The parts between separators, empty ones too.
Words split_at(std::string_view text, char separator);
/// What follows `prefix`, trimmed, if `text` starts with it.
std::optional<std::string_view> after(std::string_view text, std::string_view prefix);
/// A whole decimal number of up to nine digits.
std::optional<u32> parse_number(std::string_view text);

[[noreturn]] void fail_at(size_t line, const std::string& problem, Fault fault = Fault::damaged);

void for_each_line(std::string_view text, auto visit) {
  const char end = text.contains('\n') ? '\n' : '\r';
  for (size_t number = 1; !text.empty(); ++number) {
    std::string_view line = text.substr(0, text.find(end));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    while (!line.empty() && is_blank(line.back())) {
      line.remove_suffix(1);
    }
    while (line.starts_with('\f') || line.starts_with('\r')) {
      line.remove_prefix(1);
    }
    if (!line.empty()) {
      visit(Line{number, line});
    }
  }
}

}  // namespace arclog::bsds
