#pragma once

#include <map>
#include <set>

#include "codec/container/summary.h"
#include "codec/framing/framing.h"

namespace arclog::container {

/// Joins the surveys of an input's blocks, in order, into its summary.
///
/// The first block that is a log decides which log the file is. A later block whose positions do
/// not go on from there, such as the old contents of a reused file, adds nothing to ranges or
/// counts.
class SummaryBuilder {
 public:
  /// `framing` and `survey` are null for a block that is no log.
  void add(Bytes block, size_t frame_size, const Framing* framing, const Survey* survey);
  Summary finish(std::string name, const Digest& digest);

 private:
  bool belongs(const Survey& survey, u64 offset);
  [[nodiscard]] bool is_older_segment(const Survey* survey, u64 offset) const;
  BlockLog add_log(const Framing& framing, const Survey& survey, u64 offset, size_t size);
  void add_sequence(const Survey& survey, const Sequence& own);
  void add_tally(const Tally& tally);
  void add_unit(const UnitSighting& unit, u64 offset);
  void add_flaw(Range<u64> flaw);
  /// Whether a list of `size` entries may grow. If not, the summary says so.
  bool has_room(size_t size, Incomplete list);

  Summary summary_;
  std::optional<Range<u64>> covered_;
  std::optional<u64> stop_;
  std::map<std::pair<u64, u32>, Tally> tallies_;
  std::set<u64> named_;
  std::map<u64, EdgeUnit> units_;
  std::vector<Range<u64>> flaws_;  ///< Of the present block.
};

}  // namespace arclog::container
