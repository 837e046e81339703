#include "bsds/proofs.h"

#include <algorithm>

namespace arclog::bsds {
namespace {

/// Compares clocks no more finely than both sides give them.
class Clocks {
 public:
  Clocks(const ArchiveFile& file, const Bsds& bsds)
      : coarse_(bsds.digits == kNarrowDigits || file.stream.format == LogFormat::db2z_basic) {}

  /// Of a stated edge against the content's. What cannot be compared is equal.
  [[nodiscard]] std::strong_ordering compare(const Span& stated, const Span& content,
                                             Edge edge) const {
    const bool start = edge == Edge::start;
    const std::optional<Lrsn> a = start ? stated.start_lrsn : stated.end_lrsn;
    const std::optional<Lrsn> b = start ? content.start_lrsn : content.end_lrsn;
    if (a && b) {
      return coarse_ || *a == coarse(*a, edge) ? coarse(*a, edge) <=> coarse(*b, edge) : *a <=> *b;
    }
    const std::optional<Time> listed = start ? stated.start_time : stated.end_time;
    const std::optional<Time> found = start ? content.start_time : content.end_time;
    // A basic-format LRSN is up to 16 microseconds early, which can change its tenth of a second.
    if (!listed || !found ||
        (*listed <= *found + std::chrono::microseconds(16) && *found < *listed + Tenths(1))) {
      return std::strong_ordering::equal;
    }
    return listed <=> found;
  }

