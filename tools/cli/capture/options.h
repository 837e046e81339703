#pragma once

#include <thread>

#include "tools/cli/command.h"

// What the capture commands share.
namespace arclog::cli {

inline constexpr Option kDb{"db", 0, "FILE", "the capture database, a SQLite file"};
inline constexpr Option kFollow{"follow", 0, "", "keep running, and go on as more arrives"};
inline constexpr Option kSleep{"sleep-interval", 0, "SECONDS",
                               "with --follow, look so often (default 1)"};

/// Seconds, which may have a fraction.
std::chrono::milliseconds interval(const Arguments& arguments, const Option& option,
                                   double otherwise);

/// Runs `round` once or, with --follow, until it throws.
void in_rounds(const Arguments& arguments, const auto& round) {
  const auto pause = std::max(interval(arguments, kSleep, 1), std::chrono::milliseconds(10));
  for (round(); arguments.has(kFollow); round()) {
    std::this_thread::sleep_for(pause);
  }
}

}  // namespace arclog::cli
