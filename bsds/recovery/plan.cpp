#include "bsds/recovery/plan.h"

#include <algorithm>

#include "bsds/recovery/member_plan.h"
#include "bsds/text.h"

namespace arclog::bsds {
namespace {

/// The LRSN before `lrsn`, at the width of a listing.
Lrsn before(Lrsn lrsn, unsigned digits) {
  return (digits == kNarrowDigits ? coarse(lrsn, Edge::start) : lrsn) - Lrsn{0, 1};
}

class Planner {
 public:
  Planner(const Inventory& inventory, std::span<const ArchiveFile> files,
          const RecoveryRequest& request)
      : request_(request),
        indexes_(inventory.begin(), inventory.end()),
        sorting_(sort_files(indexes_, files, request.console)) {
    for (size_t at = 0; at < indexes_.size(); ++at) {
      Candidate& member = members_.emplace_back(Candidate{
          indexes_[at], sorting_.maps[at],
          build_chain(indexes_[at], sorting_.maps[at], request.console, request.from_time)});
      member.why_quiet = why_quiet(member);
    }
  }

  RecoveryPlan plan(const Scanner& scan) {
    check_roll();
    check_strays();
    std::vector<Candidate> restarted;
    std::ranges::copy_if(members_, std::back_inserter(restarted),
                         [&](const Candidate& member) { return !leave_out(member); });
    members_ = std::move(restarted);
    if (members_.empty()) {
      object("no file is an archive of any member");
    }
    for (Candidate& member : members_) {
      check_chain(member);
    }
    for (const std::string& name : request_.quiesced) {
      if (!used_.contains(name)) {
        plan_.notes.push_back(fmt::format(
            "--quiesced {} names no data sharing member in the listings or the files", name));
      }
    }
    for (size_t at = 0; at < members_.size() && plan_.obstacles.empty(); ++at) {
      Candidate member = members_[at];
      std::optional<Lrsn> limit = limit_of(member);
      // A quiet member that wrote after the point has to be cut there like the others.
      if (!member.why_quiet.empty() && limit && member.end_lrsn() > *limit) {
        member.why_quiet.clear();
        member.chain.notes.emplace_back(
            "this member is quiet, but its log goes past the recovery point, so it gets a restart "
            "record too");
      }
      plan_.members.push_back(plan_member(member, member.why_quiet.empty() ? limit : std::nullopt,
                                          request_, scan, plan_.obstacles));
    }
    check_names();
    if (!plan_.obstacles.empty()) {
      plan_.members.clear();
    }
    return std::move(plan_);
  }

 private:
  void object(std::string text, Fault fault = Fault::absent) {
    plan_.obstacles.push_back({std::move(text), fault});
  }

  bool is_quiesced(std::string_view name, std::optional<u32> id) {
    return std::ranges::any_of(request_.quiesced, [&](const std::string& word) {
      return (word == name || (id && parse_number(word) == id)) && (used_.insert(word), true);
    });
  }

  std::string why_quiet(const Candidate& member) {
    const Bsds& bsds = member.bsds();
    const std::vector<Link>& links = member.chain.links;
    if (!bsds.sharing) {
      return "";
    }
    if (is_quiesced(bsds.member,
                    links.empty() ? bsds.member_id() : links.back().held->file->stream.member)) {
      return "--quiesced names it";
    }
    const auto newest = std::ranges::max_element(bsds.checkpoints, {}, &Checkpoint::begin);
    if (newest == bsds.checkpoints.end() || !newest->shutdown ||
        (!links.empty() && newest->end > links.back().rbas.last)) {
      return "";
    }
    // A start takes a checkpoint, so a later one shows that the member ran again.
    const bool ran_again = std::ranges::any_of(links, [&](const Link& link) {
      const std::vector<Rba>& checkpoints = link.held->file->checkpoints;
      return !checkpoints.empty() && checkpoints.back() > newest->end;
    });
    return ran_again ? "" : "its last checkpoint is a shutdown checkpoint";
  }

