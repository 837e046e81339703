#include "bsds/names.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "bsds/text.h"

namespace arclog::bsds {
namespace {

constexpr size_t kQualifierSize = 8;

bool is_initial(char c) { return is_letter(c) || c == '@' || c == '#' || c == '$'; }

bool is_word(std::string_view text, size_t most) {
  return !text.empty() && text.size() <= most &&
         std::ranges::all_of(text, [](char c) { return is_initial(c) || is_digit(c) || c == '-'; });
}

std::string_view last_qualifier(std::string_view name) { return name.substr(name.rfind('.') + 1); }

std::string_view without_last(std::string_view name) {
  return name.substr(0, name.contains('.') ? name.rfind('.') : 0);
}

bool is_numbered(std::string_view qualifier, char letter, size_t digits) {
  return qualifier.size() == digits + 1 && qualifier[0] == letter &&
         std::ranges::all_of(qualifier.substr(1), is_digit);
}

}  // namespace

bool is_qualifier(std::string_view text) {
  return is_word(text, kQualifierSize) && is_initial(text[0]);
}

bool is_volume(std::string_view text) { return is_word(text, 6); }

bool is_unit(std::string_view text) {
  return is_word(text.substr(text.starts_with('/') ? 1 : 0), kQualifierSize);
}

bool is_tape_unit(std::string_view unit) {
  constexpr std::array kSigns{"TAP",  "CART", "VT",  "ATL", "VSM",
                              "3400", "3420", "348", "349", "359"};
  return std::ranges::any_of(kSigns, [&](const char* sign) { return unit.contains(sign); });
}

std::optional<DataSetName> DataSetName::parse(std::string_view text) {
  if (text.size() > kMaxSize || !std::ranges::all_of(split_at(text, '.'), is_qualifier)) {
    return std::nullopt;
  }
  DataSetName name;
  name.text_ = text;
  return name;
}

DataSetName DataSetName::of(std::string_view text) {
  std::optional<DataSetName> name = parse(text);
  if (!name) {
    throw Error(Fault::usage, fmt::format("'{}' is not valid: {}", text, kRule));
  }
  return *std::move(name);
}

bool DataSetName::numbered(char letter) const {
  return is_numbered(last_qualifier(text_), letter, 7);
}

std::string_view DataSetName::prefix() const {
  const std::string_view rest = without_last(text_);
  const std::string_view dated = without_last(rest);
  const std::string_view date = last_qualifier(dated);
  const bool stamped =
      is_numbered(last_qualifier(rest), 'T', 7) &&
      (is_numbered(date, 'D', 5) || is_numbered(date, 'D', 7) || is_numbered(date, 'E', 5));
  return stamped ? without_last(dated) : rest;
}

unsigned DataSetName::copy_by_habit() const {
  for (const std::string_view qualifier : split_at(prefix(), '.')) {
    if ((qualifier.contains("AR") || qualifier.contains("COPY")) &&
        (qualifier.ends_with('1') || qualifier.ends_with('2'))) {
      return qualifier.ends_with('1') ? 1 : 2;
    }
  }
  return 0;
}

DataSetName DataSetName::sibling(char letter) const {
  DataSetName name = *this;
  name.text_[text_.size() - last_qualifier(text_).size()] = letter;
  return name;
}

}  // namespace arclog::bsds
