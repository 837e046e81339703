#include "bsds/listing/entry_reader.h"

#include <fmt/format.h>

#include <algorithm>

namespace arclog::bsds {
namespace {

bool is_dots(std::string_view word) {
  return word.find_first_not_of('.') == std::string_view::npos;
}
bool is_date(std::string_view word) {
  return word.size() == 8 && word[4] == '.' && is_digit(word[0]);
}
bool is_unset_date(std::string_view word) { return is_dots(word) || word == "0000.000"; }

/// The h:mm at which an entry was made.
bool is_short_clock(std::string_view word) {
  return (word.size() == 4 || word.size() == 5) && word[word.size() - 3] == ':';
}

bool is_catalogued(std::string_view word) { return word == "CATALOGUED" || word == "CATALOGED"; }

/// An RBA or an LRSN, though it may have lost digits or gained wrong ones.
bool resembles_value(std::string_view word) {
  return word.size() >= 10 && std::ranges::count_if(word, is_hex_digit) >= std::ssize(word) - 2;
}

}  // namespace

bool opens_entry(const Words& words) {
  return std::ranges::any_of(words, [](std::string_view word) { return word.starts_with("DSN="); });
}

bool continues_entry(const Words& words) {
  return resembles_value(words[0]) || is_date(words[0]) || is_dots(words[0]) ||
         is_short_clock(words[0]) || is_catalogued(words[0]) ||
         std::ranges::any_of(words, [](std::string_view word) {
           return word.starts_with("VOL=") || word.starts_with("UNIT=") ||
                  word.starts_with("STATUS=");
         });
}

EntryReader::EntryReader(size_t line, const Words& words, bool active)
    : line_(line), active_(active) {
  size_t at = 0;
  if (active && words.size() > 3 && words[0] == "EMPTY" && words[1] == "DATA" &&
      words[2] == "SET") {
    at = 3;
  } else if (words.size() > 2 && is_printed_value(words[0]) && is_printed_value(words[1]) &&
             words[0].size() == words[1].size()) {
    entry_.span.rbas = {parse_rba(words[0]).value_or(Rba{}), parse_rba(words[1]).value_or(Rba{})};
    digits_ = static_cast<unsigned>(words[0].size());
    at = 2;
  } else {
    fail(line, "it must start with two RBAs of 12, 16 or 20 hexadecimal digits");
  }
  if (entry_.span.rbas.last < entry_.span.rbas.first) {
    fail(line, "its end RBA is below its start RBA");
  }
  if (is_date(words[at]) || is_dots(words[at])) {
    made_date_ = words[at++];
  }
  add(line, {words.begin() + static_cast<std::ptrdiff_t>(at), words.end()});
}

void EntryReader::add(size_t line, const Words& words) {
  Span& span = entry_.span;
  for (size_t at = 0; at < words.size(); ++at) {
    const std::string_view word = words[at];
    if (is_printed_value(word) && lrsns_ < 2 && times_ == 0) {
      if (word.find_first_not_of('0') != std::string_view::npos) {
        (lrsns_ == 0 ? span.start_lrsn : span.end_lrsn) =
            parse_lrsn(word, lrsns_ == 0 ? Edge::start : Edge::end);
      }
      ++lrsns_;
    } else if (is_dots(word) && word.size() >= kNarrowDigits && lrsns_ < 2 && times_ == 0) {
      ++lrsns_;
    } else if ((is_date(word) || is_dots(word)) && times_ < 2 && at + 1 < words.size()) {
      add_time(line, word, words[++at]);
    } else if (is_short_clock(word) && made_clock_.empty()) {
      made_clock_ = word;
    } else if (word.starts_with("DSN=") && entry_.name.empty()) {
      std::optional<DataSetName> name = DataSetName::parse(word.substr(4));
      if (!name) {
        fail(line, DataSetName::kRule);
      }
      entry_.name = *std::move(name);
    } else if (word.starts_with("STATUS=") && active_ && entry_.status.empty()) {
      const std::string_view rest(word.begin(), words.back().end());
      entry_.status = squeeze(rest.substr(rest.find('=') + 1));
      return;
    } else if (word.starts_with("VOL=") && !active_ && entry_.volume.empty() &&
               is_volume(word.substr(4))) {
      entry_.volume = word.substr(4);
    } else if (word.starts_with("UNIT=") && !active_ && entry_.unit.empty() &&
               is_unit(word.substr(5))) {
      entry_.unit = word.substr(5);
    } else if (is_catalogued(word) && !active_ && !entry_.catalogued) {
      entry_.catalogued = true;
    } else if (!word.starts_with("PASSWORD=")) {
      fail(line, fmt::format("'{:.60}' has no place in it", word));
    }
  }
}

void EntryReader::add_time(size_t line, std::string_view date, std::string_view clock) {
  const std::optional<Time> time = parse_listing_time(date, clock);
  if (!is_unset_date(date) && (!time || is_short_clock(clock))) {
    fail(line, fmt::format("'{} {:.20}' is not a date and time", date, clock));
  }
  (times_++ == 0 ? entry_.span.start_time : entry_.span.end_time) = time;
}

LogEntry EntryReader::finish() {
  if (active_ ? entry_.status.empty() : entry_.volume.empty() || entry_.unit.empty()) {
    fail(line_, active_ ? "it has no STATUS=" : "it lacks VOL= or UNIT=");
  }
  if (lrsns_ == 1 || times_ == 1) {
    fail(line_, "one of its LRSNs or times is missing");
  }
  entry_.made = parse_listing_time(made_date_, made_clock_.empty() ? "0:00" : made_clock_);
  if (!entry_.made && !is_unset_date(made_date_)) {
    fail(line_, "the date or time at which it was made is not valid");
  }
  return std::move(entry_);
}

void EntryReader::fail(size_t line, std::string_view problem) const {
  fail_at(line, fmt::format("{} log entry{}{} is not understood: {}",
                            active_ ? "an active" : "an archive",
                            entry_.name.empty() ? "" : " for ", entry_.name, problem));
}

}  // namespace arclog::bsds
