#pragma once

#include <array>
#include <map>
#include <vector>

#include "bsds/names.h"
#include "bsds/values.h"

// What a DSNJU004 listing shows of a bootstrap data set. That is not all of it, so no BSDS can be
// rebuilt from this.
namespace arclog::bsds {

/// Stands for a password that is set. The password itself is never kept.
inline constexpr std::string_view kHiddenPassword = "(HIDDEN)";
inline constexpr std::array<unsigned, 2> kCopies{1, 2};

/// A stretch of log, with the clock at its ends as far as that is known.
struct Span {
  Range<Rba> rbas;
  std::optional<Lrsn> start_lrsn;
  std::optional<Lrsn> end_lrsn;
  std::optional<Time> start_time;
  std::optional<Time> end_time;

  /// As in an active log that was never used.
  [[nodiscard]] bool empty() const { return rbas.last == Rba{}; }
  /// Takes the end of `next`.
  void extend(const Span& next);
  friend bool operator==(const Span&, const Span&) = default;
};

/// An active log, or one volume of an archive log.
struct LogEntry {
  DataSetName name;
  Span span;
  std::optional<Time> made;  ///< When the entry was, by the host's local clock.
  std::string status;        ///< Of an active log, as listed.
  std::string volume;        ///< This and the rest are for archives.
  std::string unit;
  bool catalogued = false;
  friend bool operator==(const LogEntry&, const LogEntry&) = default;
};

struct LogCopy {
  std::vector<LogEntry> actives;
  std::vector<LogEntry> archives;  ///< The oldest first.
  friend bool operator==(const LogCopy&, const LogCopy&) = default;
};

struct Checkpoint {
  Rba begin;
  Rba end;
  std::optional<Lrsn> lrsn;  ///< Of its end.
  std::optional<Time> time;
  bool shutdown = false;

  [[nodiscard]] bool completed() const { return end >= begin && end != Rba{}; }
  friend bool operator==(const Checkpoint&, const Checkpoint&) = default;
};

/// A conditional restart control record.
struct Restart {
  u32 id = 0;
  bool active = false;  ///< It governs the next start.
  std::optional<u32> use_count;
  bool forward = true;
  bool backout = true;
  std::optional<Rba> start_rba;
  std::optional<Rba> end_rba;  ///< The next RBA to be written.
  std::optional<Rba> checkpoint_rba;
  std::optional<Lrsn> end_lrsn;
  std::optional<Time> end_time;
  std::optional<std::string> syspitr;   ///< As written: an RBA, or with data sharing an LRSN.
  std::optional<std::string> syspitrt;  ///< As written.
  std::vector<std::string> other;

  [[nodiscard]] bool cold() const { return start_rba && start_rba == end_rba; }
  [[nodiscard]] bool cancelled() const { return !active && use_count == 0U; }
  friend bool operator==(const Restart&, const Restart&) = default;
};

struct Member {
  std::string name;
  u32 id = 0;
  std::string group;
  DataSetName bsds1;
  DataSetName bsds2;
  std::string state;  ///< Empty, DEACTIVATED or DESTROYED.
  std::vector<std::string> other;
  friend bool operator==(const Member&, const Member&) = default;
};

using Settings = std::map<std::string, std::string, std::less<>>;

/// Each `other` holds the lines that arclog keeps without understanding them.
struct Bsds {
  std::string member;  ///< Empty without data sharing.
  std::string group;
  DataSetName name;
  unsigned copy = 1;  ///< Which of the two BSDSs was listed.
  bool sharing = false;
  unsigned digits = kWideDigits;  ///< Of a listed RBA.
  std::string catalog;
  Rba highest_written;
  std::optional<Time> highest_written_time;
  Rba highest_offloaded;
  std::optional<Lrsn> clock_delta;  ///< What the group adds to the store clock to make an LRSN.
  std::vector<std::string> header;  ///< Its other lines, such as the timestamps.
  std::vector<Member> members;
  std::array<LogCopy, 2> copies;
  std::vector<Checkpoint> checkpoints;  ///< The newest first.
  std::vector<Restart> restarts;
  Settings ddf;
  Settings ccsids;
  std::vector<std::string> other;

  bool from_inventory = false;  ///< It was read from one, so it may have been edited. Not saved.

  [[nodiscard]] LogCopy& log(unsigned number) { return copies.at(number - 1); }
  [[nodiscard]] const LogCopy& log(unsigned number) const { return copies.at(number - 1); }
  /// The member's name, or else the BSDS's without its last qualifier.
  [[nodiscard]] std::string label() const;
  /// The id that this member's log records carry, if the member records give it.
  [[nodiscard]] std::optional<u32> member_id() const;
  [[nodiscard]] Time time_of(Lrsn lrsn) const {
    return (lrsn - clock_delta.value_or(Lrsn{})).time();
  }
  [[nodiscard]] Lrsn lrsn_at(Time time) const {
    return Lrsn::at(time) + clock_delta.value_or(Lrsn{});
  }
  /// From the LRSN if there is one, since that is finer.
  [[nodiscard]] std::optional<Time> start_of(const Span& span) const;
  /// The latest moment that the listed end can stand for.
  [[nodiscard]] std::optional<Time> end_of(const Span& span) const;

  friend bool operator==(const Bsds&, const Bsds&) = default;
};

/// One BSDS, or one for each member of a group. Their labels differ.
using Inventory = std::vector<Bsds>;

/// Adds `bsds` unless it is there already. Another map with its label is Fault::conflict.
void add_map(Inventory& inventory, Bsds bsds);
/// The map with this label, or the only one if `label` is empty. Otherwise Fault::usage.
Bsds& choose_map(Inventory& inventory, std::string_view label);

}  // namespace arclog::bsds