  /// A member that was stopped long ago has no archives at hand, and needs none.
  bool leave_out(const Candidate& member) {
    if (member.why_quiet.empty() || !member.holdings.held.empty() ||
        !member.holdings.rejected.empty()) {
      return false;
    }
    const Bsds& bsds = member.bsds();
    for (const DataSet& set : member.index.data_sets()) {
      if (set.closed && set.span.end_lrsn) {
        quiet_end_ = std::max(quiet_end_, {*set.span.end_lrsn, set.name().text()});
      }
    }
    plan_.notes.push_back(fmt::format("member {} is left out: it has no archive here, and {}",
                                      bsds.member, member.why_quiet));
    return true;
  }

  /// Every member that a listing names has a listing of its own, or is known to be quiet.
  void check_roll() {
    std::set<std::string> seen;
    for (const Candidate& member : members_) {
      seen.insert(member.bsds().member);
    }
    for (const Candidate& member : members_) {
      for (const Member& other : member.bsds().members) {
        if (!member.bsds().sharing || other.name.empty() || other.state == "DESTROYED" ||
            !seen.insert(other.name).second) {
          continue;
        }
        if (is_quiesced(other.name, other.id)) {
          quiet_ids_.insert(other.id);
          plan_.notes.push_back(
              fmt::format("member {} is left out, since --quiesced names it", other.name));
        } else {
          object(fmt::format(
              "member {0} is not accounted for. Give its listing with --bsds, or, only if it was "
              "stopped and its archives are not merely late, --quiesced {0}",
              other.name));
        }
      }
    }
  }

  /// Files that no listing claims may be of a member that was forgotten, or lie past a gap.
  void check_strays() {
    const bool sharing = std::ranges::any_of(
        members_, [](const Candidate& member) { return member.bsds().sharing; });
    std::set<u32> reported;
    for (const ArchiveFile* file : sorting_.strays) {
      const u32 id = file->stream.member.value_or(0);
      const std::string path = file->path.string();
      const bool quiet = quiet_ids_.contains(id) ||
                         std::ranges::any_of(split_at(file->name, '.'), [&](std::string_view part) {
                           return is_quiesced(part, id != 0 ? std::optional(id) : std::nullopt);
                         });
      const bool later = std::ranges::any_of(members_, [&](const Candidate& member) {
        return !member.chain.links.empty() && file->rbas && file->lrsns &&
               file->rbas->first > member.chain.links.back().rbas.last &&
               file->lrsns->first >= member.end_lrsn();
      });
      if (!quiet && sharing && id != 0) {
        if (reported.insert(id).second) {
          object(
              fmt::format("{0} is of member {1}, which no listing accounts for. Give its listing "
                          "with --bsds, or, "
                          "only if it was stopped, --quiesced {1}",
                          path, id));
        }
      } else if (!quiet && !request_.to_time && !file->problems.empty()) {
        object(fmt::format("{}: {}. It may be the newest archive", path, file->problems[0]),
               Fault::damaged);
      } else if (!quiet && !request_.to_time && later) {
        object(fmt::format(
            "{} is later than the log that is proved, with a gap between. If it is another "
            "subsystem's, move it away",
            path));
      } else if (!quiet) {
        plan_.notes.push_back(fmt::format("{} is not used: nothing ties it to a listing", path));
      } else if (file->lrsns) {
        quiet_end_ = std::max(quiet_end_, {file->lrsns->last, path});
      }
    }
  }

  static std::optional<Time> end_of(const Chain& chain, const Bsds& bsds) {
    return chain.links.empty() ? std::nullopt : bsds.end_of(chain.links.back().held->span);
  }

  void check_chain(Candidate& member) {
    const Bsds& bsds = member.bsds();
    Chain proved = member.chain;
    proved.stop_at_first_obstacle();
    const std::optional<Time> end = end_of(proved, bsds);
    if (end && request_.from_time > end && member.why_quiet.empty()) {
      object(fmt::format("{}: --from-time lies after its archives, which end at {}", bsds.label(),
                         to_string(*end)));
    }
    if (request_.to_time && end >= request_.to_time) {
      member.chain = std::move(proved);
      return;
    }
    for (const Obstacle& obstacle : member.chain.obstacles) {
      object(fmt::format("{}: {}", bsds.label(), obstacle.text), obstacle.fault);
    }
    if (!member.chain.obstacles.empty() && end) {
      plan_.notes.push_back(
          fmt::format("the log of {} is proved up to {}", bsds.label(), to_string(*end)));
    } else if (member.chain.obstacles.empty() && !end) {
      object(fmt::format("{}: its newest archive shows no LRSN, so the recovery point is not known",
                         bsds.label()));
    } else if (end && request_.to_time && member.why_quiet.empty()) {
      object(fmt::format("{}: its archives end at {}, before {}", bsds.label(), to_string(*end),
                         to_string(*request_.to_time)));
    }
  }

