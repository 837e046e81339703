#include "bsds/reconcile.h"

#include <algorithm>
#include <unordered_set>

#include "bsds/text.h"

namespace arclog::bsds {
namespace {

using Kind = Finding::Kind;

class Reconciler {
 public:
  Reconciler(const LogIndex& index, const Holdings* holdings, const Listcat* listcat)
      : index_(index),
        holdings_(holdings),
        listcat_(listcat),
        archived_(index.archived(1) + index.archived(2)) {}

  Reconciliation run() {
    check_ranges();
    compare_copies();
    if (holdings_ != nullptr) {
      check_files(*holdings_);
    }
    if (listcat_ != nullptr) {
      check_catalog(*listcat_);
    }
    check_entries();
    check_checkpoints();
    const RbaSet available = result_.available[0] + result_.available[1];
    result_.recoverable = newest_stretch(available);
    result_.after_repair = newest_stretch(available + RbaSet(addable_));
    return std::move(result_);
  }

 private:
  void add(Finding finding) { result_.findings.push_back(std::move(finding)); }

  void check_ranges() {
    // Up to where the active logs start, all of the log should be archived.
    const RbaSet& active = index_.in_active_logs();
    const RbaSet ahead = active.empty() || archived_.empty() ||
                                 active.ranges().back().first <= archived_.ranges().back().last
                             ? RbaSet()
                             : RbaSet({active.ranges().back()});
    const RbaSet in_both = index_.gaps(archived_ + ahead);
    for (const Range<Rba>& gap : in_both.ranges()) {
      add({Kind::gap,
           fmt::format("no archive of either copy holds RBA {}{}", to_string(gap),
                       active.covers(gap) ? ", though an active log still does" : ""),
           0, "", gap});
    }
    for (const unsigned copy : kCopies) {
      const RbaSet gaps = index_.gaps(index_.archived(copy)) - in_both;
      for (const Range<Rba>& gap : gaps.ranges()) {
        add({Kind::gap,
             fmt::format("copy {} lacks RBA {}, which the other copy holds", copy, to_string(gap)),
             copy, "", gap});
      }
      const RbaSet overlaps = index_.overlaps(copy);
      for (const Range<Rba>& overlap : overlaps.ranges()) {
        add({Kind::overlap,
             fmt::format(
                 "two entries of copy {} hold RBA {}, and no conditional restart explains it", copy,
                 to_string(overlap)),
             copy, "", overlap});
      }
    }
    for (const Range<Rba>& range : index_.skipped().ranges()) {
      result_.notes.push_back(fmt::format(
          "a cold start passed over RBA {}. No recovery can cross it", to_string(range)));
    }
    for (const Range<Rba>& range : index_.superseded().ranges()) {
      result_.notes.push_back(
          fmt::format("a conditional restart discarded the log that was first written at RBA {}",
                      to_string(range)));
    }
    if (std::ranges::any_of(index_.bsds().restarts, &Restart::active)) {
      result_.notes.emplace_back(
          "a conditional restart record is active, and governs the next start");
    }
  }

