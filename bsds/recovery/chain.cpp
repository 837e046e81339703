#include "bsds/recovery/chain.h"

#include <algorithm>

namespace arclog::bsds {
namespace {

class ChainBuilder {
 public:
  ChainBuilder(const LogIndex& index, const Holdings& holdings, const Console& console)
      : index_(index),
        holdings_(holdings),
        console_(console),
        archived_(index.archived(1) + index.archived(2)) {}

  Chain build(std::optional<Time> from) {
    if (from) {
      find_floor(*from);
    }
    choose_links();
    check_rejected();
    check_holes();
    check_end();
    for (const Clash& clash : find_clashes(holdings_, index_)) {
      object(clash.second->span.rbas, clash.text, Fault::damaged);
    }
    std::ranges::stable_sort(chain_.obstacles, {}, &Obstacle::position);
    return std::move(chain_);
  }

 private:
  void object(const Range<Rba>& rbas, std::string text, Fault fault = Fault::absent) {
    if (rbas.last >= floor_) {
      chain_.obstacles.push_back({std::move(text), fault, rbas.first});
    } else {
      chain_.notes.push_back("before --from-time: " + text);
    }
  }

  /// The start of the last archive that begins by that time.
  void find_floor(Time from) {
    const auto raise = [&](const Span& span) {
      if (const std::optional<Time> start = index_.bsds().start_of(span);
          start && *start <= from && index_.surviving(span)) {
        // A listed time may be up to a tenth of a second early.
        floor_ = span.start_lrsn || *start + Tenths(1) <= from ? std::max(floor_, span.rbas.first)
                                                               : floor_;
      }
    };
    std::ranges::for_each(index_.data_sets(), raise, &DataSet::span);
    std::ranges::for_each(holdings_.held, raise, &Held::span);
  }

  void choose_links() {
    const auto rank = [&](const Held* held) {
      const unsigned copy = index_.copy_of(held->file->data_set());
      return std::pair(copy == 0 ? 3 : copy, !held->listed_by_name());
    };
    std::vector<Link>& links = chain_.links;
    std::vector<Range<Rba>> ranges;
    for (const Held& held : holdings_.held) {
      const std::optional<Range<Rba>> rbas = index_.surviving(held.span);
      if (!rbas || rbas->last < floor_) {
        continue;
      }
      ranges.push_back(*rbas);
      if (links.empty() || links.back().rbas.last < rbas->first) {
        links.push_back({&held, *rbas});
      } else if (links.back().rbas != *rbas) {
        object(*rbas,
               fmt::format("{} and {} overlap, and no conditional restart explains it",
                           links.back().held->file->path.string(), held.file->path.string()));
      } else if (rank(&held) < rank(links.back().held)) {
        links.back().held = &held;
      }
    }
    at_hand_ = RbaSet(std::move(ranges));
    log_ = archived_ + at_hand_;
    end_ = log_.empty() ? Rba{} : log_.ranges().back().last + 1;
  }

  void check_rejected() {
    std::vector<Range<Rba>> explained;
    for (const Rejected& rejected : holdings_.rejected) {
      // What shows no range may be the newest archive.
      const Range<Rba> rbas = rejected.rbas.value_or(Range<Rba>{end_, end_});
      const std::string text = fmt::format("{}: {}", rejected.file->path.string(), rejected.reason);
      const bool older = !log_.empty() && rbas.last < log_.ranges().front().first;
      if (at_hand_.covers(rbas) || (older && rejected.kind == Rejected::Kind::detached)) {
        chain_.notes.push_back(fmt::format("{}. It is not used{}", text,
                                           older ? "" : ": another file holds that log"));
      } else if (rejected.kind == Rejected::Kind::detached && rbas.first > end_ && !log_.empty()) {
        object({end_, rbas.last}, fmt::format("there is a gap: no archive holds RBA {}, before {}",
                                              to_string(Range<Rba>{end_, rbas.first - 1}),
                                              rejected.file->path.string()));
      } else {
        object(rbas, text,
               rejected.kind == Rejected::Kind::damaged ? Fault::damaged : Fault::absent);
        explained.push_back(rbas);
      }
    }
    explained_ = RbaSet(std::move(explained));
  }

