#include "bsds/console.h"

#include <algorithm>

#include "bsds/text.h"

namespace arclog::bsds {
namespace {

/// How STARTTIME is written is not published, so it is taken only in a form that leaves no doubt.
std::optional<Time> parse_message_time(std::string_view text) {
  if (text.size() != kNarrowDigits && text.size() != kWideDigits) {
    return parse_time(text);
  }
  const std::optional<Lrsn> clock = parse_lrsn(text, Edge::start);
  return clock ? std::optional<Time>(clock->time()) : std::nullopt;
}

class MessageReader {
 public:
  explicit MessageReader(Console& console) : console_(console) {}

  void read(const Line& line) {
    if (line_ == 0 && !line.text.contains("DSNJ003I")) {
      return;
    }
    if (line.text.contains("DSNJ0") || line.text.contains("DSNJ1")) {
      finish();
      line_ = line.text.contains("DSNJ003I") ? line.number : 0;
    }
    split(line.text, words_);
    for (const std::string_view word : words_) {
      for (const std::string_view part : split_at(word, ',')) {
        const size_t sign = part.find('=');
        if (line_ != 0 && sign != std::string_view::npos) {
          // Two messages whose lines are mixed must not make one.
          mixed_ = !fields_.emplace(part.substr(0, sign), part.substr(sign + 1)).second || mixed_;
        }
      }
    }
    if (fields_.contains("CATLG")) {
      finish();
    }
  }

  void finish() {
    if (line_ != 0 && (mixed_ || !add())) {
      console_.problems.push_back(
          fmt::format("line {}: this DSNJ003I is cut or not understood, and is not used", line_));
    }
    line_ = 0;
    mixed_ = false;
    fields_.clear();
  }

 private:
  bool add() {
    const unsigned copy = fields_.contains("COPY2VOL") ? 2 : 1;
    const std::optional<DataSetName> name = DataSetName::parse(fields_["DSNAME"]);
    const std::optional<Rba> start = parse_rba(fields_["STARTRBA"]);
    const std::optional<Rba> end = parse_rba(fields_["ENDRBA"]);
    if (!name || !start || !end || *end <= *start) {
      return false;
    }
    const LogEntry entry{.name = *name,
                         .span = {{*start, *end},
                                  parse_lrsn(fields_["STARTLRSN"], Edge::start),
                                  parse_lrsn(fields_["ENDLRSN"], Edge::end),
                                  parse_message_time(fields_["STARTTIME"]),
                                  parse_message_time(fields_["ENDTIME"])},
                         .volume = fields_[copy == 1 ? "COPY1VOL" : "COPY2VOL"],
                         .unit = fields_["UNIT"],
                         .catalogued = fields_["CATLG"] == "YES"};
    const auto whole = [&](const char* key) {
      return fields_[key].empty() || is_printed_value(fields_[key]);
    };
    if (!is_volume(entry.volume) || !is_unit(entry.unit) ||
        !(entry.catalogued || fields_["CATLG"] == "NO") || !whole("STARTLRSN") ||
        !whole("ENDLRSN")) {
      return false;
    }
    Offload& offload = console_.offloads[*name];
    offload.copy = copy;
    if (!std::ranges::contains(offload.volumes, entry)) {
      const auto start_of = [](const LogEntry& volume) { return volume.span.rbas.first; };
      offload.volumes.insert(std::ranges::upper_bound(offload.volumes, *start, {}, start_of),
                             entry);
    }
    return true;
  }

  Console& console_;
  size_t line_ = 0;  ///< Where the open message starts.
  bool mixed_ = false;
  Settings fields_;
  Words words_;
};

}  // namespace

Span Offload::span() const {
  Span all = volumes.front().span;
  all.extend(volumes.back().span);
  return all;
}

void read_console(std::string text, Console& console) {
  text = upper_case(text);
  MessageReader reader(console);
  for_each_line(text, [&](const Line& line) { reader.read(line); });
  reader.finish();
}

}  // namespace arclog::bsds
