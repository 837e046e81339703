#pragma once

#include <variant>

#include "codec/reader/reader.h"
#include "tools/capture/state.h"

// Where capture stands in each member's log.
namespace arclog::capture {

struct Membership {
  std::set<u32> expected;
  std::set<u32> inactive;  ///< They write no more log, so nothing waits for them.
};

/// Why nothing can be captured until more log arrives. Empty if it can.
std::string awaited(const reader::Logs& logs, const State& state, const Membership& members);

/// The lowest end LRSN of the active members, if there are several logs.
std::optional<Lrsn> horizon_of(const reader::Logs& logs, const Membership& members);

/// Sets where the history of a cold start begins: after that point, or with the logs.
void begin_history(const reader::Logs& logs, const std::optional<std::variant<Rba, Lrsn>>& after,
                   State& state);

/// Whether only commits from before the history can be missing there.
bool precedes_history(const reader::Logs& logs, const reader::Problem& problem, const State& state);

/// Proves that these are the logs that the state is of, and gives a new member its place.
void find_places(const reader::Logs& logs, State& state);

/// Of the record that starts there, or 0.
u64 print_at(const reader::Log& log, Rba position);

/// From which on a restart needs the logs. 0 for all of them.
Lrsn needed_from(const reader::Logs& logs, const State& state, const Membership& members);

}  // namespace arclog::capture
