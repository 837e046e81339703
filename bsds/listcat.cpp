#include "bsds/listcat.h"

#include <algorithm>

#include "bsds/text.h"

namespace arclog::bsds {
namespace {

bool matches(std::string_view pattern, std::string_view name) {
  for (;;) {
    const std::string_view wanted = pattern.substr(0, pattern.find('.'));
    const std::string_view found = name.substr(0, name.find('.'));
    if (wanted == "**" || (wanted != "*" && wanted != found)) {
      return wanted == "**";
    }
    if (wanted == pattern || found == name) {
      return wanted == pattern && found == name;
    }
    pattern.remove_prefix(wanted.size() + 1);
    name.remove_prefix(found.size() + 1);
  }
}

bool among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::contains(words, word);
}

/// What a LISTCAT command asked for.
struct Request {
  std::vector<std::string> patterns;
  bool filtered = false;
};

Request parse_request(std::string command) {
  std::ranges::replace_if(command, [](char c) { return c == ',' || c == '\''; }, ' ');
  Request request;
  Words words;
  Words names;
  for (const std::string_view part : split_at(command, ')')) {
    const size_t bracket = part.find('(');
    split(part.substr(0, bracket), words);
    const std::string_view keyword =
        bracket != std::string_view::npos && !words.empty() ? words.back() : "";
    const bool level = among(keyword, {"LEVEL", "LVL"});
    if (level || among(keyword, {"ENTRIES", "ENTRY", "ENT"})) {
      words.pop_back();
      split(part.substr(bracket + 1), names);
      for (const std::string_view name : names) {
        request.patterns.push_back(fmt::format("{}{}", name, level ? ".**" : ""));
      }
    }
    request.filtered =
        request.filtered || !std::ranges::all_of(words, [](std::string_view word) {
          return among(word, {"LISTCAT", "LISTC", "ALL", "NAME", "HISTORY", "HIST", "VOLUME", "VOL",
                              "ALLOCATION", "ALLOC", "NONVSAM", "NVSAM"});
        });
  }
  return request;
}

}  // namespace

class Listcat::Reader {
 public:
  explicit Reader(Listcat& listcat) : listcat_(listcat) {}

  [[nodiscard]] bool saw_any() const { return saw_any_; }

  void read(const Line& line) {
    // Nothing that is read here starts with a digit or a sign, so such a start is carriage control.
    const std::string_view text =
        trim(line.text.substr(std::string_view("01-+").contains(line.text.substr(0, 1)) ? 1 : 0));
    if (continued_ && !text.starts_with("IDCAMS") && !text.empty()) {
      add_to_command(text);
    } else if (text.starts_with("NONVSAM")) {
      read_entry(text.substr(7));
    } else if (text.starts_with("LISTC")) {
      finish();
      line_ = line.number;
      add_to_command(text);
    } else if (text.starts_with("IDCAMS")) {
      read_page_header(text);
    } else if (text.starts_with("IDC")) {
      read_message(text);
    } else if (text.starts_with("THE NUMBER OF")) {
      in_totals_ = true;
      hidden_ = hidden_ || (text.contains("SUPPRESSED") && last_number(text) != 0U);
    }
    line_ = line_ == 0 && !listed_.empty() ? line.number : line_;
  }

  void finish() {
    if (line_ != 0) {
      saw_any_ = true;
      judge();
    }
    line_ = 0;
    command_.clear();
    listed_.clear();
    missing_.clear();
    total_ = code_ = std::nullopt;
    in_totals_ = hidden_ = continued_ = false;
  }

 private:
  static std::optional<u32> last_number(std::string_view text) {
    return parse_number(text.substr(text.find_last_not_of("0123456789") + 1));
  }