  /// The two copies of an archive end in the same qualifier, and hold the same log.
  void compare_copies() {
    const auto number = [](const DataSet& set) {
      const std::string_view name = set.name().text();
      return name.substr(name.rfind('.') + 1);
    };
    const auto whole = [&](const DataSet& set) {
      return !set.active && index_.surviving(set.span) == set.span.rbas;
    };
    const auto differ = [](const auto& a, const auto& b) { return a && b && a != b; };
    std::unordered_map<std::string_view, const DataSet*> seconds;
    for (const DataSet& set : index_.data_sets()) {
      if (set.copy == 2 && whole(set)) {
        seconds.emplace(number(set), &set);
      }
    }
    for (const DataSet& first : index_.data_sets()) {
      if (first.copy != 1 || !whole(first)) {
        continue;
      }
      const Span& a = first.span;
      const std::span<const DataSet> peers = index_.starting_at(a.rbas.first);
      const auto peer = std::ranges::find_if(
          peers, [&](const DataSet& set) { return set.copy == 2 && whole(set); });
      const auto twin = seconds.find(number(first));
      const DataSet* second = peer != peers.end() ? &*peer
                              : twin != seconds.end() && twin->second->span.rbas.overlaps(a.rbas)
                                  ? twin->second
                                  : nullptr;
      if (second == nullptr) {
        continue;
      }
      const Span& b = second->span;
      if (a.rbas != b.rbas || differ(a.start_lrsn, b.start_lrsn) ||
          differ(a.end_lrsn, b.end_lrsn) || differ(a.start_time, b.start_time) ||
          differ(a.end_time, b.end_time)) {
        add({Kind::copies_differ,
             fmt::format("the entries of {} and {} differ in their {}", first.name(),
                         second->name(), a.rbas != b.rbas ? "RBAs" : "LRSNs or times"),
             0, first.name().text(), a.rbas});
      }
    }
  }

  void check_files(const Holdings& holdings) {
    for (const Rejected& rejected : holdings.rejected) {
      const DataSetName name = rejected.file->data_set();
      add({rejected.kind == Rejected::Kind::damaged    ? Kind::damaged
           : rejected.kind == Rejected::Kind::detached ? Kind::unlisted_data_set
                                                       : Kind::range_mismatch,
           fmt::format("{}: {}", rejected.file->path.string(), rejected.reason),
           index_.copy_of(name), rejected.file->name, rejected.rbas});
      if (const DataSet* set = index_.find(name)) {
        unusable_.insert(set);
        copies_at_hand_.insert(set->copy);
      }
      reported_.insert(rejected.file->name);
    }
    for (const Held& held : holdings.held) {
      const unsigned copy = index_.copy_of(held.file->data_set());
      spans_.push_back(&held.span);
      if (held.listed != nullptr && (held.listed_by_name() || copy == 0)) {
        at_hand_.insert(held.listed);
        copies_at_hand_.insert(held.listed->copy);
      }
      if (!held.listed_by_name() && reported_.insert(held.file->name).second) {
        add({Kind::unlisted_data_set,
             fmt::format("{} has no entry. It holds RBA {}{}", held.file->path.string(),
                         to_string(held.span.rbas),
                         held.listed != nullptr ? ", as " + held.listed->name().text() + " does"
                         : held.end_proved      ? ""
                                                : ", and nothing shows that this is all of it"),
             copy, held.file->name, held.span.rbas});
        if (held.end_proved && index_.surviving(held.span) == held.span.rbas) {
          addable_.push_back(held.span.rbas);
        }
      }
    }
    for (const Held& held : holdings.held) {
      const std::vector<Checkpoint>& queue = index_.bsds().checkpoints;
      const auto absent = std::ranges::find_if(queue, [&](const Checkpoint& checkpoint) {
        return refutes(*held.file, checkpoint) &&
               !index_.superseded().overlaps({checkpoint.begin, checkpoint.begin});
      });
      if (absent != queue.end()) {
        add({Kind::range_mismatch,
             fmt::format("{} has no checkpoint at RBA {}, where the queue has one",
                         held.file->path.string(), to_string(absent->begin)),
             0, held.file->name, held.span.rbas});
        std::erase(addable_, held.span.rbas);
      }
    }
    for (const Clash& clash : find_clashes(holdings, index_)) {
      const Range<Rba>& rbas = clash.second->span.rbas;
      add({clash.same_range ? Kind::copies_differ : Kind::broken_chain, clash.text, 0,
           clash.second->file->name, rbas});
      std::erase(addable_, rbas);
      if (!clash.same_range) {
        breaks_.push_back(rbas.first);
      }
    }
  }