  /// The last LRSN that the restart keeps. Null stands for the end of the member's own archives.
  std::optional<Lrsn> limit_of(const Candidate& member) {
    const Bsds& bsds = member.bsds();
    if (!bsds.sharing) {
      return request_.to_time
                 ? std::optional(bsds.lrsn_at(std::chrono::floor<Tenths>(*request_.to_time)))
                 : std::nullopt;
    }
    std::optional<Lrsn> lowest;
    unsigned digits = kWideDigits;
    for (const Candidate& peer : members_) {
      if (!peer.bsds().sharing || peer.bsds().group != bsds.group) {
        continue;
      }
      digits = peer.bsds().digits == kNarrowDigits ? kNarrowDigits : digits;
      if (peer.bsds().clock_delta.value_or(Lrsn{}) != bsds.clock_delta.value_or(Lrsn{})) {
        object(fmt::format("{} and {} list different LRSN deltas, so they are not of one group",
                           bsds.label(), peer.bsds().label()));
      }
      if (peer.why_quiet.empty()) {
        lowest = std::min(lowest.value_or(peer.end_lrsn()), peer.end_lrsn());
      }
    }
    std::optional<Lrsn> limit = lowest ? std::optional(before(*lowest, digits)) : std::nullopt;
    if (request_.to_time) {
      const Lrsn wanted = bsds.lrsn_at(*request_.to_time);
      limit = std::min(limit.value_or(wanted), wanted);
      limit = digits == kNarrowDigits ? coarse(*limit, Edge::end) : *limit;
    }
    if (limit && quiet_end_.first > *limit) {
      object(
          fmt::format("{} goes past the recovery point, so its member was not quiet there and its "
                      "log has to be "
                      "cut too. Give its listing and its archives",
                      quiet_end_.second));
    }
    return limit;
  }

  /// A site file that gives all members the same names would have them overwrite each other.
  void check_names() const {
    std::set<DataSetName> seen;
    for (const MemberPlan& member :
         plan_.obstacles.empty() ? std::span(plan_.members) : std::span<const MemberPlan>()) {
      std::vector<DataSetName> names{member.source, member.target.bsds[0], member.target.bsds[1]};
      for (const std::vector<DataSetName>& logs : member.target.active_logs.names) {
        names.append_range(logs);
      }
      for (const DataSetName& name : names) {
        if (!seen.insert(name).second) {
          throw Error(Fault::usage,
                      fmt::format("{} would be used twice. Give each member its own names under "
                                  "[members.NAME] in the site file",
                                  name));
        }
      }
    }
  }

  const RecoveryRequest& request_;
  std::vector<LogIndex> indexes_;
  Sorting sorting_;
  std::vector<Candidate> members_;
  std::set<std::string> used_;  ///< The words of --quiesced that have named a member.
  std::set<u32> quiet_ids_;
  std::pair<Lrsn, std::string> quiet_end_;  ///< The latest log of a member that is left out.
  RecoveryPlan plan_;
};

}  // namespace

std::string restart_record(const MemberPlan& member) {
  if (!member.why_quiet.empty()) {
    return "";
  }
  const Parameter& end = member.deck.back().parameters.at(1);
  return fmt::format("{}={}", end.keyword, end.value.value_or(""));
}

RecoveryPlan plan_recovery(const Inventory& inventory, std::span<const ArchiveFile> files,
                           const RecoveryRequest& request, const Scanner& scan) {
  return Planner(inventory, files, request).plan(scan);
}

}  // namespace arclog::bsds