 private:
  bool coarse_;
};

std::string clock_text(const Span& span, Edge edge, bool as_lrsn) {
  const std::optional<Lrsn> lrsn = edge == Edge::start ? span.start_lrsn : span.end_lrsn;
  const std::optional<Time> time = edge == Edge::start ? span.start_time : span.end_time;
  return as_lrsn && lrsn ? fmt::format("LRSN {}", to_string(*lrsn))
                         : to_string(time.value_or(Time{}));
}

std::string edge_disagreement(const Span& stated, const ArchiveFile& file, const LogIndex& index,
                              Edge edge) {
  const Span content = file.span(index.bsds());
  const std::strong_ordering order = Clocks(file, index.bsds()).compare(stated, content, edge);
  if (order == std::strong_ordering::equal) {
    return "";
  }
  if (edge == Edge::start && order == std::strong_ordering::less) {
    // IBM documents that a data set may be listed as starting where the one before it ends.
    const std::vector<const DataSet*> earlier = index.ending_at(stated.rbas.first - 1);
    if (earlier.empty() ? Clocks(file, index.bsds()).compare(stated, content, Edge::end) ==
                                  std::strong_ordering::equal &&
                              index.bsds().end_of(stated)
                        : std::ranges::any_of(earlier, [&](const DataSet* set) {
                            return stated.start_lrsn ? set->span.end_lrsn == stated.start_lrsn
                                                     : set->span.end_time == stated.start_time;
                          })) {
      return "";
    }
  }
  const bool as_lrsn = stated.start_lrsn.has_value();
  return fmt::format("its records {} at {}, not at {}", edge == Edge::start ? "start" : "end",
                     clock_text(content, edge, as_lrsn), clock_text(stated, edge, as_lrsn));
}

std::string wrong_member(const ArchiveFile& file, const Bsds& bsds) {
  const std::optional<u32> own = bsds.member_id();
  const u32 found = file.stream.member.value_or(0);
  return bsds.sharing && own && found != 0 && found != *own
             ? fmt::format("its records are of member {}, and {} is member {}", found, bsds.label(),
                           *own)
             : "";
}

std::string against_active_log(const DataSet& active, const ArchiveFile& file,
                               const LogIndex& index) {
  const Range<Rba> rbas = file.rbas.value_or(Range<Rba>{});
  const Range<Rba>& listed = active.span.rbas;
  if (index.surviving(active.span) != listed || index.surviving(file.span(index.bsds())) != rbas) {
    return "";
  }
  if (active.closed && listed.first <= rbas.last && rbas.last < listed.last) {
    return fmt::format(
        "it ends at RBA {}, but its active log {} ends at {}, so the transfer was cut. "
        "Send it again",
        to_string(rbas.last), active.name(), to_string(listed.last));
  }
  std::string problem =
      rbas.first == listed.first ? edge_disagreement(active.span, file, index, Edge::start) : "";
  if (problem.empty() && rbas.last == listed.last && active.closed) {
    problem = edge_disagreement(active.span, file, index, Edge::end);
  }
  if (problem.empty() && rbas.first == listed.first && rbas.last > listed.last) {
    problem =
        fmt::format("it ends at RBA {}, not at {}", to_string(rbas.last), to_string(listed.last));
  }
  return problem.empty()
             ? ""
             : fmt::format("it is not the log of active log {}: {}", active.name(), problem);
}

}  // namespace

bool has_clock(const Span& span) { return span.start_lrsn || span.start_time; }

std::string disagreement(const Span& stated, const ArchiveFile& file, const LogIndex& index) {
  if (file.rbas != stated.rbas) {
    return fmt::format("it holds RBA {}, not {}", to_string(file.rbas.value_or(Range<Rba>{})),
                       to_string(stated.rbas));
  }
  std::string problem = wrong_member(file, index.bsds());
  for (const Edge edge : {Edge::end, Edge::start}) {
    problem = problem.empty() ? edge_disagreement(stated, file, index, edge) : problem;
  }
  return problem;
}

std::string contradiction(const ArchiveFile& file, const LogIndex& index, const Console& console) {
  if (const auto offload = console.offloads.find(file.data_set());
      offload != console.offloads.end()) {
    if (const std::string problem = disagreement(offload->second.span(), file, index);
        !problem.empty()) {
      return "it does not match its DSNJ003I: " + problem;
    }
  }
  for (const DataSet* active : index.actives()) {
    if (std::string problem = against_active_log(*active, file, index); !problem.empty()) {
      return problem;
    }
  }
  const Span span = file.span(index.bsds());
  for (const DataSet& set : index.starting_at(span.rbas.first)) {
    if (const std::string problem = disagreement(set.span, file, index);
        !set.active && !problem.empty() && index.surviving(set.span) == set.span.rbas &&
        index.surviving(span) == span.rbas) {
      return fmt::format("it is not the log of {}: {}", set.name(), problem);
    }
  }
  const std::string problem = wrong_member(file, index.bsds());
  return problem.empty() ? out_of_order(span, index) : problem;
}

std::string out_of_order(const Span& span, const LogIndex& index) {
  const Bsds& bsds = index.bsds();
  const std::optional<Time> start = bsds.start_of(span);
  const std::optional<Time> end = span.end_time ? span.end_time : bsds.end_of(span);
  if (!start || !end || index.surviving(span) != span.rbas) {
    return "";
  }
  constexpr std::chrono::microseconds kCoarsest(16);
  for (const unsigned copy : kCopies) {
    const std::vector<Piece>& pieces = index.pieces(copy);
    const auto next = std::ranges::upper_bound(pieces, span.rbas.last, {},
                                               [](const Piece& piece) { return piece.rbas.first; });
    const auto previous =
        std::find_if(std::reverse_iterator(next), pieces.rend(),
                     [&](const Piece& piece) { return piece.rbas.last < span.rbas.first; });
    if (previous != pieces.rend() && previous->rbas == previous->entry->span.rbas) {
      const Span& listed = previous->entry->span;
      const std::optional<Time> ended = listed.end_lrsn ? bsds.end_of(listed) : listed.end_time;
      if (ended > *start + (span.start_lrsn ? kCoarsest : Time::duration(Tenths(1)))) {
        return fmt::format("it starts at {}, before the end of {}, which has lower RBAs",
                           to_string(*start), previous->entry->name);
      }
    }
    if (const std::optional<Time> began =
            next != pieces.end() ? bsds.start_of(next->entry->span) : std::nullopt;
        began && *began + Tenths(1) < *end) {
      return fmt::format("it ends at {}, after the start of {}, which has higher RBAs",
                         to_string(*end), next->entry->name);
    }
  }
  return "";
}

bool refutes(const ArchiveFile& file, const Checkpoint& checkpoint) {
  return file.rbas && file.rbas->contains(checkpoint.begin) && file.lists_whole &&
         !std::ranges::binary_search(file.checkpoints, checkpoint.begin);
}

std::string broken_seam(const ArchiveFile& previous, const ArchiveFile& next) {
  const u32 before = previous.stream.member.value_or(0);
  const u32 now = next.stream.member.value_or(0);
  if (before != 0 && now != 0 && before != now) {
    return fmt::format("its records are of member {}, not {}", now, before);
  }
  if (previous.lrsns && next.lrsns && coarse(next.lrsns->first, Edge::end) < previous.lrsns->last) {
    return "its first LRSN is below the last one before it";
  }
  const u32 missing = previous.seams.missing.value_or(0);
  // A smaller archive has too few spanned records to prove how its segments are marked.
  constexpr u64 kTelling = 24 * kIntervalSize;
  if (previous.lrsns && std::min(previous.size, next.size) >= kTelling &&
      (previous.seams.missing.has_value() != (next.seams.leading != 0) ||
       (missing != 0 && next.lrsns && missing != next.seams.leading))) {
    return "it does not start with the rest of the record that spans the two";
  }
  const Range<Rba> earlier = previous.rbas.value_or(Range<Rba>{});
  for (const container::EdgeUnit& unit : next.units) {
    const Rba begin{earlier.last.high, unit.id};
    const auto known =
        std::ranges::lower_bound(previous.units, unit.id, {}, &container::EdgeUnit::id);
    const bool seen = known != previous.units.end() && known->id == unit.id;
    if (!unit.begins && previous.lists_whole && next.lists_whole && !seen &&
        earlier.contains(begin)) {
      return fmt::format("it goes on with unit {}, which is not open before it", to_string(begin));
    }
  }
  return "";
}

}  // namespace arclog::bsds
