#include "tools/vault/points.h"

#include <charconv>

#include "bsds/text.h"

namespace arclog::vault {
namespace {

/// A time and an LRSN are both compared as LRSNs.
Lrsn clock_of(const bsds::LogPoint& point) {
  const Time* time = std::get_if<Time>(&point);
  return time != nullptr ? Lrsn::at(*time) : std::get<Lrsn>(point);
}

auto clock_test(auto test) {
  return [test](const Stored* file) {
    const std::optional<Range<Lrsn>> clocks = file->summary.extent.clocks();
    return clocks && test(*clocks);
  };
}

/// The place of a stored archive, or the start of the backup that a label is named for.
std::optional<Rba> place_of_name(const std::string& name, const Log& log, const Contents& contents,
                                 bsds::Edge edge) {
  if (const auto [receiver, sequence] = split_point(name); sequence) {
    for (const Stored* file : log.chain) {
      const std::vector<Receiver>& receivers = file->summary.sequence.receivers;
      if (const auto found = std::ranges::find(receivers, receiver, &Receiver::name);
          found != receivers.end()) {
        return Rba{found->number, *sequence};
      }
    }
  }
  std::optional<Range<Rba>> range;
  const auto segment = wal::SegmentName::leading(name);
  if (const u32 size = log.chain.empty() ? 0 : log.newest().summary.stream.segment_size;
      segment && size != 0) {
    range = segment->positions(size);
    if (const std::optional<u32> offset = wal::backup_offset(name); offset && *offset < size) {
      range = {range->first + *offset, range->first + *offset};
    }
  } else if (const Stored* file = contents.find(log.source, name);
             file != nullptr && file->placed() && contents.log_of(*file) == &log) {
    range = file->rbas();
  }
  return range ? std::optional(edge == bsds::Edge::start ? range->first : range->last)
               : std::nullopt;
}

}  // namespace

std::pair<std::string, std::optional<u64>> split_point(const std::string& text) {
  const size_t colon = text.find(':');
  if (colon == std::string::npos) {
    return {upper_case(text), std::nullopt};
  }
  u64 number = 0;
  const auto [end, problem] =
      std::from_chars(text.data() + colon + 1, text.data() + text.size(), number);
  return {upper_case(text.substr(0, colon)),
          problem == std::errc{} && *end == 0 ? std::optional(number) : std::nullopt};
}

bsds::LogPoint parse_point(const std::string& text, bsds::Edge edge) {
  if (const auto [word, number] = split_point(text); word == "LSN" && number) {
    return Rba{0, *number};
  }
  const std::optional<Rba> lsn = wal::parse_lsn(text);
  return lsn ? bsds::LogPoint(*lsn) : bsds::parse_log_point(text, edge);
}

std::string format_point(const bsds::LogPoint& point) {
  return fmt::format("{}{}", std::holds_alternative<Lrsn>(point) ? "lrsn:" : "",
                     std::visit([](auto it) { return to_string(it); }, point));
}

void Mark::require_reached(Time now) const {
  if (const Rba* rba = std::get_if<Rba>(&point)) {
    if (!logs.empty() && !logs[0]->chain.empty() && *rba > logs[0]->chain.back()->rbas().last + 1) {
      throw Error(
          Fault::usage,
          fmt::format("{} lies past the end of {}, so it may be mistyped or of another log. Write "
                      "an LRSN as lrsn:HEX. If it is right, give that end instead: {}",
                      to_string(*rba), logs[0]->label,
                      to_string(logs[0]->chain.back()->rbas().last)));
    }
    return;
  }
  // A host's clock may be set to local time.
  if (clock_of(point) > Lrsn::at(now + std::chrono::days(1)) &&
      std::ranges::all_of(logs, [&](const Log* log) { return ends_before(*log, point); })) {
    throw Error(Fault::usage, fmt::format("{} lies in the future, and past the end of the log",
                                          format_point(point)));
  }
}

Mark Mark::parse(const std::string& text, const Contents& contents,
                 const std::vector<const Log*>& logs, bsds::Edge edge) {
  const size_t equals = text.rfind('=');
  const std::string word = text.substr(equals + 1);
  Mark mark{equals != std::string::npos ? contents.choose(text.substr(0, equals)) : logs, Rba{}};
  std::vector<const Log*> owners;
  for (const Log* log : mark.logs) {
    if (const std::optional<Rba> place = place_of_name(word, *log, contents, edge)) {
      owners.push_back(log);
      mark.point = *place;
    }
  }
  if (!owners.empty()) {
    mark.logs = owners;
  } else if (mark.point = parse_point(word, edge); !std::holds_alternative<Time>(mark.point)) {
    const bool is_lsn = wal::parse_lsn(word).has_value();
    const bool is_lrsn = std::holds_alternative<Lrsn>(mark.point);
    std::erase_if(mark.logs,
                  [&](const Log* log) { return log->family == Family::wal ? is_lrsn : is_lsn; });
  }
  if (mark.logs.size() > 1 && std::holds_alternative<Rba>(mark.point)) {
    throw Error(Fault::usage,
                fmt::format("'{}' is a position in one log, and there are {}. Say which, as in "
                            "{}={}, or give a time, or a group's LRSN as lrsn:HEX",
                            word, mark.logs.size(), mark.logs[0]->label, word));
  }
  return mark;
}

std::pair<std::string, std::string> lasting_point(const std::string& text, const std::string& log,
                                                  const Contents& contents, Time now) {
  const std::vector<const Log*> logs = contents.choose(log);
  const Mark mark = Mark::parse(text, contents, logs, bsds::Edge::start);
  const bool is_position = std::holds_alternative<Rba>(mark.point);
  if (mark.logs.empty() && (!logs.empty() || is_position)) {
    throw Error(Fault::usage, logs.empty()
                                  ? "the vault has no log yet. Give a time, or leave out --from"
                                  : fmt::format("'{}' is a point in none of these logs", text));
  }
  mark.require_reached(now);
  const size_t equals = text.rfind('=');
  return {is_position                   ? mark.logs[0]->label
          : equals != std::string::npos ? text.substr(0, equals)
                                        : log,
          format_point(mark.point)};
}

Rba position_from(const Log& log, const bsds::LogPoint& point) {
  if (const Rba* rba = std::get_if<Rba>(&point)) {
    return *rba;
  }
  const Lrsn clock = clock_of(point);
  const auto begins_earlier = clock_test([&](const Range<Lrsn>& it) { return it.first < clock; });
  auto found = std::ranges::find_if(
      log.chain, clock_test([&](const Range<Lrsn>& it) { return it.last >= clock; }));
  if (found != log.chain.end() && begins_earlier(*found)) {
    return (*found)->rbas().first;
  }
  while (found != log.chain.begin() && !begins_earlier(*(found - 1))) {
    --found;
  }
  if (found == log.chain.begin()) {
    return (*found)->rbas().first;
  }
  // WAL and Db2 LUW have a clock only in their commits, so the time may lie after a segment's last
  // one.
  const Range<Rba> before = (*(found - 1))->rbas();
  return log.family != Family::db2z ? before.first : before.last + 1;
}

Rba position_to(const Log& log, const bsds::LogPoint& point) {
  if (const Rba* rba = std::get_if<Rba>(&point)) {
    return *rba;
  }
  const Lrsn clock =
      std::holds_alternative<Time>(point) ? clock_of(point).end_of_microsecond() : clock_of(point);
  Rba last;
  for (const auto& [number, track] : log.tracks) {
    // A recovery to a time needs the first commit after it too.
    const auto found = std::ranges::find_if(
        track, clock_test([&](const Range<Lrsn>& it) { return it.last > clock; }));
    const bool later = found != track.end() &&
                       clock_test([&](const Range<Lrsn>& it) { return it.first > clock; })(*found);
    if (later && found == track.begin()) {
      continue;
    }
    last = std::max(last, found == track.end()                  ? track.back()->rbas().last
                          : later && log.family == Family::db2z ? (*found)->rbas().first - 1
                                                                : (*found)->rbas().last);
  }
  return last;
}

bool starts_after(const Log& log, const bsds::LogPoint& point) {
  if (const Rba* rba = std::get_if<Rba>(&point)) {
    return *rba < log.chain.front()->rbas().first;
  }
  return std::ranges::none_of(log.chain, clock_test([&](const Range<Lrsn>& it) {
                                return it.first.time() <= clock_of(point).time();
                              }));
}

bool ends_before(const Log& log, const bsds::LogPoint& point) {
  if (const Rba* rba = std::get_if<Rba>(&point)) {
    return *rba > log.chain.back()->rbas().last;
  }
  return std::ranges::none_of(
      log.chain, clock_test([&](const Range<Lrsn>& it) { return it.last >= clock_of(point); }));
}

}  // namespace arclog::vault
