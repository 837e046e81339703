#pragma once

#include <optional>
#include <string>

#include "codec/rows/bookmark.h"

namespace arclog::capture {

/// An IBMSNAP_COMMITSEQ or IBMSNAP_INTENTSEQ.
struct Seq {
  static constexpr u64 kLastStep = 0xFFFF'FFFF'FFFF;

  static Seq of(Lrsn lrsn) { return {{lrsn.high, lrsn.low}}; }
  [[nodiscard]] Seq next() const { return {point, step + 1}; }
  friend auto operator<=>(const Seq&, const Seq&) = default;

  Rba point;     ///< A position, or in a group a commit's LRSN.
  u64 step = 0;  ///< It orders those whose points do not.
};

/// 32 hexadecimal digits, as SQL's hex() gives the stored value.
std::string to_string(const Seq& seq);
std::optional<Seq> parse_seq(std::string_view text);
using arclog::to_string;

/// What a warm start needs. It is committed together with the changes. A point of 0 is none.
struct State {
  struct Member {
    Rba done;       ///< The last record that was read. No commit up to it is written again.
    u64 print = 0;  ///< Of that record, to know the log again.
    Rba next;       ///< Where the next archive starts, if no record reaches into it.
  };
  /// Of Debezium events.
  struct File {
    std::string path;
    u64 size = 0;
    u64 print = 0;      ///< Of its last bytes.
    bool open = false;  ///< Events after `size` may have been written.
  };

  std::string id;    ///< Each cold start makes a new one.
  std::string hold;  ///< Its name, which outlives a cold start.
  std::string format;
  int family = 0;
  bool had_all_tables = true;
  bool is_group = false;
  Seq first;     ///< The history begins after it. 0 until the first start.
  Seq all_from;  ///< From here on, each member's log was at hand.

  Seq last;
  Seq synchpoint;  ///< All up to it is captured, so no later commit may be given less.
  Lrsn reached;
  std::map<u32, Member> members;
  u64 generation = 0;  ///< The number of `restart` among the bookmarks.
  rows::Bookmark restart;
  u16 receiver_number = 0;  ///< Of the journal receiver that `restart` is in.
  std::string receiver;
  File file;
  std::string stopped;  ///< Why the last run could not go on.
};

std::string to_text(const State& state);
/// What is no such text is Fault::damaged.
State parse_state(std::string_view text);

}  // namespace arclog::capture