  void check_catalog(const Listcat& listcat) {
    std::set<DataSetName> unlisted;
    for (const std::string& text : listcat.names()) {
      const DataSetName name = DataSetName::parse(text).value_or(DataSetName());
      if (const DataSet* set = index_.find(name)) {
        catalogued_copies_.insert(set->copy);
        newest_catalogued_ = std::max(newest_catalogued_, std::optional(set->span.rbas.first));
      } else if (const unsigned copy = name.is_archive() ? index_.copy_of(name) : 0; copy != 0) {
        catalogued_copies_.insert(copy);
        if (!reported_.contains(text)) {
          unlisted.insert(name);
        }
      }
    }
    for (const DataSetName& name : unlisted) {
      add({Kind::unlisted_data_set,
           fmt::format("{} is in the host's catalog and has no entry", name), index_.copy_of(name),
           name.text()});
    }
  }

  /// A LISTCAT that ran before an offload says nothing of that archive.
  [[nodiscard]] bool older_than_listcat(const DataSet& set) const {
    const std::optional<Time> made = set.entry->made;
    return set.span.rbas.first <= newest_catalogued_ ||
           (made && listcat_->time() > *made + std::chrono::minutes(1));
  }

  /// Returns whether the data set counts toward the recoverable log.
  bool check_entry(const DataSet& set) {
    const bool here = at_hand_.contains(&set);
    // A catalog says nothing of a data set that was never in it.
    const bool in_catalog = listcat_ != nullptr && set.entry->catalogued;
    const bool gone = in_catalog && listcat_->proves_gone(set.name()) && older_than_listcat(set);
    if (listcat_ != nullptr && listcat_->lists(set.name())) {
      return true;
    }
    const bool looked_here =
        holdings_ != nullptr && (copies_at_hand_.empty() || copies_at_hand_.contains(set.copy));
    const bool looked_there =
        in_catalog && (catalogued_copies_.empty() || catalogued_copies_.contains(set.copy) ||
                       listcat_->proves_gone(set.name()));
    const auto report = [&](std::string_view state) {
      add({Kind::missing_data_set, fmt::format("{} {}", set.name(), state), set.copy,
           set.name().text(), set.span.rbas});
    };
    if (gone && (here || unusable_.contains(&set))) {
      report("is gone from the host's catalog. Its file is here, so its entry stays");
    } else if (gone) {
      report("is gone from the host's catalog");
      result_.gone.insert(set.name());
    } else if (here || unusable_.contains(&set)) {
      return here;
    } else if (looked_here || looked_there) {
      report(looked_there ? "is not in the LISTCAT, which does not prove it gone"
                          : "is not among the files. It may still be on the host");
    } else {
      ++unchecked_.at(set.copy - 1);
      return holdings_ == nullptr;
    }
    return here;
  }

  void check_entries() {
    std::unordered_set<const DataSet*> counted;
    for (const DataSet& set : index_.data_sets()) {
      if (!set.active && index_.surviving(set.span) && check_entry(set)) {
        counted.insert(&set);
      }
    }
    for (const unsigned copy : kCopies) {
      std::vector<Range<Rba>> ranges;
      for (const Piece& piece : index_.pieces(copy)) {
        spans_.push_back(&piece.entry->span);
        if (counted.contains(index_.find(piece.entry->name))) {
          ranges.push_back(piece.rbas);
        }
      }
      result_.available.at(copy - 1) = RbaSet(std::move(ranges));
      if (const size_t count = unchecked_.at(copy - 1); count != 0) {
        result_.notes.push_back(fmt::format(
            "{} of the archives of copy {} went unchecked, since {}", count, copy,
            holdings_ != nullptr
                ? "no file of that copy is here. They are not counted as recoverable"
                : "nothing that was given could show them. They are counted as listed"));
      }
    }
  }

  void check_checkpoints() {
    std::vector<Range<Rba>> at_hand = addable_;
    const RbaSet log =
        archived_ + index_.in_active_logs() + index_.superseded() + RbaSet(std::move(at_hand));
    for (const Checkpoint& checkpoint : index_.bsds().checkpoints) {
      const Range<Rba> rbas{checkpoint.begin, std::max(checkpoint.begin, checkpoint.end)};
      if (!log.covers(rbas)) {
        add({Kind::checkpoint_outside_log,
             fmt::format("the checkpoint at RBA {} lies outside the listed log", to_string(rbas)),
             0, "", rbas});
      }
    }
  }