  void add_to_command(std::string_view text) {
    // IDCAMS echoes sequence numbers and comments too.
    if (text.size() > 9 && is_blank(text[text.size() - 9]) &&
        parse_number(text.substr(text.size() - 8))) {
      text = trim(text.substr(0, text.size() - 8));
    }
    continued_ = text.ends_with('-') || text.ends_with('+');
    command_.append(text.substr(0, std::min(text.find("/*"), text.size() - (continued_ ? 1 : 0))));
    command_.append(text.ends_with('+') ? "" : " ");
  }

  /// An entry has blanks around its dashes. An association has none, and a total ends in a number.
  void read_entry(std::string_view rest) {
    split(rest, words_);
    if (words_.size() == 2 && is_blank(rest[0]) && words_[0].starts_with('-') &&
        !is_digit(words_[1][0])) {
      listed_.push_back(words_[1]);
    } else if (in_totals_) {
      total_ = last_number(rest);
    }
  }

  /// As in "TIME: 15:36:44  09/01/22", with the month first.
  void read_page_header(std::string_view text) {
    split(text, words_);
    const auto label = std::ranges::find(words_, "TIME:");
    const Words date = split_at(words_.end() - label > 2 ? label[2] : "", '/');
    if (const std::optional<Time> time =
            date.size() == 3
                ? parse_time(fmt::format("20{}-{}-{} {}", date[2], date[0], date[1], label[1]))
                : std::nullopt) {
      listcat_.time_ = std::min(listcat_.time_.value_or(*time), *time);
    }
  }

  void read_message(std::string_view text) {
    split(text, words_);
    if (words_[0] == "IDC3012I" && words_.size() > 2) {
      missing_.emplace_back(words_[2]);
    } else if (words_[0] == "IDC0001I") {
      code_ = last_number(text);
      finish();
    }
  }

  void judge() {
    for (const std::string_view name : listed_) {
      listcat_.names_.emplace(name);
    }
    const Request request = parse_request(command_);
    const bool whole = code_ && total_.value_or(0) == listed_.size();
    const char* const doubt =
        !whole                     ? "it is cut, or its entries do not add up to its total"
        : request.patterns.empty() ? "its command with LEVEL or ENTRIES is not shown"
        : request.filtered         ? "its command selects only some entries or catalogs"
        : hidden_                  ? "protected entries are left out of it"
        : code_ > (missing_.empty() ? 0U : 4U) ? "it ended with an error"
                                               : nullptr;
    if (doubt != nullptr) {
      listcat_.doubts_.push_back(
          fmt::format("the LISTCAT at line {} proves no data set gone: {}", line_, doubt));
      return;
    }
    listcat_.not_found_.insert(missing_.begin(), missing_.end());
    for (const std::string& pattern : request.patterns) {
      // Finding nothing at all may as well mean the wrong system, or a catalog that is not
      // connected.
      if (code_ == 0U && pattern.contains('*') &&
          std::ranges::any_of(listed_,
                              [&](std::string_view name) { return matches(pattern, name); })) {
        listcat_.scopes_.insert(pattern);
      }
    }
  }

  Listcat& listcat_;
  Words words_;
  bool saw_any_ = false;

  size_t line_ = 0;  ///< Where the current command's output starts.
  std::string command_;
  bool continued_ = false;
  Words listed_;
  std::vector<std::string> missing_;
  bool in_totals_ = false;
  bool hidden_ = false;
  std::optional<u32> total_;
  std::optional<u32> code_;
};

void Listcat::read(std::string text) {
  text = upper_case(text);
  Reader reader(*this);
  for_each_line(text, [&](const Line& line) { reader.read(line); });
  reader.finish();
  if (!reader.saw_any()) {
    throw Error(Fault::damaged,
                "found no LISTCAT output. If the file is not ASCII or UTF-8, convert it first");
  }
}

bool Listcat::proves_gone(const DataSetName& name) const {
  return !lists(name) && (not_found_.contains(name.text()) ||
                          std::ranges::any_of(scopes_, [&](const std::string& scope) {
                            return matches(scope, name.text());
                          }));
}

}  // namespace arclog::bsds
