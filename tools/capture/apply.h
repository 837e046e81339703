#pragma once

#include "tools/capture/target.h"

namespace arclog::capture {

struct ApplyOptions {
  std::string consumer;
  recovery::SqlOptions names;
  bool creates = false;  ///< The target tables that are missing.
};

/// Moves changes to a target, in whole units. The consumer's progress is a row there, which each
/// transaction moves on, so no change is applied twice. After an Error it must not be used again.
class Apply {
 public:
  Apply(Store& store, Target& target, ApplyOptions options);

  /// The target holds what the source held at that point or, with none, at the end of what is
  /// captured.
  void refreshed(const std::optional<Seq>& point);
  /// Applies all that is captured, and returns the number of changes. A consumer that needs a full
  /// refresh is Fault::conflict.
  u64 run();

 private:
  class Tables;

  State read_state();
  std::string read_progress();
  void write_progress(const std::string& id, Seq seq);
  void publish(Seq seq);
  void require_history(const std::vector<Registration>& registered, Seq after) const;

  Store& store_;
  Target& target_;
  ApplyOptions options_;
  recovery::SqlWriter names_;
  std::string progress_table_;
  std::string progress_;  ///< As the target has it: the capture's id, a space and a Seq.
  size_t move_progress_ = 0;
  std::optional<Seq> published_;
  std::set<std::string> created_;
};

}  // namespace arclog::capture