  [[nodiscard]] std::optional<Span> newest_stretch(const RbaSet& log) const {
    if (log.empty()) {
      return std::nullopt;
    }
    Span stretch{log.ranges().back()};
    for (const Rba point : breaks_) {
      stretch.rbas.first = stretch.rbas.contains(point) ? point : stretch.rbas.first;
    }
    for (const Span* span : spans_) {
      if (span->rbas.first == stretch.rbas.first && index_.surviving(*span)) {
        stretch.start_lrsn = span->start_lrsn ? span->start_lrsn : stretch.start_lrsn;
        stretch.start_time = stretch.start_time ? stretch.start_time : span->start_time;
      }
      if (span->rbas.last == stretch.rbas.last && index_.surviving(*span) == span->rbas) {
        stretch.end_lrsn = span->end_lrsn ? span->end_lrsn : stretch.end_lrsn;
        stretch.end_time = stretch.end_time ? stretch.end_time : span->end_time;
      }
    }
    return stretch;
  }

  const LogIndex& index_;
  const Holdings* holdings_;
  const Listcat* listcat_;
  RbaSet archived_;
  Reconciliation result_;
  std::unordered_set<const DataSet*> at_hand_;
  std::unordered_set<const DataSet*> unusable_;
  std::unordered_set<std::string> reported_;
  std::set<unsigned> copies_at_hand_;
  std::set<unsigned> catalogued_copies_;
  std::optional<Rba> newest_catalogued_;  ///< Its start.
  std::array<size_t, 2> unchecked_{};
  std::vector<Range<Rba>> addable_;
  std::vector<Rba> breaks_;
  std::vector<const Span*> spans_;
};

}  // namespace

std::string_view to_string(Finding::Kind kind) {
  constexpr std::array kNames{
      "gap",           "overlap", "missing_data_set", "unlisted_data_set",     "range_mismatch",
      "copies_differ", "damaged", "broken_chain",     "checkpoint_outside_log"};
  return kNames.at(static_cast<size_t>(kind));
}

Reconciliation reconcile(const LogIndex& index, const Holdings* holdings, const Listcat* listcat) {
  return Reconciler(index, holdings, listcat).run();
}

Finding stray_finding(const ArchiveFile& file) {
  const bool sound = file.problems.empty();
  return {
      sound ? Kind::unlisted_data_set : Kind::damaged,
      fmt::format("{}: {}", file.path.string(),
                  sound ? "it has no entry, and nothing ties it to this log" : file.problems[0]),
      0, file.name, file.rbas};
}

Deck repair_deck(const Reconciliation& result, const Holdings* holdings, Additions& additions,
                 std::optional<size_t> maxarch, Notes& notes) {
  std::set<Range<Rba>> doubted;
  for (const Finding& finding : result.findings) {
    const bool of_sound_file = finding.kind == Kind::range_mismatch && finding.copy == 0;
    if (finding.rbas && (of_sound_file || finding.kind == Kind::broken_chain ||
                         finding.kind == Kind::copies_differ)) {
      doubted.insert(*finding.rbas);
    }
  }
  for (const Held& held :
       holdings != nullptr ? std::span(holdings->held) : std::span<const Held>()) {
    try {
      if (held.end_proved && !doubted.contains(held.span.rbas)) {
        additions.add_if_missing(held);
      }
    } catch (const Error& error) {
      notes.push_back(fmt::format("left out of the deck: {}", error.what()));
    }
  }
  Deck deck;
  std::ranges::transform(result.gone, std::back_inserter(deck), delete_log);
  const Deck added = deck_of(additions.finish(maxarch, result.gone));
  deck.append_range(added);
  return deck;
}

}  // namespace arclog::bsds
