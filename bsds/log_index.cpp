#include "bsds/log_index.h"

#include <algorithm>
#include <ranges>

#include "bsds/text.h"

namespace arclog::bsds {
namespace {

Rba start_of(const DataSet& set) { return set.span.rbas.first; }
Rba end_of(const DataSet* set) { return set->span.rbas.last; }

/// The moment at which a restart cut the log, if its record gives no RBA.
std::optional<Time> cut_time(const Restart& restart, const Bsds& bsds) {
  if (const auto lrsn = restart.end_lrsn ? restart.end_lrsn
                        : bsds.sharing   ? parse_lrsn(restart.syspitr.value_or(""), Edge::end)
                                         : std::nullopt) {
    return bsds.time_of(*lrsn);
  }
  return restart.syspitrt ? parse_time(*restart.syspitrt) : restart.end_time;
}

}  // namespace

LogIndex::LogIndex(const Bsds& bsds) : bsds_(bsds) {
  for (const unsigned copy : kCopies) {
    add_data_sets(copy);
  }
  std::ranges::stable_sort(sets_, {}, start_of);
  by_end_.reserve(sets_.size());
  by_name_.reserve(sets_.size());
  for (const DataSet& set : sets_) {
    by_end_.push_back(&set);
    if (set.active) {
      actives_.push_back(&set);
    } else {
      by_name_.emplace(set.name().text(), &set);
      prefixes_.at(set.copy - 1).insert(set.name().prefix());
    }
  }
  std::ranges::stable_sort(by_end_, {}, end_of);
  for (const Restart& restart : bsds.restarts) {
    add_fork(restart);
  }
  std::vector<Range<Rba>> superseded;
  for (const unsigned copy : kCopies) {
    add_pieces(copy, superseded);
  }
  superseded_ = RbaSet(std::move(superseded));
  std::vector<Range<Rba>> active;
  for (const DataSet* set : actives_) {
    if (const std::optional<Range<Rba>> rbas = surviving(set->span)) {
      active.push_back(*rbas);
    }
  }
  active_ = RbaSet(std::move(active));
  const RbaSet gaps = (archived(1) + archived(2) + active_).gaps();
  for (const Range<Rba>& gap : gaps.ranges()) {
    if (std::ranges::any_of(bsds.restarts, [&](const Restart& restart) {
          return restart.cold() && !restart.cancelled() && restart.end_rba == gap.last + 1;
        })) {
      skipped_ = skipped_ + RbaSet({gap});
    }
  }
}

void LogIndex::add_data_sets(unsigned copy) {
  const LogCopy& log = bsds_.log(copy);
  std::unordered_map<std::string_view, size_t> places(log.archives.size());
  for (const LogEntry& entry : log.archives) {
    const auto [known, fresh] = places.emplace(entry.name.text(), sets_.size());
    if (fresh) {
      sets_.push_back({.entry = &entry, .copy = copy, .span = entry.span});
      continue;
    }
    DataSet& set = sets_[known->second];
    ++set.volumes;
    if (entry.span.rbas.first < start_of(set)) {
      const Span later = std::exchange(set.span, entry.span);
      set.entry = &entry;
      set.span.extend(later);
    } else if (entry.span.rbas.last > set.span.rbas.last) {
      set.span.extend(entry.span);
    }
  }
  std::set<Rba> starts;
  for (const LogEntry& entry : log.actives) {
    starts.insert(entry.span.rbas.first);
  }
  for (const LogEntry& entry : log.actives) {
    if (!entry.span.empty()) {
      const bool closed =
          entry.status.contains("TRUNCATED") || entry.span.rbas.first < *starts.rbegin();
      sets_.push_back({&entry, copy, true, closed, 1, entry.span});
    }
  }
}

void LogIndex::add_fork(const Restart& restart) {
  if (restart.cancelled()) {
    return;
  }
  const std::optional<Time> cut = cut_time(restart, bsds_);
  const std::optional<Rba> point =
      restart.end_rba || bsds_.sharing ? restart.end_rba : parse_rba(restart.syspitr.value_or(""));
  const DataSet* successor = nullptr;
  const auto consider = [&](const DataSet& set) {
    if (successor == nullptr || bsds_.start_of(set.span) >= bsds_.start_of(successor->span)) {
      successor = &set;
    }
  };
  if (point) {
    // A system point-in-time restart names a record, and goes on in the next interval.
    std::ranges::for_each(starting_at(*point + (0 - point->low) % kIntervalSize), consider);
  } else if (cut) {
    // The log went on inside the data set that was cut, or at its end, in one that was written
    // later.
    for (const DataSet& old : sets_) {
      if (bsds_.start_of(old.span) > cut || bsds_.end_of(old.span) < cut) {
        continue;
      }
      for (auto set = std::ranges::upper_bound(sets_, start_of(old), {}, start_of);
           set != sets_.end() && start_of(*set) <= old.span.rbas.last + 1; ++set) {
        consider(*set);
      }
    }
  }
  if (successor != nullptr) {
    forks_.push_back({start_of(*successor), successor});
  }
}

std::optional<Range<Rba>> LogIndex::surviving(const Span& span) const {
  Range<Rba> rbas = span.rbas;
  const std::optional<Time> began = forks_.empty() ? std::nullopt : bsds_.start_of(span);
  for (const Fork& fork : forks_) {
    const std::optional<Time> resumed = bsds_.start_of(fork.successor->span);
    // With no clock to go by, only what the new log starts inside is known to be older.
    const bool older = began && resumed ? std::chrono::floor<Tenths>(*began) <
                                                  std::chrono::floor<Tenths>(*resumed) ||
                                              rbas.first < fork.at
                                        : rbas.first < fork.at;
    const bool newer = began && resumed && *began > *resumed + Tenths(1);
    if (older && !newer && rbas.last >= fork.at) {
      if (rbas.first >= fork.at) {
        return std::nullopt;
      }
      rbas.last = fork.at - 1;
    }
  }
  return rbas;
}

void LogIndex::add_pieces(unsigned copy, std::vector<Range<Rba>>& superseded) {
  std::vector<Piece>& pieces = pieces_.at(copy - 1);
  std::vector<Range<Rba>> ranges;
  const std::vector<LogEntry>& entries = bsds_.log(copy).archives;
  // Entries without a clock are older than a restart if the list shows its successor after them.
  std::optional<Rba> ceiling;
  for (const LogEntry& entry : std::views::reverse(entries)) {
    const Range<Rba>& listed = entry.span.rbas;
    const bool buried = ceiling && listed.first >= *ceiling && !bsds_.start_of(entry.span);
    const std::optional<Range<Rba>> rbas = buried ? std::nullopt : surviving(entry.span);
    if (rbas) {
      pieces.push_back({&entry, *rbas});
      ranges.push_back(*rbas);
      ceiling = restarted_at(listed.first) ? listed.first : ceiling;
    }
    if (rbas != listed) {
      superseded.push_back({rbas ? rbas->last + 1 : listed.first, listed.last});
    }
  }
  std::ranges::reverse(pieces);
  std::ranges::stable_sort(pieces, {}, &Piece::rbas);
  archived_.at(copy - 1) = RbaSet(std::move(ranges));
}

std::span<const DataSet> LogIndex::starting_at(Rba start) const {
  return std::ranges::equal_range(sets_, start, {}, start_of);
}

std::vector<const DataSet*> LogIndex::ending_at(Rba end) const {
  const auto found = std::ranges::equal_range(by_end_, end, {}, end_of);
  return {found.begin(), found.end()};
}

const DataSet* LogIndex::find(const DataSetName& name) const {
  const auto found = by_name_.find(name.text());
  return found != by_name_.end() ? found->second : nullptr;
}

unsigned LogIndex::copy_of(const DataSetName& name) const {
  const bool first = prefixes_[0].contains(name.prefix());
  return first == prefixes_[1].contains(name.prefix()) ? 0 : first ? 1 : 2;
}

RbaSet LogIndex::overlaps(unsigned copy) const {
  std::vector<Range<Rba>> found;
  std::optional<Rba> reached;
  for (const Piece& piece : pieces(copy)) {
    if (reached && piece.rbas.first <= *reached) {
      found.push_back({piece.rbas.first, std::min(*reached, piece.rbas.last)});
    }
    reached = std::max(reached.value_or(Rba{}), piece.rbas.last);
  }
  return RbaSet(std::move(found));
}

bool LogIndex::restarted_at(Rba position) const {
  return std::ranges::contains(forks_, position, &Fork::at);
}

}  // namespace arclog::bsds
