#include "bsds/deck/editor.h"

#include <algorithm>
#include <list>
#include <unordered_map>

#include "bsds/deck/record_statements.h"
#include "bsds/log_index.h"
#include "bsds/text.h"

namespace arclog::bsds {
namespace {

constexpr size_t kDefaultMaxarch = 10000;
constexpr size_t kMostActives = 93;  // Recalled.

Span span_of(const Operands& in) {
  in.both_or_neither("STARTRBA", "ENDRBA");
  in.both_or_neither("STRTLRSN", "ENDLRSN");
  in.both_or_neither("STARTIME", "ENDTIME");
  const Span span{{in.rba("STARTRBA").value_or(Rba{}), in.rba("ENDRBA").value_or(Rba{})},
                  in.lrsn("STRTLRSN", Edge::start),
                  in.lrsn("ENDLRSN", Edge::end),
                  in.time("STARTIME"),
                  in.time("ENDTIME")};
  if (span == Span{} && !in.has("STARTRBA")) {
    return span;
  }
  in.need({"STARTRBA"});
  if (span.rbas.last <= span.rbas.first) {
    in.fail("ENDRBA must be above STARTRBA (DSNJ209I)");
  }
  if (span.rbas.first.low % kIntervalSize != 0 || (span.rbas.last + 1).low % kIntervalSize != 0) {
    in.fail("STARTRBA must end in 000 and ENDRBA in FFF (DSNJ438I)");
  }
  if (span.end_lrsn < span.start_lrsn || span.end_time < span.start_time) {
    in.fail("the end LRSN or time lies before the start");
  }
  return span;
}

/// The four lists of log entries, held so that a statement's cost does not grow with them.
class LogEditor {
 public:
  LogEditor(Bsds& bsds, size_t limit) : bsds_(bsds), limit_(limit) {
    for (const unsigned copy : kCopies) {
      for (const bool active : {true, false}) {
        List& list = list_of(copy, active);
        for (LogEntry& entry : active ? bsds.log(copy).actives : bsds.log(copy).archives) {
          insert({copy, active, list.end()}, std::move(entry));
        }
      }
    }
  }

  void add(const Operands& in) {
    in.allow({"DSNAME=", "COPY1", "COPY2", "COPY1VOL=", "COPY2VOL=", "STARTRBA=", "ENDRBA=",
              "UNIT=", "CATALOG=", "STRTLRSN=", "ENDLRSN=", "STARTIME=", "ENDTIME=", "PASSWORD="});
    const std::string_view kind = in.one_of({"COPY1", "COPY2", "COPY1VOL", "COPY2VOL"}, true);
    Place place{kind.contains('1') ? 1U : 2U, !kind.ends_with("VOL")};
    List& list = list_of(place.copy, place.active);
    LogEntry entry{.name = in.name(), .span = span_of(in)};
    place.entry = list.end();
    if (place.active) {
      in.exclude(kind, {"UNIT", "CATALOG"});
      entry.status = entry.span.empty() ? "NEW, REUSABLE" : "REUSABLE";
      if (list.size() == kMostActives) {
        in.warn("a copy is recalled to hold no more than 93 active logs");
      }
    } else {
      in.need({"STARTRBA", "UNIT"});
      entry.volume = in.text(kind, is_volume, "a volume has up to 6 letters and digits");
      entry.unit = in.text("UNIT", is_unit, "a unit has up to 8 letters and digits");
      entry.catalogued = in.yes("CATALOG", false);
      if (bsds_.sharing && !entry.span.start_lrsn) {
        in.warn("in a data sharing group, an archive needs STRTLRSN and ENDLRSN");
      }
      // The new entry goes by its RBA, searched from the newest since a restart can reuse RBAs.
      while (place.entry != list.begin() &&
             std::prev(place.entry)->span.rbas.first > entry.span.rbas.first) {
        --place.entry;
      }
    }
    for (const Place& other : places_[entry.name.text()]) {
      if (place.active || other.active || other.copy != place.copy ||
          other.entry->volume == entry.volume) {
        in.fail(fmt::format("{} is in the BSDS already. DELETE it first", entry.name),
                Fault::conflict);
      }
    }
    insert(place, std::move(entry));
    if (!place.active && list.size() > limit_) {
      in.warn(fmt::format("copy {} is at its MAXARCH of {}, so the list wraps and loses {}",
                          place.copy, limit_, list.front().name));
      erase(list.front().name.text(),
            [&](const Place& old) { return &*old.entry == &list.front(); });
    }
  }

