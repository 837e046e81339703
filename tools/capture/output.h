#pragma once

#include "codec/rows/change.h"
#include "tools/capture/store.h"
#include "tools/print/clock.h"

namespace arclog::capture {

/// A committed unit, as it is being written.
struct Unit {
  const rows::Commit* commit = nullptr;
  Seq seq;
  u64 changes = 0;  ///< Those before the current one.
};

/// Where captured changes go.
class Output : public Interface {
 public:
  virtual void change(const Unit& unit, Seq intent, const rows::Change& change) = 0;
  /// Takes back what it has of the latest unit.
  virtual void abandon(const Unit& unit) = 0;
  /// The history of a table, or of all, is whole only from after this point.
  virtual void break_history(Seq /*seq*/, const rows::Table* /*table*/) {}
  /// Before the database's transaction is committed.
  virtual void flush(State& state, bool is_last) = 0;
};

/// As a TIMESTAMP, in the clock's zone.
std::string timestamp(print::Clock& clock, Time time);

/// CD tables and IBMSNAP_UOW. `registered` is what `register_tables` returned.
std::unique_ptr<Output> to_tables(Store& store, const rows::Catalog& catalog,
                                  std::vector<Registration> registered, print::Clock& clock);

struct EventOptions {
  Path file;  ///< Empty for `stream`.
  int stream = 0;
  bool replace = false;  ///< A file that is not the one that the state describes.
  std::string name;      ///< The prefix of topics.
};

/// Debezium-style JSON lines. What a file has after the state's last commit is removed first.
std::unique_ptr<Output> to_events(const EventOptions& options, const State& state,
                                  print::Clock& clock, FileSystem& files);

}  // namespace arclog::capture
