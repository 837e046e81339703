#pragma once

#include "tools/capture/output.h"
#include "tools/recovery/selection.h"

namespace arclog::capture {

/// Capture cannot go on, and all units before this point are whole.
class Stop : public Error {
  using Error::Error;
};

/// What a run wrote, and what it could not.
struct Tally {
  u64 units = 0;
  u64 changes = 0;
  recovery::Cases cut;
  Seq whole_from;  ///< If not 0, changes before it were not in the log that was read.
  recovery::Cases lost;
};

/// Numbers the units that are not yet captured, and writes each whole or not at all.
class UnitWriter final : public rows::ChangeSink {
 public:
  UnitWriter(State& state, Output& output, bool accepts_loss, Tally& tally)
      : state_(state),
        output_(output),
        accepts_loss_(accepts_loss),
        tally_(tally),
        reached_(state.reached) {}

 private:
  bool begin(const rows::Commit& commit) override;
  void change(const rows::Commit& commit, const rows::Change& change) override;
  void hazard(const rows::Commit& commit, const rows::Hazard& hazard) override;
  void undecodable(const rows::Commit& commit, const rows::Table* table, Rba position,
                   const std::string& cause) override;
  /// Throws Stop unless that is accepted.
  void lose(const rows::Table* table, Fault fault, const std::string& what);

  State& state_;
  Output& output_;
  bool accepts_loss_;
  Tally& tally_;
  Lrsn reached_;  ///< By earlier runs.
  Unit unit_;
  Seq before_unit_;
  Seq intent_;
};

}  // namespace arclog::capture
