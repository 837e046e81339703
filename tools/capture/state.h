#pragma once

#include <string>

#include "codec/rows/bookmark.h"

namespace arclog::capture {

/// An IBMSNAP_COMMITSEQ or IBMSNAP_INTENTSEQ: a position, or in a group a commit's LRSN. It is
/// raised where that would not exceed the one before.
using Seq = Rba;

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
    u64 print = 0;  ///< Of its last bytes.
  };

  std::string id;    ///< Each cold start makes a new one.
  std::string hold;  ///< Its name, which outlives a cold start.
  std::string format;
  int family = 0;
  bool had_all_tables = true;
  Rba from;  ///< Commits before these are not wanted.
  Lrsn from_clock;

  Seq last;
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
