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

/// The logs as they are now.
struct Round {
  rows::StreamRequest
      request;  ///< Its range counts only in a cold start, and only where it begins.
  print::Clock& clock;
  /// Must keep the logs from that point on, under that name.
  std::function<void(const std::string& name, Lrsn from)> hold;
};

/// The one writer of a capture database. After an Error it must not be used again.
class Capture {
 public:
  /// If another has the database, that is Fault::conflict.
  Capture(Options options, FileSystem& files);

  [[nodiscard]] const State& state() const { return state_; }
  /// Goes on to the end of the logs, where `awaited` has nothing against it.
  void run(Round& round, Tally& tally);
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