  void remove(const Operands& in) {
    in.allow({"DSNAME=", "COPY1VOL=", "COPY2VOL=", "CCSIDS"});
    if (in.has("CCSIDS")) {
      in.exclude("CCSIDS", {"DSNAME", "COPY1VOL", "COPY2VOL"});
      bsds_.ccsids.clear();
      return;
    }
    const DataSetName name = in.name();
    const std::string_view kind = in.one_of({"COPY1VOL", "COPY2VOL"}, false);
    const std::string volume = in.text(kind);
    const size_t count = erase(name.text(), [&](const Place& place) {
      return kind.empty() ||
             (place.entry->volume == volume && (place.copy == 1) == kind.contains('1'));
    });
    if (count == 0) {
      in.fail(fmt::format("{} is not in the BSDS{}{}", name,
                          kind.empty() ? "" : " in that copy on volume ", volume),
              Fault::absent);
    }
  }

  void finish() {
    for (const unsigned copy : kCopies) {
      for (const bool active : {true, false}) {
        List& list = list_of(copy, active);
        (active ? bsds_.log(copy).actives : bsds_.log(copy).archives)
            .assign(std::move_iterator(list.begin()), std::move_iterator(list.end()));
      }
    }
  }

 private:
  using List = std::list<LogEntry>;
  struct Place {
    unsigned copy;
    bool active;
    List::iterator entry{};
  };

  List& list_of(unsigned copy, bool active) { return lists_.at(2 * (copy - 1) + (active ? 0 : 1)); }

  /// Before `place`.
  void insert(Place place, LogEntry entry) {
    place.entry = list_of(place.copy, place.active).insert(place.entry, std::move(entry));
    places_[place.entry->name.text()].push_back(place);
  }

  size_t erase(const std::string& name, auto chosen) {
    std::vector<Place>& places = places_[name];
    const auto gone = std::partition(places.begin(), places.end(), std::not_fn(chosen));
    const auto count = static_cast<size_t>(places.end() - gone);
    std::for_each(gone, places.end(), [&](const Place& place) {
      list_of(place.copy, place.active).erase(place.entry);
    });
    places.erase(gone, places.end());
    return count;
  }

  Bsds& bsds_;
  size_t limit_;
  std::array<List, 4> lists_;
  std::unordered_map<std::string, std::vector<Place>> places_;
};

/// Looks at the deck as a whole, since a DELETE that a later NEWLOG makes good is usual.
void warn_of_losses(const Bsds& old_bsds, const Bsds& new_bsds, Notes& notes) {
  const LogIndex before(old_bsds);
  const LogIndex after(new_bsds);
  const RbaSet archived = after.archived(1) + after.archived(2);
  for (const unsigned copy : kCopies) {
    const RbaSet& kept = after.archived(copy);
    const RbaSet opened = after.gaps(kept) - before.gaps(before.archived(copy));
    for (const Range<Rba>& gap : opened.ranges()) {
      notes.push_back(fmt::format(
          "this opens a gap in copy {} at RBA {}, which {}", copy, to_string(gap),
          archived.covers(gap) ? "only the other copy then covers" : "no archive then covers"));
    }
    const RbaSet lost = before.archived(copy) - kept - opened - after.superseded();
    if (!lost.empty() &&
        (kept.empty() || lost.ranges().back().first > kept.ranges().front().first)) {
      notes.push_back(fmt::format(
          "this takes the newest archived log out of copy {}, and leaves a gap at RBA {}", copy,
          to_string(lost.ranges().back())));
    }
    const RbaSet doubled = after.overlaps(copy) - before.overlaps(copy);
    for (const Range<Rba>& overlap : doubled.ranges()) {
      notes.push_back(
          fmt::format("this makes entries of copy {} overlap at RBA {}", copy, to_string(overlap)));
    }
  }
  const bool truncates = std::ranges::any_of(new_bsds.restarts, &Restart::active);
  const RbaSet unarchived = before.in_active_logs() - after.in_active_logs() - archived;
  for (const Range<Rba>& range : unarchived.ranges()) {
    if (range.first <= new_bsds.highest_written &&
        (!truncates || archived.empty() || range.first <= archived.ranges().back().last)) {
      notes.push_back(fmt::format(
          "this deletes the active log with RBA {}, which no archive holds, and so leaves a gap",
          to_string(range)));
    }
  }
}

}  // namespace

size_t archive_limit(const Bsds& bsds, std::optional<size_t> stated) {
  const size_t listed = std::max(bsds.log(1).archives.size(), bsds.log(2).archives.size());
  return stated.value_or(std::max(listed, kDefaultMaxarch));
}

Bsds apply_deck(const Bsds& bsds, const Deck& deck, std::optional<size_t> maxarch, Notes& notes) {
  Bsds result = bsds;
  LogEditor logs(result, archive_limit(bsds, maxarch));
  for (const Statement& statement : deck) {
    const Operands in(statement, result, notes);
    if (statement.operation == "NEWLOG") {
      logs.add(in);
    } else if (statement.operation == "DELETE") {
      logs.remove(in);
    } else {
      run_record_statement(statement.operation, in, result);
    }
  }
  logs.finish();
  warn_of_losses(bsds, result, notes);
  if (result.restarts != bsds.restarts) {
    check_restart(result, notes);
  }
  return result;
}

}  // namespace arclog::bsds
