#pragma once

#include "codec/base/file_lock.h"
#include "tools/capture/places.h"
#include "tools/capture/unit_writer.h"

namespace arclog::capture {

enum class Start : u8 { warmsi, warmns, cold };

struct Options {
  Path database;
  Start start = Start::warmsi;
  std::optional<EventOptions> events;  ///< In place of the CD tables.
  Membership members;
  bool accepts_loss = false;
  std::chrono::milliseconds commit_interval{};
  std::chrono::milliseconds prune_interval{};
  std::chrono::minutes retention_limit{};
  std::function<void(const std::string&)> note;
};

/// Must keep the logs from that point on, under that name.
using Holder = std::function<void(const std::string& name, Lrsn from)>;

/// The logs as they are now.
struct Round {
  rows::StreamRequest request;
  print::Clock& clock;
  std::optional<std::variant<Rba, Lrsn>> after;  ///< For a cold start.
  Holder hold;
};

/// The one writer of a capture database. After an Error it must not run again.
class Capture {
 public:
  /// If another has the database, that is Fault::conflict.
  Capture(Options options, FileSystem& files);

  [[nodiscard]] const State& state() const { return state_; }
  /// Goes on to the end of the logs, where `awaited` has nothing against it.
  void run(Round& round, Tally& tally);
  /// Records why it cannot run, and before its first start holds all of the logs.
  void wait(const std::string& reason, const Holder& hold);
  /// After an Error: takes back what was not committed, and records the message.
  void record_failure(const std::string& message);
  /// For when there is nothing to run.
  void prune_if_due();

 private:
  class Run;

  Options options_;
  FileSystem& files_;
  std::unique_ptr<FileLock> lock_;
  Store store_;
  State state_;
  bool is_cold_ = false;
  std::chrono::steady_clock::time_point next_prune_;
};

}  // namespace arclog::capture
