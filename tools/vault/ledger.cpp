#include "tools/vault/ledger.h"

#include "codec/base/rba_set.h"
#include "codec/framing/survey.h"

namespace arclog::vault {
namespace {

using Days = std::chrono::duration<double, std::chrono::days::period>;

constexpr std::chrono::days kMeasured{30};
constexpr double kFarthestDays = 365.0 * 200;

std::optional<Time> after(Time start, double days) {
  return days < kFarthestDays
             ? std::optional(start + std::chrono::duration_cast<Time::duration>(Days(days)))
             : std::nullopt;
}

std::optional<Range<Time>> times_of(const Ledger& ledger, auto counts) {
  std::optional<Range<Time>> times;
  for (const Ledger::Entry& entry : ledger.entries) {
    if (entry.times && counts(entry)) {
      widen(times, entry.times->first);
      widen(times, entry.times->last);
    }
  }
  return times;
}

RbaSet held_by(const Ledger& ledger, auto counts) {
  std::vector<Range<Rba>> ranges;
  for (const Ledger::Entry& entry : ledger.entries) {
    if (entry.rbas && counts(entry)) {
      ranges.push_back(*entry.rbas);
    }
  }
  return RbaSet(std::move(ranges));
}

struct Rate {
  Range<Time> measured;
  double size = 0;
  double stored = 0;
  std::map<u32, double> archives;  ///< By copy.
};

/// For each day, over the log's last days.
std::optional<Rate> rate_of(const Ledger& ledger) {
  const Time end = times_of(ledger, [](const auto&) { return true; }).value_or(Range<Time>{}).last;
  const auto recent = [&](const Ledger::Entry& entry) { return entry.day >= end - kMeasured; };
  const std::optional<Range<Time>> times = times_of(ledger, recent);
  if (!times) {
    return std::nullopt;
  }
  // The time that passed in a gap wrote none of these bytes.
  const RbaSet held = held_by(ledger, recent);
  std::vector<std::optional<Range<Time>>> runs(held.ranges().size());
  for (const Ledger::Entry& entry : ledger.entries) {
    if (entry.rbas && entry.times && recent(entry)) {
      const auto run =
          std::ranges::lower_bound(held.ranges(), entry.rbas->last, {}, &Range<Rba>::last);
      auto& span = runs.at(static_cast<size_t>(run - held.ranges().begin()));
      widen(span, entry.times->first);
      widen(span, entry.times->last);
    }
  }
  double days = 0;
  for (const std::optional<Range<Time>>& run : runs) {
    days += run ? Days(run->last - run->first).count() : 0;
  }
  if (days == 0) {
    return std::nullopt;
  }
  Rate rate{*times};
  for (const Ledger::Entry& entry : ledger.entries) {
    if (recent(entry)) {
      rate.size += static_cast<double>(entry.usage.size) / days;
      rate.stored += static_cast<double>(entry.usage.stored) / days;
      rate.archives[entry.copy] += static_cast<double>(entry.usage.count) / days;
    }
  }
  return rate;
}

std::optional<Window> window_of(const Ledger& ledger, const std::optional<Rate>& rate) {
  const RbaSet held = held_by(ledger, [&](const Ledger::Entry& entry) {
    return entry.rbas.value_or(Range<Rba>{}).last <= ledger.newest;
  });
  if (held.empty()) {
    return std::nullopt;
  }
  Window window{ledger.label, ledger.member, held.ranges().back()};
  window.gaps = held.ranges().size() - 1;
  window.times = times_of(ledger, [&](const Ledger::Entry& entry) {
    return entry.rbas && window.rbas.overlaps(*entry.rbas);
  });
  window.wrap = ledger.wrap;
  if (window.wrap && rate) {
    Wrap& wrap = *window.wrap;
    const double pace = std::ranges::max_element(rate->archives, {}, [](const auto& it) {
                          return it.second;
                        })->second;
    wrap.days = static_cast<double>(wrap.maxarch) / pace;
    if (wrap.entries < wrap.maxarch) {
      wrap.date =
          after(rate->measured.last, static_cast<double>(wrap.maxarch - wrap.entries) / pace);
    }
  }
  return window;
}

}  // namespace

void add_ledgers(SpaceReport& report, const std::vector<Ledger>& ledgers,
                 const std::vector<u64>& retentions) {
  using Day = std::optional<std::chrono::sys_days>;
  std::map<std::pair<Day, u32>, Usage> days;
  std::optional<Range<Time>> all_times;
  for (const Ledger& ledger : ledgers) {
    std::map<u32, Usage> copies;
    for (const Ledger::Entry& entry : ledger.entries) {
      copies[entry.copy] += entry.usage;
      days[{entry.day ? Day(std::chrono::floor<std::chrono::days>(*entry.day)) : Day(),
            entry.copy}] += entry.usage;
      if (entry.times) {
        widen(all_times, entry.times->last);
      }
    }
    for (const auto& [copy, usage] : copies) {
      report.members.push_back({ledger.label, copy, usage});
    }
  }
  for (const auto& [key, usage] : days) {
    report.days.push_back(
        {key.first ? to_string(Time(*key.first)).substr(0, 10) : "unknown", key.second, usage});
  }
  // Companions and parity grow with the archives.
  const double extra =
      static_cast<double>(report.total.stored + report.parity_size) /
      static_cast<double>(std::max<u64>(report.total.stored - report.companions.stored, 1));
  for (const Ledger& ledger : ledgers) {
    const std::optional<Rate> rate = rate_of(ledger);
    if (const std::optional<Window> window = window_of(ledger, rate)) {
      report.windows.push_back(*window);
    }
    // A log that has long been silent adds nothing.
    if (rate && all_times && rate->measured.last >= all_times->last - kMeasured) {
      Growth& growth = report.growth ? *report.growth : report.growth.emplace(rate->measured);
      growth.measured = {std::min(growth.measured.first, rate->measured.first),
                         std::max(growth.measured.last, rate->measured.last)};
      growth.size += rate->size;
      growth.stored += rate->stored * extra;
      for (const auto& [copy, pace] : rate->archives) {
        growth.archives += pace;
      }
    }
  }
  if (!report.growth) {
    return;
  }
  Growth& growth = *report.growth;
  if (report.free_size && growth.stored > 0) {
    growth.disk_full = after(report.made, static_cast<double>(*report.free_size) / growth.stored);
  }
  for (const u64 kept : retentions) {
    const auto length = static_cast<double>(kept);
    report.costs.push_back({kept, growth.size * length, growth.stored * length});
  }
}

}  // namespace arclog::vault
