#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "bsds/listing/listing.h"
#include "bsds/listing/map_reader.h"

namespace arclog::bsds {
namespace {

/// Done first, so that neither a kept line nor a message can hold a password.
std::string hide_passwords(std::string text) {
  constexpr std::string_view kKey = "PASSWORD";
  const auto end_of = [&](size_t from, std::string_view skipped) {
    return std::min(text.find_first_not_of(skipped, from), text.size());
  };
  std::string hidden;
  size_t done = 0;
  for (size_t at = text.find(kKey); at != std::string::npos;
       at = text.find(kKey, std::max(done, at + 1))) {
    const size_t sign = end_of(at + kKey.size(), " \t");
    if (sign == text.size() || (text[sign] != '=' && text[sign] != ':')) {
      continue;
    }
    const size_t first = end_of(sign + 1, " \t");
    const auto last =
        std::find_if(text.begin() + static_cast<std::ptrdiff_t>(first), text.end(), is_blank);
    const std::string_view value(text.begin() + static_cast<std::ptrdiff_t>(first), last);
    const bool next_key = first != sign + 1 && value.contains('=');
    if (!value.empty() && value != "(NULL)" && !next_key) {
      hidden.append(text, done, at - done).append("PASSWORD=").append(kHiddenPassword);
      done = first + value.size();
    }
  }
  return done == 0 ? std::move(text) : std::move(hidden.append(text, done));
}

enum class Mark : u8 { none, banner, name, trailer, failure };

Mark mark_of(std::string_view text) {
  if (!text.contains("MAP") && !text.contains("DSNJ20")) {
    return Mark::none;
  }
  const std::string line = squeeze(text);
  return line.contains("LOG MAP OF THE BSDS")        ? Mark::banner
         : line.contains("LOG MAP OF BSDS DATA SET") ? Mark::name
         : line.contains("DSNJ200I")                 ? Mark::trailer
         : line.contains("DSNJ201I")                 ? Mark::failure
                                                     : Mark::none;
}

bool is_control(char c) { return c == '0' || c == '1' || c == '-' || c == '+'; }

/// Whether column 1 holds carriage control. No single line can tell, since RBAs start with 0 too.
bool has_carriage_control(std::span<const Line> lines) {
  i64 votes = 0;
  for (const auto& [number, text] : lines) {
    if (is_blank(text[0])) {
      continue;
    }
    const std::string_view word(text.begin(), std::ranges::find_if(text, is_blank));
    if (!is_control(text[0]) || is_printed_value(word)) {
      --votes;
    } else if (word.size() == 1 || is_letter(word[1]) || word[1] == '*' ||
               is_printed_value(word.substr(1))) {
      ++votes;
    }
  }
  return votes > 0;
}

/// Reads the lines from a header to the trailer, which in a group's listing hold several maps.
void read_maps(std::span<const Line> lines, Inventory& inventory) {
  const bool control = has_carriage_control(lines);
  MapReader map;
  const auto finish = [&] {
    add_map(inventory, map.finish());
    map = MapReader();
  };
  for (Line line : lines.first(lines.size() - 1)) {
    line.text = trim(line.text.substr(control && is_control(line.text[0]) ? 1 : 0));
    const Mark mark = mark_of(line.text);
    if (mark != Mark::none && map.is_of_another(line)) {
      finish();
    }
    map.read(line);
  }
  finish();
}

}  // namespace

Inventory read_listing(std::string text) {
  text = hide_passwords(upper_case(text));
  Inventory inventory;
  std::vector<Line> lines;
  for_each_line(text, [&](const Line& line) {
    const Mark mark = mark_of(line.text);
    if (lines.empty() && mark != Mark::banner && mark != Mark::name) {
      if (is_part_of_map(line.text)) {
        fail_at(line.number,
                "this is part of a log map, but no LOG MAP header comes before it. The listing is "
                "cut: get all of DSNJU004's output");
      }
      return;
    }
    lines.push_back(line);
    if (mark == Mark::failure) {
      fail_at(line.number, "DSNJU004 failed, so the listing is not whole. Run it again");
    }
    if (mark == Mark::trailer) {
      read_maps(lines, inventory);
      lines.clear();
    }
  });
  if (!lines.empty()) {
    fail_at(
        lines.back().number,
        "the listing is cut: it ends here, without message DSNJ200I. Get all of DSNJU004's output");
  }
  if (inventory.empty()) {
    throw Error(
        Fault::damaged,
        "found neither a DSNJU004 log map nor an arclog inventory. If the file is not ASCII "
        "or UTF-8, name its form, as in --encoding IBM037 --lrecl 133");
  }
  return inventory;
}

}  // namespace arclog::bsds
