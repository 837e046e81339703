#include "bsds/locate.h"

#include <algorithm>

namespace arclog::bsds {
namespace {

/// Whether a stretch lies before or after an LRSN or a time, or may hold it.
std::strong_ordering compare(const Span& span, bool closed, const LogPoint& point,
                             const Bsds& bsds) {
  const auto order = [&]<class T>(const std::optional<T>& start, const std::optional<T>& end,
                                  const T& value) {
    return closed && end && *end < value ? std::strong_ordering::less
           : start && *start > value     ? std::strong_ordering::greater
                                         : std::strong_ordering::equal;
  };
  const Lrsn* lrsn = std::get_if<Lrsn>(&point);
  if (lrsn != nullptr && span.start_lrsn) {
    return order(span.start_lrsn, span.end_lrsn, *lrsn);
  }
  return order(bsds.start_of(span), bsds.end_of(span),
               lrsn != nullptr ? bsds.time_of(*lrsn) : std::get<Time>(point));
}

struct Stretch {
  const Span* span;
  Range<Rba> rbas;
  bool closed;
};

std::vector<Stretch> stretches_of(const LogIndex& index) {
  std::vector<Stretch> all;
  for (const unsigned copy : kCopies) {
    for (const Piece& piece : index.pieces(copy)) {
      all.push_back({&piece.entry->span, piece.rbas, true});
    }
  }
  for (const DataSet* active : index.actives()) {
    if (const std::optional<Range<Rba>> rbas = index.surviving(active->span)) {
      all.push_back({&active->span, *rbas, active->closed});
    }
  }
  return all;
}

}  // namespace

Location locate(const LogIndex& index, const std::optional<LogPoint>& from,
                const std::optional<LogPoint>& to) {
  const RbaSet log = index.archived(1) + index.archived(2) + index.in_active_logs();
  if (log.empty()) {
    return {.missing = {"the BSDS lists no log"}};
  }
  // A clock's RBA lies after all that ends before it, and before all that starts after it.
  Range<Rba> wanted{log.ranges().front().first, log.ranges().back().last};
  const Range<Rba> whole = wanted;
  Location location;
  const std::vector<Stretch> stretches = stretches_of(index);
  for (const Edge edge : {Edge::start, Edge::end}) {
    const std::optional<LogPoint>& point = edge == Edge::start ? from : to;
    if (!point) {
      continue;
    }
    if (const Rba* rba = std::get_if<Rba>(&*point)) {
      (edge == Edge::start ? wanted.first : wanted.last) = *rba;
      continue;
    }
    bool before_all = true;
    bool after_all = true;
    for (const auto& [span, rbas, closed] : stretches) {
      const std::strong_ordering order = compare(*span, closed, *point, index.bsds());
      before_all = before_all && order == std::strong_ordering::greater;
      after_all = after_all && order == std::strong_ordering::less;
      if (edge == Edge::start && order == std::strong_ordering::less) {
        wanted.first = std::max(wanted.first, rbas.last + 1);
      } else if (edge == Edge::end && order == std::strong_ordering::greater) {
        wanted.last = std::min(wanted.last, std::max(rbas.first, Rba{0, 1}) - 1);
      }
    }
    if (before_all || after_all) {
      location.missing.push_back(fmt::format("the range {} {} the listed log",
                                             edge == Edge::start ? "starts" : "ends",
                                             before_all ? "before" : "after"));
    }
  }
  if (wanted.first > wanted.last && location.missing.empty()) {
    // The moment falls between two data sets, or an open range starts outside the log.
    const bool between = whole.contains(wanted.first) && whole.contains(wanted.last);
    wanted = between ? Range<Rba>{wanted.last, wanted.first}
             : from  ? Range<Rba>{wanted.first, wanted.first}
                     : Range<Rba>{wanted.last, wanted.last};
  }
  if (wanted.first > wanted.last) {
    return location;
  }
  const RbaSet range({wanted});
  for (const unsigned copy : kCopies) {
    for (const Piece& piece : index.pieces(copy)) {
      if (piece.rbas.overlaps(wanted)) {
        location.needs.push_back({piece.entry, copy, false});
      }
    }
    const RbaSet rest = range - index.archived(copy);
    for (const DataSet* active : index.actives()) {
      const std::optional<Range<Rba>> rbas = index.surviving(active->span);
      if (active->copy == copy && rbas && rest.overlaps(*rbas)) {
        location.needs.push_back({active->entry, copy, true});
      }
    }
  }
  const RbaSet missing = range - log - index.skipped();
  for (const Range<Rba>& gap : missing.ranges()) {
    location.missing.push_back(fmt::format("no data set holds RBA {}", to_string(gap)));
  }
  return location;
}

}  // namespace arclog::bsds
