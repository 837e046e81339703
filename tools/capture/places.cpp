#include "tools/capture/places.h"

#include <fmt/format.h>

#include "codec/base/checksum.h"
#include "codec/rows/change_stream.h"

namespace arclog::capture {
namespace {

using reader::Status;

/// That of the first record in the range or, backward, of the last. 0 if there is none.
Lrsn edge_lrsn(const reader::Log& log, const Range<Rba>& rbas, bool backward) {
  reader::LogCursor cursor(log, rbas, backward);
  for (Status status = cursor.next(); status != Status::end; status = cursor.next()) {
    if (const std::optional<Lrsn> lrsn = cursor.record().lrsn; status < Status::end && lrsn) {
      return *lrsn;
    }
  }
  return {};
}

Lrsn end_lrsn(const reader::Log& log) { return edge_lrsn(log, log.rbas(), true); }

/// The last position before the first commit after that time.
Rba position_at(const reader::Log& log, Lrsn clock) {
  if (clock >= end_lrsn(log)) {
    throw Error(Fault::absent, "the logs do not yet reach past the time of --after");
  }
  return clock < edge_lrsn(log, log.rbas(), false)
             ? Rba{}
             : reader::range_in(log, {.to_clock = clock}).last;
}

}  // namespace

void begin_history(const reader::Logs& logs, const std::optional<std::variant<Rba, Lrsn>>& after,
                   State& state) {
  const reader::Log& log = logs.all().front();
  state.is_group = log.plan().member != 0;
  std::optional<Range<Lrsn>> clocks;
  for (const reader::Log& member : logs.all()) {
    widen(clocks, state.is_group ? edge_lrsn(member, member.rbas(), false) : Lrsn{});
  }
  const auto [earliest, latest] = clocks.value_or(Range<Lrsn>{});
  const auto before = [](Rba point) { return Seq{std::max(point, Rba{0, 1}) - 1, 1}; };
  state.all_from = before(state.is_group ? Seq::of(latest).point : log.rbas().first);
  state.first = state.is_group && latest.time() - earliest.time() < rows::kTogether
                    ? before(Seq::of(earliest).point)
                    : state.all_from;
  if (after) {
    const Lrsn* clock = std::get_if<Lrsn>(&*after);
    if (state.is_group && clock == nullptr) {
      throw Error(Fault::usage, "in a group, --after takes a time or lrsn:HEX");
    }
    state.first = {clock == nullptr ? std::get<Rba>(*after)
                   : state.is_group ? Seq::of(*clock).point
                                    : position_at(log, *clock),
                   1};
    if (state.first < state.all_from) {
      throw Error(Fault::absent, fmt::format("the logs start after the point of --after, at {} {}",
                                             state.is_group ? "LRSN" : "RBA",
                                             to_string(state.all_from.point + 1)));
    }
  }
  state.last = state.synchpoint = state.first;
}

bool precedes_history(const reader::Logs& logs, const reader::Problem& problem,
                      const State& state) {
  if (!problem.rbas || problem.status == Status::fork) {
    return false;
  }
  const Rba last = problem.rbas->last;
  return std::ranges::any_of(logs.all(), [&](const reader::Log& log) {
    if (log.plan().member != problem.member || last >= log.rbas().last) {
      return false;
    }
    const Lrsn next = state.is_group ? edge_lrsn(log, {last + 1, log.rbas().last}, false) : Lrsn{};
    return state.is_group ? next != Lrsn{} && Seq::of(next) <= state.first
                          : last <= state.first.point;
  });
}

std::string awaited(const reader::Logs& logs, const State& state, const Membership& members) {
  std::set<u32> missing = members.expected;
  for (const auto& [member, place] : state.restart.places) {
    missing.insert(member);
  }
  std::set<u32> seen;
  for (const reader::Log& log : logs.all()) {
    const u32 member = log.plan().member;
    if (!seen.insert(member).second || (member == 0 && logs.all().size() > 1)) {
      throw Error(Fault::usage,
                  fmt::format("{} and {} are not of one group, and each needs a capture of its own",
                              logs.all().front().plan().label, logs.all().back().plan().label));
    }
  }
  const bool is_unsure =
      missing.empty() && members.inactive.empty() && seen.size() == 1 && !seen.contains(0);
  std::erase_if(missing,
                [&](u32 it) { return seen.contains(it) || members.inactive.contains(it); });
  if (missing.contains(0)) {
    throw Error(Fault::conflict, "these logs are a group's, and the captured one was not");
  }
  return is_unsure         ? fmt::format(
                                 "only member {0} of a data sharing group has a log here. If it is the "
                                 "only one, give --members {0}",
                                 *seen.begin())
         : missing.empty() ? ""
                           : fmt::format(
                                 "member {0} has no log here. If it has stopped for good, give "
                                 "--inactive {0}",
                                 *missing.begin());
}

std::optional<Lrsn> horizon_of(const reader::Logs& logs, const Membership& members) {
  std::vector<Lrsn> ends;
  for (const reader::Log& log : logs.all()) {
    if (logs.all().size() > 1 && !members.inactive.contains(log.plan().member)) {
      ends.push_back(end_lrsn(log));
    }
  }
  // Another active member could still have a commit with that very LRSN.
  return ends.empty() ? std::nullopt
                      : std::optional(std::ranges::min(ends) + Lrsn{0, ends.size() == 1 ? 1U : 0U});
}

u64 print_at(const reader::Log& log, Rba position) {
  reader::LogCursor cursor(log, {position, position}, false);
  const Status status = cursor.next();
  if (status > Status::gap) {
    throw Error(Fault::damaged, reader::describe(cursor.problem()));
  }
  const LogRecord& record = cursor.record();
  return status == Status::record ? checksum(record.body(), record.lrsn.value_or(Lrsn{}).low ^
                                                                record.unit.low ^ record.type)
                                  : 0;
}

void find_places(const reader::Logs& logs, State& state) {
  for (const reader::Log& log : logs.all()) {
    const Range<Rba> held = log.rbas();
    Rba& from = state.restart.places.try_emplace(log.plan().member, held.first).first->second.from;
    const auto found = state.members.find(log.plan().member);
    if (found == state.members.end()) {
      continue;
    }
    const State::Member& member = found->second;
    if (from == member.done + 1 && held.first == member.next) {
      from = std::max(from, member.next);
    }
    if (member.done > held.last) {
      throw Error(Fault::conflict,
                  fmt::format("{} ends at {}, and capture has already read to {}. For another log, "
                              "use another --db or --start cold",
                              log.plan().label, to_string(held.last), to_string(member.done)));
    }
    if (log.volume_at(member.done) != nullptr && print_at(log, member.done) != member.print) {
      throw Error(Fault::conflict,
                  fmt::format("{} does not have the record at {} that capture read last, so it is "
                              "another log, or has forked. Use another --db or --start cold",
                              log.plan().label, to_string(member.done)));
    }
  }
}

Lrsn needed_from(const reader::Logs& logs, const State& state, const Membership& members) {
  std::vector<Lrsn> needs;
  for (const reader::Log& log : logs.all()) {
    const Lrsn lrsn = state.restart.places.at(log.plan().member).lrsn;
    if (!members.inactive.contains(log.plan().member) || lrsn != end_lrsn(log)) {
      needs.push_back(lrsn);
    }
  }
  return needs.empty() ? state.reached : std::ranges::min(needs);
}

}  // namespace arclog::capture
