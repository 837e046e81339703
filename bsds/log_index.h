#pragma once

#include <set>
#include <span>
#include <unordered_map>

#include "bsds/inventory.h"
#include "codec/base/rba_set.h"

namespace arclog::bsds {

/// A listed log data set that holds log, with its volumes joined.
struct DataSet {
  const LogEntry* entry = nullptr;  ///< Of its first volume.
  unsigned copy = 1;
  bool active = false;
  /// Whether its end is final. That of the current active log is only its capacity.
  bool closed = true;
  size_t volumes = 1;
  Span span;

  [[nodiscard]] const DataSetName& name() const { return entry->name; }
};

/// One entry's part in the log.
struct Piece {
  const LogEntry* entry = nullptr;
  Range<Rba> rbas;  ///< Without what a conditional restart has discarded.
};

/// The log that a BSDS describes, with its conditional restarts taken into account. The BSDS must
/// outlive it and stay unchanged.
class LogIndex {
 public:
  explicit LogIndex(const Bsds& bsds);
  LogIndex(const LogIndex&) = delete;
  LogIndex(LogIndex&&) = default;
  LogIndex& operator=(const LogIndex&) = delete;
  ~LogIndex() = default;

  [[nodiscard]] const Bsds& bsds() const { return bsds_; }
  /// By their start RBAs.
  [[nodiscard]] const std::vector<DataSet>& data_sets() const { return sets_; }
  [[nodiscard]] const std::vector<const DataSet*>& actives() const { return actives_; }
  [[nodiscard]] std::span<const DataSet> starting_at(Rba start) const;
  [[nodiscard]] std::vector<const DataSet*> ending_at(Rba end) const;
  /// The archive of that name, or null.
  [[nodiscard]] const DataSet* find(const DataSetName& name) const;
  /// The copy whose archives have this name's prefix, or 0.
  [[nodiscard]] unsigned copy_of(const DataSetName& name) const;

  /// The archive entries that are part of the log, by RBA.
  [[nodiscard]] const std::vector<Piece>& pieces(unsigned copy) const {
    return pieces_.at(copy - 1);
  }
  [[nodiscard]] const RbaSet& archived(unsigned copy) const { return archived_.at(copy - 1); }
  [[nodiscard]] const RbaSet& in_active_logs() const { return active_; }
  /// What two entries of one copy both claim.
  [[nodiscard]] RbaSet overlaps(unsigned copy) const;
  /// The gaps in `log`, but for those that cold starts have left.
  [[nodiscard]] RbaSet gaps(const RbaSet& log) const { return log.gaps() - skipped_; }
  /// The RBAs that cold starts have passed over.
  [[nodiscard]] const RbaSet& skipped() const { return skipped_; }
  /// The RBAs of the archived log that restarts have discarded. Later log may use them again.
  [[nodiscard]] const RbaSet& superseded() const { return superseded_; }

  /// The part of a stretch of log that no later restart has discarded.
  [[nodiscard]] std::optional<Range<Rba>> surviving(const Span& span) const;
  /// Whether the log began anew here, so that no record spans this point.
  [[nodiscard]] bool restarted_at(Rba position) const;

 private:
  /// Where the log went on after a conditional restart.
  struct Fork {
    Rba at;
    const DataSet* successor;
  };

  void add_data_sets(unsigned copy);
  void add_fork(const Restart& restart);
  void add_pieces(unsigned copy, std::vector<Range<Rba>>& superseded);

  const Bsds& bsds_;
  std::vector<DataSet> sets_;
  std::vector<const DataSet*> by_end_;
  std::vector<const DataSet*> actives_;
  std::unordered_map<std::string_view, const DataSet*> by_name_;
  std::array<std::set<std::string_view>, 2> prefixes_;
  std::vector<Fork> forks_;
  std::array<std::vector<Piece>, 2> pieces_;
  std::array<RbaSet, 2> archived_;
  RbaSet active_;
  RbaSet skipped_;
  RbaSet superseded_;
};

}  // namespace arclog::bsds
