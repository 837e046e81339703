#include "tools/capture/unit_writer.h"

#include <fmt/format.h>

namespace arclog::capture {

bool UnitWriter::begin(const rows::Commit& commit) {
  const auto member = state_.members.find(commit.member);
  const Seq own = state_.is_group ? Seq::of(commit.lrsn) : Seq{commit.position};
  if ((member != state_.members.end() && commit.position <= member->second.done) ||
      own <= state_.first) {
    return false;
  }
  before_unit_ = state_.last;
  state_.last = std::max(own, std::max(state_.last, state_.synchpoint).next());
  unit_ = {&commit, state_.last};
  intent_ = {};
  if (commit.cut) {
    tally_.cut.add([&] { return to_string(commit.unit); });
    output_.break_history(unit_.seq, nullptr);
    tally_.whole_from = unit_.seq;
  } else if (commit.member != 0 && commit.lrsn < reached_) {
    lose(nullptr, Fault::conflict,
         fmt::format(
             "member {} committed at LRSN {}, and later commits were captured without its log",
             commit.member, to_string(commit.lrsn)));
  }
  return !commit.cut;
}

void UnitWriter::change(const rows::Commit& commit, const rows::Change& change) {
  if (change.partial) {
    return undecodable(commit, change.table, change.position,
                       "only the changed bytes are logged, and the log has no earlier image of the "
                       "row. The table needs DATA CAPTURE CHANGES");
  }
  for (size_t at = 0; change.after != nullptr && at < change.table->columns.size(); ++at) {
    if (change.after->state(at) == rows::Row::State::unreadable) [[unlikely]] {
      return undecodable(
          commit, change.table, change.position,
          "the value of " + change.table->columns[at].name + " cannot be read from the log");
    }
  }
  intent_ = std::max(Seq{change.position}, intent_.next());
  output_.change(unit_, intent_, change);
  tally_.units += unit_.changes++ == 0 ? 1U : 0U;
  ++tally_.changes;
}

void UnitWriter::hazard(const rows::Commit& commit, const rows::Hazard& hazard) {
  if (hazard.is_unread_log && Seq::of(hazard.unread_at) <= state_.all_from) {
    if (state_.first < state_.all_from) {
      output_.break_history(state_.all_from, nullptr);
      tally_.whole_from = std::max(tally_.whole_from, state_.all_from);
    }
    return;
  }
  lose(hazard.table, Fault::absent,
       (hazard.is_unread_log ? "a member's log is missing: "
                             : "rows may have changed without being logged: ") +
           recovery::describe(commit, hazard));
}

void UnitWriter::undecodable(const rows::Commit& commit, const rows::Table* table, Rba position,
                             const std::string& cause) {
  lose(table, Fault::damaged,
       fmt::format("cannot capture the change to {}: {}",
                   recovery::describe(commit, table, position), cause));
}

void UnitWriter::lose(const rows::Table* table, Fault fault, const std::string& what) {
  if (accepts_loss_) {
    tally_.lost.add([&] { return what; });
    return output_.break_history(unit_.seq, table);
  }
  output_.abandon(unit_);
  state_.last = before_unit_;
  tally_.units -= unit_.changes != 0 ? 1U : 0U;
  tally_.changes -= unit_.changes;
  throw Stop(fault, what +
                        ". If that cannot be mended, --accept-loss goes on, and each consumer "
                        "then needs a full refresh");
}

}  // namespace arclog::capture
