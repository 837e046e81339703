#include "bsds/recovery/member_plan.h"

#include <algorithm>

#include "bsds/additions.h"
#include "bsds/deck/editor.h"

namespace arclog::bsds {
namespace {

class MemberPlanner {
 public:
  MemberPlanner(const Candidate& member, std::optional<Lrsn> limit, const RecoveryRequest& request,
                std::vector<Obstacle>& obstacles)
      : member_(member),
        bsds_(member.bsds()),
        links_(member.chain.links),
        limit_(limit),
        request_(request),
        site_(request.site.of(bsds_)),
        obstacles_(obstacles),
        plan_{.listed = &bsds_,
              .why_quiet = member.why_quiet,
              .log_end = links_.back().rbas.last,
              .notes = member.chain.notes} {}

  MemberPlan plan(const Scanner& scan) {
    const auto reaches = [&](const Link& link) {
      return limit_ && link.held->span.end_lrsn >= limit_ && link.rbas == link.held->span.rbas;
    };
    const auto last = std::find_if(links_.begin(), links_.end() - 1, reaches);
    const Cut cut = find_cut({links_.begin(), last + 1}, limit_, member_.index, scan);
    plan_.point = bsds_.time_of(limit_.value_or(member_.end_lrsn()));
    plan_.units = cut.units;
    if (cut.end <= links_.front().rbas.first) {
      object(fmt::format("the recovery point, {}, lies before the first archive at hand, {}",
                         to_string(plan_.point), links_.front().held->file->name));
    } else if (choose_checkpoint(cut.end)) {
      write_deck();
      check_result(last->rbas.last);
      choose_source();
    }
    if (bsds_.from_inventory) {
      plan_.notes.push_back(fmt::format(
          "this starts from an inventory, and {} must list the same logs. If the inventory was "
          "edited, run the decks of those edits before this deck: put them first in step CHANGE",
          plan_.source));
    }
    return std::move(plan_);
  }

 private:
  void object(const std::string& text) {
    obstacles_.push_back({fmt::format("{}: {}", bsds_.label(), text)});
  }

  bool choose_checkpoint(Rba end) {
    std::vector<Checkpoint> usable;
    std::ranges::copy_if(bsds_.checkpoints, std::back_inserter(usable),
                         [&](const Checkpoint& checkpoint) {
                           return checkpoint.completed() && checkpoint.end < end &&
                                  (!limit_ || !bsds_.sharing || checkpoint.lrsn <= limit_);
                         });
    std::ranges::sort(usable, std::greater(), &Checkpoint::begin);
    if (usable.empty()) {
      object(fmt::format(
          "the BSDS's queue has no completed checkpoint before the restart point, RBA {}. "
          "Choose a later point, or use the BSDS copy of an archive nearer to this one",
          to_string(end)));
      return false;
    }
    plan_.checkpoint = usable[0];
    const auto other = std::ranges::find_if(links_, [&](const Link& link) {
      return link.rbas.contains(usable[0].begin) && refutes(*link.held->file, usable[0]);
    });
    if (other != links_.end()) {
      object(fmt::format(
          "the restart needs the queue's checkpoint at RBA {}, but {} has none there. The "
          "listing and that file are of different logs",
          to_string(usable[0].begin), other->held->file->path.string()));
    }
    return other == links_.end();
  }

  void write_deck() {
    Placement placement = request_.placement;
    placement.fill_from(site_.archives);
    Additions additions(member_.index, placement, request_.console, plan_.notes);
    // The files in the chain go first, so that a spare copy under an odd name does not displace
    // one.
    for (const Link& link : links_) {
      additions.add_if_missing(*link.held);
    }
    for (const Held& held : member_.holdings.held) {
      if (held.span.rbas.last <= plan_.log_end &&
          held.span.rbas.first >= links_.front().rbas.first) {
        additions.add_if_missing(held);
      }
    }
    Deck& deck = plan_.deck = deck_of(additions.finish(request_.site.maxarch));
    plan_.target = choose_target(bsds_, site_, plan_.notes);
    if (plan_.target.active_logs.names[0].empty()) {
      throw Error(Fault::usage,
                  fmt::format("{} lists no active logs. Name them in a site file", bsds_.label()));
    }
    for (const LogCopy& copy : bsds_.copies) {
      std::ranges::transform(copy.actives, std::back_inserter(deck), delete_log, &LogEntry::name);
    }
    for (const unsigned copy : kCopies) {
      for (const DataSetName& name : plan_.target.active_logs.names.at(copy - 1)) {
        deck.push_back(
            Statement{"NEWLOG"}.with("DSNAME", name.text()).with(fmt::format("COPY{}", copy)));
      }
    }
    if (plan_.why_quiet.empty()) {
      Statement& restart = deck.emplace_back(Statement{"CRESTART"}).with("CREATE");
      if (!limit_) {
        restart.with("ENDRBA", format_rba(plan_.log_end + 1, bsds_.digits));
      } else if (bsds_.sharing) {
        restart.with("ENDLRSN", format_lrsn(*limit_, bsds_.digits));
      } else {
        restart.with("ENDTIME", format_deck_time(plan_.point));
      }
      restart.with("FORWARD", "YES").with("BACKOUT", "YES");
    } else if (std::ranges::any_of(bsds_.restarts, &Restart::active)) {
      deck.push_back(Statement{"CRESTART"}.with("CANCEL"));
    }
    // The deck is read back from its text, as the host will read it.
    plan_.result = apply_deck(bsds_, read_deck(bsds::write_deck(deck), plan_.notes),
                              request_.site.maxarch, plan_.notes);
  }