  void check_holes() {
    const RbaSet gaps = index_.gaps(log_) - explained_;
    for (const Range<Rba>& gap : gaps.ranges()) {
      object(gap, fmt::format(
                      "there is a gap: neither the BSDS nor a file has RBA {}. If every image copy "
                      "that you need is later, give the time of the oldest with --from-time",
                      to_string(gap)));
    }
    for (const unsigned copy : kCopies) {
      const RbaSet overlaps = index_.overlaps(copy);
      for (const Range<Rba>& overlap : overlaps.ranges()) {
        object(overlap,
               fmt::format(
                   "entries of copy {} overlap at RBA {}, and no conditional restart explains it",
                   copy, to_string(overlap)));
      }
    }
    if (at_hand_.empty()) {
      object({Rba{}, std::max(end_, floor_)}, "no file is proved to be an archive of this log");
      return;
    }
    const Rba first = at_hand_.ranges().front().first;
    const RbaSet absent = archived_ - at_hand_ - explained_;
    for (const Range<Rba>& range : absent.ranges()) {
      const std::string text = fmt::format("RBA {} is listed in {}, but no file holds it",
                                           to_string(range), names_in(range));
      if (range.last < floor_) {
        continue;
      }
      if (range.last < first) {
        chain_.notes.push_back(text +
                               ". A recovery from an earlier image copy needs it on the host");
      } else {
        object(range, text);
      }
    }
  }

  [[nodiscard]] std::string names_in(const Range<Rba>& range) const {
    for (const unsigned copy : kCopies) {
      const std::vector<Piece>& pieces = index_.pieces(copy);
      const auto start = [](const Piece& piece) { return piece.rbas.first; };
      const auto first = std::ranges::lower_bound(pieces, range.first, {}, start);
      const auto end = std::ranges::upper_bound(pieces, range.last, {}, start);
      if (first < end) {
        const DataSetName& last = std::prev(end)->entry->name;
        return first->entry->name == last ? last.text()
                                          : fmt::format("{} to {}", first->entry->name, last);
      }
    }
    return "the BSDS";
  }

  void check_end() {
    if (chain_.links.empty()) {
      return;
    }
    const Link& last = chain_.links.back();
    if (!last.held->end_proved) {
      object(last.rbas, fmt::format("nothing proves that {} is whole, and a cut transfer looks "
                                    "just as valid: no active log "
                                    "in the listing ends at RBA {}. Give the listing of its own "
                                    "BSDS copy, or its DSNJ003I with --messages",
                                    last.held->file->path.string(), to_string(last.rbas.last)));
    }
    const Bsds& bsds = index_.bsds();
    Rba known =
        bsds.highest_offloaded < end_ || !bsds.restarts.empty() ? Rba{} : bsds.highest_offloaded;
    for (const DataSet* active : index_.actives()) {
      if (const std::optional<Range<Rba>> rbas = index_.surviving(active->span);
          rbas && active->closed) {
        known = std::max(known, rbas->last);
      }
    }
    for (const auto& [name, offload] : console_.offloads) {
      const bool own =
          index_.copy_of(name) != 0 || name.prefix() == last.held->file->data_set().prefix();
      if (const std::optional<Range<Rba>> rbas = index_.surviving(offload.span()); rbas && own) {
        known = std::max(known, rbas->last);
      }
    }
    if (known >= end_ && !explained_.overlaps({end_, end_})) {
      object({end_, known},
             fmt::format("the listing or a DSNJ003I shows log up to RBA {}, but the newest "
                         "archive is missing: none holds RBA {}. "
                         "If it is lost, recover to an earlier point with --to-time",
                         to_string(known), to_string(Range<Rba>{end_, known})));
    }
  }

  const LogIndex& index_;
  const Holdings& holdings_;
  const Console& console_;
  RbaSet archived_;
  RbaSet at_hand_;
  RbaSet log_;        ///< Both of those.
  RbaSet explained_;  ///< What an obstacle already accounts for.
  Rba floor_;
  Rba end_;  ///< The first RBA after `log_`.
  Chain chain_;
};

}  // namespace

void Chain::stop_at_first_obstacle() {
  for (const Obstacle& obstacle : obstacles) {
    std::erase_if(links, [&](const Link& link) { return link.rbas.last >= obstacle.position; });
    notes.push_back("after the recovery point: " + obstacle.text);
  }
  obstacles.clear();
}

Chain build_chain(const LogIndex& index, const Holdings& holdings, const Console& console,
                  std::optional<Time> from) {
  return ChainBuilder(index, holdings, console).build(from);
}

}  // namespace arclog::bsds
