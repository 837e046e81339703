#include "bsds/deck/deck.h"

#include <algorithm>

#include "bsds/deck/job_input.h"

namespace arclog::bsds {
namespace {

constexpr size_t kLastColumn = 72;
constexpr size_t kRecordSize = 80;

/// The part of a record that DSNJU003 reads.
std::string_view content_of(const Line& line) {
  const std::string_view rest = line.text.substr(std::min(kLastColumn, line.text.size()));
  const bool numbered =
      line.text.size() == kRecordSize && std::ranges::all_of(rest.substr(4), is_digit);
  return numbered ? line.text.substr(0, kLastColumn) : line.text;
}

/// ALIAS takes a list, so its commas need not end the parameter.
bool continues_aliases(std::string_view word, const Statement& statement) {
  constexpr std::array kSwitches{"NOLUNAME", "NGENERIC", "NOIPNAME", "NOPASSWD", "NOALIAS",
                                 "NOIPV4",   "NGRPIPV4", "NOIPV6",   "NGRPIPV6"};
  return !statement.parameters.empty() && statement.parameters.back().keyword == "ALIAS" &&
         !std::ranges::contains(kSwitches, word);
}

/// Adds a record's parameters to `statement`, and returns whether more follow in the next one.
bool add_parameters(const Line& line, std::string_view list, Statement& statement) {
  const bool continued = list.ends_with(',');
  for (const std::string_view part :
       split_at(list.substr(0, list.size() - (continued ? 1 : 0)), ',')) {
    const size_t sign = part.find('=');
    const std::string keyword(part.substr(0, sign));
    if (keyword.empty()) {
      fail_at(line.number, "a keyword is missing before a comma or an equals sign");
    }
    if (sign == std::string_view::npos && continues_aliases(keyword, statement)) {
      std::optional<std::string>& aliases = statement.parameters.back().value;
      aliases = fmt::format("{},{}", aliases.value_or(""), keyword);
    } else if (sign == std::string_view::npos) {
      statement.with(keyword);
    } else if (keyword == "PASSWORD" && sign + 1 != part.size()) {
      statement.with(keyword, std::string(kHiddenPassword));
    } else if (part.substr(0, part.rfind('=')).contains("PASSW")) {
      fail_at(line.number, "the password parameter is misspelt, or lacks the comma before it");
    } else {
      statement.with(keyword, std::string(part.substr(sign + 1)));
    }
  }
  return continued;
}

/// Refuses a word that the host would read otherwise than it looks. It is not quoted, since it may
/// hold a password.
void check_coding(const Line& line, std::string_view word) {
  const auto end = static_cast<size_t>(word.end() - line.text.begin());
  if (end > kLastColumn) {
    fail_at(line.number,
            "the statement runs past column 72, where DSNJU003 stops reading. End the "
            "line at a comma and go on in the next");
  }
  if (line.text.substr(0, end).contains('\t')) {
    fail_at(line.number, "DSNJU003 does not take a tab for a blank. Use blanks");
  }
  if (upper_case(word) != word) {
    fail_at(line.number, "DSNJU003 takes upper case only");
  }
}

}  // namespace

Deck read_deck(std::string_view text, Notes& notes) {
  Deck deck;
  Words words;
  for (const std::vector<Line>& step : control_records(text, notes)) {
    bool continued = false;
    for (const Line& line : step) {
      split(content_of(line), words);
      std::erase_if(words, [&](std::string_view word) {
        return static_cast<size_t>(word.begin() - line.text.begin()) >= kLastColumn;
      });
      if (words.empty() || line.text.starts_with('*')) {
        continue;
      }
      check_coding(line, words[0]);
      if (continued) {
        continued = add_parameters(line, words[0], deck.back());
        continue;
      }
      if (words[0].contains('=') || words[0].contains(',')) {
        fail_at(line.number,
                "parameters with no operation. To go on with a statement, end the line "
                "before with a comma");
      }
      deck.push_back({.operation = std::string(words[0]), .line = line.number});
      if (words.size() > 1) {
        check_coding(line, words[1]);
        continued = add_parameters(line, words[1], deck.back());
      }
      if (words.size() > 2 && words[2].contains('=')) {
        notes.push_back(
            fmt::format("line {}: what follows the blank after the parameters is a "
                        "comment, though it looks like more of them",
                        line.number));
      }
    }
    if (continued) {
      fail_at(step.back().number, "the deck ends inside a statement, after a comma");
    }
  }
  if (deck.empty()) {
    throw Error(Fault::damaged, "found no DSNJU003 statement");
  }
  return deck;
}

std::string write_deck(const Deck& deck) {
  constexpr size_t kIndent = 7;
  std::string text;
  for (const Statement& statement : deck) {
    std::string list;
    for (const auto& [keyword, value] : statement.parameters) {
      if (value == kHiddenPassword) {
        throw Error(Fault::usage,
                    "the deck sets a password, which arclog never writes out. Run "
                    "the original deck on the host");
      }
      list += fmt::format("{}{}{}{}", list.empty() ? "" : ",", keyword, value ? "=" : "",
                          value.value_or(""));
    }
    std::string line = statement.operation + " ";
    for (const std::string_view item : split_at(list, ',')) {
      if (line.size() + item.size() + 1 >= kLastColumn && line.ends_with(',')) {
        text += std::exchange(line, std::string(kIndent, ' ')) + "\n";
      }
      line.append(item).push_back(',');
    }
    line.back() = '\n';
    text += line;
  }
  return text;
}

Statement delete_log(const DataSetName& name) {
  return Statement{"DELETE"}.with("DSNAME", name.text());
}

Statement new_archive(const LogEntry& entry, unsigned copy, const Bsds& bsds) {
  const Span& span = entry.span;
  Statement statement{"NEWLOG"};
  statement.with("DSNAME", entry.name.text())
      .with(fmt::format("COPY{}VOL", copy), entry.volume)
      .with("UNIT", entry.unit)
      .with("CATALOG", entry.catalogued ? "YES" : "NO")
      .with("STARTRBA", format_rba(span.rbas.first, bsds.digits))
      .with("ENDRBA", format_rba(span.rbas.last, bsds.digits));
  if (bsds.sharing && span.start_lrsn && span.end_lrsn) {
    statement.with("STRTLRSN", format_lrsn(*span.start_lrsn, bsds.digits))
        .with("ENDLRSN", format_lrsn(*span.end_lrsn, bsds.digits));
  }
  if (span.start_time && span.end_time) {
    statement.with("STARTIME", format_deck_time(*span.start_time))
        .with("ENDTIME", format_deck_time(*span.end_time));
  }
  return statement;
}

}  // namespace arclog::bsds