  [[nodiscard]] std::string volumes_of(const DataSet& set) const {
    std::string volumes;
    for (const LogEntry& entry :
         set.volumes == 1 ? std::span(set.entry, 1) : plan_.result.log(set.copy).archives) {
      volumes += entry.name == set.name() ? (volumes.empty() ? "" : " ") + entry.volume : "";
    }
    return volumes;
  }

  /// The new BSDS must list all the log that the restart reads, up to `last`.
  void check_result(Rba last) {
    const LogIndex index(plan_.result);
    const RbaSet log = index.archived(1) + index.archived(2);
    const Rba first =
        std::min(plan_.checkpoint.begin, plan_.units.empty() ? last : plan_.units[0].urid);
    if (!log.covers({first, last})) {
      object(
          fmt::format("the restart reads the log from RBA {}, where {} begins, and the BSDS would "
                      "not list all of that",
                      to_string(first),
                      first == plan_.checkpoint.begin ? "its checkpoint" : "a unit in flight"));
    } else if (first < links_.front().rbas.first) {
      plan_.notes.push_back(
          fmt::format("the restart reads the log from RBA {}, before the first file at hand. Those "
                      "archives must be on the host",
                      to_string(first)));
    }
    if (plan_.why_quiet.empty() && bsds_.highest_written > plan_.log_end && !request_.to_time) {
      plan_.notes.push_back(fmt::format(
          "the listing shows log written up to RBA {}, past the archives. Its commits are lost, "
          "unless a later archive or the active logs turn up",
          to_string(bsds_.highest_written)));
    }
    if (!plan_.why_quiet.empty() &&
        (!plan_.units.empty() || bsds_.highest_written > plan_.log_end)) {
      plan_.notes.emplace_back(
          "this member counts as quiet, yet its archives end with units in flight or below the "
          "highest RBA written. Make sure that no later archive exists");
    }
    for (const Link& link : links_) {
      const DataSet* set = index.find(link.held->file->data_set());
      for (const DataSet& other : index.starting_at(link.rbas.first)) {
        set = set == nullptr && !other.active && other.span.rbas == link.held->span.rbas ? &other
                                                                                         : set;
      }
      if (set != nullptr) {
        plan_.uploads.push_back({link.held->file, set->entry, set->copy, volumes_of(*set),
                                 link.rbas.overlaps({first, last})});
      }
    }
  }

  /// The copy that the listing describes travels with the first archive after those that it lists.
  void choose_source() {
    const RbaSet archived = member_.index.archived(1) + member_.index.archived(2);
    const auto travelling = std::ranges::find_if(links_, [&](const Link& link) {
      return archived.empty() ? !member_.index.starting_at(link.rbas.first).empty() &&
                                    link.rbas.first > bsds_.highest_offloaded
                              : link.rbas.first > archived.ranges().back().last;
    });
    const DataSetName name =
        (travelling != links_.end() ? *travelling : links_.back()).held->file->data_set();
    if (!site_.bsds_source.empty()) {
      plan_.source = site_.bsds_source;
    } else if (bsds_.name.numbered('B') || bsds_.name.numbered('C')) {
      plan_.source = bsds_.name;
    } else if (name.is_archive() && (travelling != links_.end() || archived.empty())) {
      plan_.source = name.sibling('B');
    } else {
      plan_.source = name.is_archive()
                         ? name.sibling('C')
                         : DataSetName::of(fmt::format("{:.35}.BSDSCOPY", bsds_.label()));
      plan_.notes.push_back(fmt::format(
          "the job restores {}, which is a guess. It must be a copy that lists the same logs "
          "as the listing. Set bsds.source in the site file to name another",
          plan_.source));
    }
  }

  const Candidate& member_;
  const Bsds& bsds_;
  const std::vector<Link>& links_;
  std::optional<Lrsn> limit_;
  const RecoveryRequest& request_;
  const MemberSite& site_;
  std::vector<Obstacle>& obstacles_;
  MemberPlan plan_;
};

}  // namespace

Lrsn Candidate::end_lrsn() const { return chain.links.back().held->span.end_lrsn.value_or(Lrsn{}); }

MemberPlan plan_member(const Candidate& member, std::optional<Lrsn> limit,
                       const RecoveryRequest& request, const Scanner& scan,
                       std::vector<Obstacle>& obstacles) {
  return MemberPlanner(member, limit, request, obstacles).plan(scan);
}

}  // namespace arclog::bsds
