#include "tools/print/sysin.h"

#include <fmt/format.h>

#include "bsds/text.h"
#include "bsds/values.h"

namespace arclog::print {
namespace {

constexpr size_t kColumns = 72;

struct Keyword {
  std::string name;
  std::optional<std::string> value;
  size_t line = 0;

  [[noreturn]] void fail(std::string_view problem) const {
    bsds::fail_at(line, fmt::format("{} {}", name, problem), Fault::usage);
  }
  template <class T>
  [[nodiscard]] T parsed(const std::optional<T>& result, std::string_view wanted) const {
    if (!result) {
      fail(fmt::format("needs {} in parentheses", wanted));
    }
    return *result;  // NOLINT(bugprone-unchecked-optional-access): `fail` does not return.
  }
  [[nodiscard]] u64 hex(size_t digits) const {
    return parsed(parse_hex(value.value_or(""), digits),
                  fmt::format("up to {} hexadecimal digits", digits));
  }
  [[nodiscard]] Rba rba() const {
    return parsed(bsds::parse_rba(value.value_or("")), "a hexadecimal RBA");
  }
  [[nodiscard]] Lrsn lrsn(bsds::Edge edge) const {
    return parsed(bsds::parse_lrsn(value.value_or(""), edge), "a hexadecimal LRSN");
  }
  [[nodiscard]] bool yes() const {
    return parsed(value == "YES" || value == "NO" ? std::optional(value == "YES") : std::nullopt,
                  "YES or NO");
  }
  [[nodiscard]] bool is(std::initializer_list<std::string_view> names) const {
    return std::ranges::contains(names, name);
  }
};

/// The first 72 columns of each statement line are one string. `lines` gets their numbers.
std::string statements_of(std::string_view text, std::vector<size_t>& lines) {
  const bool is_job = text.starts_with("//") || text.contains("\n//");
  bool inside = !is_job;
  std::string joined;
  bsds::for_each_line(text, [&](bsds::Line line) {
    // A file that was typed, and not downloaded, may have longer lines.
    const bool is_card =
        line.text.size() <= kColumns + 8 &&
        std::ranges::all_of(line.text.substr(std::min(line.text.size(), kColumns)), bsds::is_digit);
    std::string card = upper_case(is_card ? line.text.substr(0, kColumns) : line.text);
    if (card.starts_with("//") || card.starts_with("/*")) {
      inside = card.starts_with("//SYSIN ") || (inside && card.starts_with("//*"));
    } else if (inside && !card.starts_with('*')) {
      card.resize(is_card ? kColumns : round_up(card.size() + 1, kColumns), ' ');
      lines.insert(lines.end(), card.size() / kColumns, line.number);
      joined += card;
    }
  });
  return joined;
}

std::vector<Keyword> keywords_of(std::string_view text) {
  std::vector<size_t> lines;
  const std::string all = statements_of(text, lines);
  std::vector<Keyword> keywords;
  constexpr std::string_view kBetween = " ,\t";
  for (size_t at = all.find_first_not_of(kBetween); at < all.size();
       at = all.find_first_not_of(kBetween, at)) {
    const size_t end = std::min(all.find_first_of(" ,\t(", at), all.size());
    Keyword& keyword =
        keywords.emplace_back(all.substr(at, end - at), std::nullopt, lines[at / kColumns]);
    at = all.find_first_not_of(" \t", end);
    if (at < all.size() && all[at] == '(') {
      const size_t close = all.find(')', at);
      if (close == std::string::npos) {
        keyword.fail("has no closing parenthesis");
      }
      keyword.value = bsds::trim(std::string_view(all).substr(at + 1, close - at - 1));
      at = close + 1;
    }
  }
  return keywords;
}

bool read_range(const Keyword& word, reader::Selection& range) {
  const auto once = [&](auto& limit, auto value) {
    if (std::exchange(limit, value)) {
      word.fail("is given twice");
    }
    return true;
  };
  return (word.is({"RBASTART", "STARTRBA", "ST"}) && once(range.from, word.rba())) ||
         (word.is({"RBAEND", "ENDRBA", "EN"}) && once(range.to, word.rba())) ||
         (word.is({"LRSNSTART", "STARTLRSN", "STRTLRSN", "LRSNSTRT"}) &&
          once(range.from_clock, word.lrsn(bsds::Edge::start))) ||
         (word.is({"LRSNEND", "ENDLRSN"}) && once(range.to_clock, word.lrsn(bsds::Edge::end)));
}

bool read_criterion(const Keyword& word, Criteria& criteria) {
  constexpr u64 kSyscopyType = 0x0004;
  for (const auto& [name, list, digits] : {std::tuple{"DBID", &criteria.databases, 4U},
                                           {"OBID", &criteria.spaces, 4U},
                                           {"PAGE", &criteria.pages, 8U},
                                           {"RID", &criteria.rids, 10U},
                                           {"TYPE", &criteria.type_bits, 4U},
                                           {"SUBTYPE", &criteria.subtypes, 4U}}) {
    if (word.name == name) {
      list->push_back(word.hex(digits));
      // Its subtypes are those of the data manager.
      criteria.data_only = criteria.data_only || word.name == "SUBTYPE";
      return true;
    }
  }
  if (word.name == "URID") {
    criteria.units.push_back(word.rba());
  } else if (word.name == "LUWID") {
    const std::string id = word.parsed(word.value, "an id");
    criteria.luwids.insert(criteria.luwids.end(), {id, id + ".*"});
  } else if (word.name == "DATAONLY") {
    criteria.data_only = word.yes() || criteria.data_only;
  } else if (word.name == "SYSCOPY") {
    criteria.types.resize(word.yes() ? 1 : 0, kSyscopyType);
  } else if (word.name == "OFFSET") {
    criteria.offset = word.hex(8);
  } else if (word.name == "VALUE") {
    const std::string digits = word.parsed(word.value, "hexadecimal digits");
    for (size_t at = 0; at < std::max<size_t>(digits.size(), 1); at += 2) {
      criteria.value.push_back(static_cast<u8>(
          word.parsed(at + 1 < digits.size() ? parse_hex(digits.substr(at, 2), 2) : std::nullopt,
                      "pairs of hexadecimal digits")));
    }
  } else {
    return word.name == "VALUE/OFFSET";
  }
  return true;
}

}  // namespace

std::optional<u64> parse_hex(std::string_view text, size_t digits) {
  std::string word = upper_case(text);
  if (word.starts_with("0X") ||
      (word.starts_with("X'") && word.size() > 2 && word.ends_with('\''))) {
    word = word.substr(2, word.size() - (word[0] == 'X' ? 3 : 2));
  }
  const std::optional<Rba> value = bsds::parse_rba(word);
  return value && value->high == 0 && (digits >= 16 || value->low >> (4 * digits) == 0)
             ? std::optional(value->low)
             : std::nullopt;
}

Request read_sysin(std::string_view text) {
  Request request;
  const std::vector<Keyword> keywords = keywords_of(text);
  if (keywords.empty()) {
    throw Error(Fault::usage, "it holds no DSN1LOGP statement");
  }
  for (const Keyword& word : keywords) {
    if (word.name == "SUMMARY") {
      request.summary = word.value == "ONLY" ? Request::Summary::only
                        : word.yes()         ? Request::Summary::too
                                             : Request::Summary::no;
    } else if (word.name == "FILTER") {
      request.filtered_summary = true;
    } else if (word.is({"PART", "CHECK"})) {
      word.fail("is not supported, since IBM does not publish the fields that it needs");
    } else if (!read_range(word, request.selection) && !read_criterion(word, request.criteria)) {
      word.fail("is no keyword of DSN1LOGP");
    }
  }
  return request;
}

}  // namespace arclog::print
