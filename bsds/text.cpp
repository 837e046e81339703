#include "bsds/text.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>

#include "codec/base/code_page.h"

namespace arclog::bsds {
namespace {

std::string convert(std::string_view bytes, const TextForm& form) {
  if (form.lrecl != 0 && bytes.size() % form.lrecl != 0) {
    fail_at(bytes.size() / form.lrecl + 1,
            fmt::format("the file ends inside this record. It is cut, or its records are not {} "
                        "bytes long",
                        form.lrecl));
  }
  CodePage page(form.encoding.empty() ? "UTF-8" : form.encoding);
  const size_t step = form.lrecl != 0 ? form.lrecl : bytes.size();
  std::string text;
  for (size_t at = 0; at < bytes.size(); at += step) {
    const std::optional<std::string> record = page.decode(bytes_of(bytes.substr(at, step)));
    if (!record) {
      throw Error(Fault::damaged, "it is not text in that encoding. Check --encoding");
    }
    text.append(*record).push_back('\n');
  }
  return text;
}

std::string replace_all(std::string text, std::string_view from, std::string_view to) {
  std::string result;
  size_t done = 0;
  for (size_t at = text.find(from); at != std::string::npos; at = text.find(from, done)) {
    result.append(text, done, at - done).append(to);
    done = at + from.size();
  }
  return done == 0 ? std::move(text) : std::move(result.append(text, done));
}

}  // namespace

std::string decode(std::string bytes, const TextForm& form) {
  std::string text =
      form.encoding.empty() && form.lrecl == 0 ? std::move(bytes) : convert(bytes, form);
  if (constexpr std::string_view kMark = "\uFEFF"; text.starts_with(kMark)) {
    text.erase(0, kMark.size());
  }
  // EBCDIC's new line becomes U+0085, and mail programs put U+00A0 for blanks.
  return replace_all(replace_all(std::move(text), "\u0085", "\n"), "\u00A0", " ");
}

std::string_view trim(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) {
    text.remove_prefix(1);
  }
  while (!text.empty() && is_blank(text.back())) {
    text.remove_suffix(1);
  }
  return text;
}

void split(std::string_view text, Words& words) {
  words.clear();
  for (auto at = text.begin(); at != text.end();) {
    const auto first = std::find_if(at, text.end(), [](char c) { return !is_blank(c); });
    at = std::find_if(first, text.end(), [](char c) { return is_blank(c); });
    if (first != at) {
      words.emplace_back(first, at);
    }
  }
}

std::string squeeze(std::string_view text) {
  Words words;
  split(text, words);
  return fmt::to_string(fmt::join(words, " "));
}

Words split_at(std::string_view text, char separator) {
  Words parts;
  for (size_t at = 0; at <= text.size(); at += parts.back().size() + 1) {
    parts.push_back(text.substr(at, text.find(separator, at) - at));
  }
  return parts;
}

std::optional<std::string_view> after(std::string_view text, std::string_view prefix) {
  return text.starts_with(prefix) ? std::optional(trim(text.substr(prefix.size()))) : std::nullopt;
}

std::optional<u32> parse_number(std::string_view text) {
  u32 number = 0;
  const char* const last = std::to_address(text.end());
  const auto [end, problem] = std::from_chars(std::to_address(text.begin()), last, number);
  return problem == std::errc{} && end == last && text.size() <= 9 ? std::optional(number)
                                                                   : std::nullopt;
}

void fail_at(size_t line, const std::string& problem, Fault fault) {
  throw Error(fault, line != 0 ? fmt::format("line {}: {}", line, problem) : problem);
}

}  // namespace arclog::bsds
