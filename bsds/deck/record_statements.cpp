#include "bsds/deck/record_statements.h"

#include <arpa/inet.h>

#include <algorithm>

#include "bsds/log_index.h"
#include "bsds/text.h"

namespace arclog::bsds {
namespace {

constexpr std::string_view kNameRule =
    "it has up to 8 letters, digits, @, # or $, and starts with no digit";
constexpr Range<u32> kMemberIds{1, 32};
constexpr Range<u32> kPorts{0, 65534};

void conditional_restart(const Operands& in, Bsds& bsds) {
  const Keywords details{"STARTRBA", "ENDRBA",  "ENDLRSN", "ENDTIME",  "SYSPITR",
                         "SYSPITRT", "FORWARD", "BACKOUT", "CHKPTRBA", "CSRONLY"};
  in.allow({"CREATE", "CANCEL", "STARTRBA=", "ENDRBA=", "ENDLRSN=", "ENDTIME=", "SYSPITR=",
            "SYSPITRT=", "FORWARD=", "BACKOUT=", "CHKPTRBA=", "CSRONLY"});
  const bool creates = in.one_of({"CREATE", "CANCEL"}, true) == "CREATE";
  in.exclude("CANCEL", details);
  in.exclude("CSRONLY", {"FORWARD", "BACKOUT"});
  const std::string_view end =
      in.one_of({"ENDRBA", "ENDLRSN", "ENDTIME", "SYSPITR", "SYSPITRT"}, false);
  Restart restart{.id = 1,
                  .active = true,
                  .use_count = 0,
                  .forward = in.yes("FORWARD", !in.has("CSRONLY")),
                  .backout = in.yes("BACKOUT", !in.has("CSRONLY")),
                  .start_rba = in.rba("STARTRBA"),
                  .end_rba = in.rba("ENDRBA"),
                  .checkpoint_rba = in.rba("CHKPTRBA"),
                  .end_lrsn = in.lrsn("ENDLRSN", Edge::end),
                  .end_time = in.time("ENDTIME")};
  if (end == "SYSPITR") {
    const auto is_point = [](std::string_view text) { return parse_rba(text).has_value(); };
    restart.syspitr = in.text(end, is_point, "a log point has up to 20 hexadecimal digits");
  } else if (end == "SYSPITRT" && (in.text(end).contains("FFFFFFFFFFFFFF") || in.time(end))) {
    restart.syspitrt = in.text(end);
  }
  if (restart.end_rba && restart.end_rba->low % kIntervalSize != 0) {
    in.fail("ENDRBA is the next RBA to be written, so it must end in 000");
  }
  if (restart.end_rba &&
      (restart.start_rba > restart.end_rba || restart.checkpoint_rba > restart.end_rba)) {
    in.fail("STARTRBA and CHKPTRBA cannot be above ENDRBA");
  }
  if (restart.cold()) {
    restart.forward = restart.backout = false;
    in.warn(
        "equal STARTRBA and ENDRBA make a cold start, which neither redoes nor backs out any work");
  }
  if (restart.end_lrsn && !bsds.sharing) {
    in.warn("ENDLRSN is meant for data sharing, which this BSDS does not use");
  }
  bool found = false;
  for (Restart& earlier : bsds.restarts) {
    restart.id = std::max(restart.id, earlier.id + 1);
    if (std::exchange(earlier.active, false)) {
      found = true;
      earlier.use_count = earlier.use_count.value_or(0);
    }
  }
  if (found == creates) {
    in.warn(found ? "this replaces the active restart record" : "no restart record is active");
  }
  if (creates) {
    bsds.restarts.insert(bsds.restarts.begin(), std::move(restart));
  }
}

void checkpoint(const Operands& in, Bsds& bsds) {
  in.allow({"STARTRBA=", "ENDRBA=", "ENDLRSN=", "TIME=", "CANCEL"});
  in.need({"STARTRBA"});
  in.exclude("CANCEL", {"ENDRBA", "ENDLRSN", "TIME"});
  const Rba begin = in.rba("STARTRBA").value_or(Rba{});
  const size_t removed = std::erase_if(
      bsds.checkpoints, [&](const Checkpoint& known) { return known.begin == begin; });
  if (in.has("CANCEL")) {
    if (removed == 0) {
      in.fail("no checkpoint in the queue begins at this STARTRBA", Fault::absent);
    }
    return;
  }
  in.need({"ENDRBA", "TIME"});
  const Checkpoint added{
      begin, in.rba("ENDRBA").value_or(Rba{}), in.lrsn("ENDLRSN", Edge::start),
      std::chrono::floor<std::chrono::seconds>(in.time("TIME").value_or(Time{}))};
  if (added.end <= added.begin) {
    in.fail("ENDRBA must be above STARTRBA (DSNJ209I)");
  }
  if (constexpr size_t kMostCheckpoints = 10'000; bsds.checkpoints.size() >= kMostCheckpoints) {
    in.fail("the queue would pass the limit of 10,000 checkpoints", Fault::usage);
  }
  const auto older = [&](const Checkpoint& known) { return known.begin < begin; };
  bsds.checkpoints.insert(std::ranges::find_if(bsds.checkpoints, older), added);
}

void highest_rba(const Operands& in, Bsds& bsds) {
  in.allow({"STARTRBA=", "OFFLRBA=", "TIME="});
  in.both_or_neither("STARTRBA", "TIME");
  if (const std::optional<Rba> written = in.rba("STARTRBA")) {
    bsds.highest_written = *written;
    bsds.highest_written_time = in.time("TIME");
  } else {
    in.need({"OFFLRBA"});
  }
  bsds.highest_offloaded = in.rba("OFFLRBA").value_or(bsds.highest_offloaded);
  if (in.has("OFFLRBA") && (bsds.highest_offloaded + 1).low % kIntervalSize != 0) {
    in.warn("an archive ends in FFF, and this OFFLRBA does not");
  }
}

void new_catalog(const Operands& in, Bsds& bsds) {
  in.allow({"VSAMCAT="});
  in.need({"VSAMCAT"});
  bsds.catalog = in.text("VSAMCAT", is_qualifier, kNameRule);
}

bool is_location(std::string_view text) {
  return !text.empty() && text.size() <= 16 && !is_digit(text[0]) &&
         std::ranges::all_of(text, [](char c) {
           return is_letter(c) || is_digit(c) || std::string_view("_@#$").contains(c);
         });
}

bool is_alias(std::string_view text) {
  const Words parts = split_at(text, ':');
  return parts.size() <= 3 && is_location(parts[0]) &&
         std::all_of(parts.begin() + 1, parts.end(), [](std::string_view port) {
           return port.empty() || kPorts.contains(parse_number(port).value_or(~0U));
         });
}

bool is_alias_list(std::string_view text) {
  return std::ranges::all_of(split_at(text, ','), is_alias);
}

template <int Family>
bool is_address(std::string_view text) {
  in6_addr address{};
  return inet_pton(Family, std::string(text).c_str(), &address) == 1;
}

bool is_port(std::string_view text) { return kPorts.contains(parse_number(text).value_or(~0U)); }
bool is_hidden(std::string_view text) { return text == kHiddenPassword; }

void distributed_data(const Operands& in, Bsds& bsds) {
  struct Setting {
    std::string_view keyword;
    std::string_view remover;
    std::string_view listed_as;
    bool (*valid)(std::string_view);
    std::string_view rule;
  };
  constexpr std::string_view kPortRule = "a port is a number up to 65534";
  const std::initializer_list<Setting> settings{
      {"LOCATION", "", "LOCATION", is_location, "it has up to 16 letters, digits and underscores"},
      {"LUNAME", "NOLUNAME", "LUNAME", is_qualifier, kNameRule},
      {"GENERIC", "NGENERIC", "GENERICLU", is_qualifier, kNameRule},
      {"IPNAME", "NOIPNAME", "IPNAME", is_qualifier, kNameRule},
      {"PASSWORD", "NOPASSWD", "PASSWORD", is_hidden, ""},
      {"PORT", "", "PORT", is_port, kPortRule},
      {"RESPORT", "", "RPORT", is_port, kPortRule},
      {"SECPORT", "", "SPORT", is_port, kPortRule},
      {"ALIAS", "NOALIAS", "ALIAS", is_alias_list, "an alias is name[:port[:secure port]]"},
      {"IPV4", "NOIPV4", "IPV4", is_address<AF_INET>, "it is an IPv4 address"},
      {"GRPIPV4", "NGRPIPV4", "GRPIPV4", is_address<AF_INET>, "it is an IPv4 address"},
      {"IPV6", "NOIPV6", "IPV6", is_address<AF_INET6>, "it is an IPv6 address"},
      {"GRPIPV6", "NGRPIPV6", "GRPIPV6", is_address<AF_INET6>, "it is an IPv6 address"}};
  in.allow({"LOCATION=", "LUNAME=",  "GENERIC=", "IPNAME=",  "PASSWORD=", "PORT=",
            "RESPORT=",  "SECPORT=", "ALIAS=",   "IPV4=",    "GRPIPV4=",  "IPV6=",
            "GRPIPV6=",  "NOLUNAME", "NGENERIC", "NOIPNAME", "NOPASSWD",  "NOALIAS",
            "NOIPV4",    "NGRPIPV4", "NOIPV6",   "NGRPIPV6"});
  bool changed = false;
  for (const Setting& setting : settings) {
    in.exclude(setting.keyword, {setting.remover});
    const std::string value = in.text(setting.keyword, setting.valid, setting.rule);
    if (in.has(setting.remover) || parse_number(value) == 0U) {
      bsds.ddf.erase(std::string(setting.listed_as));
    } else if (!value.empty()) {
      bsds.ddf[std::string(setting.listed_as)] = value;
    }
    changed = changed || in.has(setting.keyword) || in.has(setting.remover);
  }
  if (!changed) {
    in.fail("it needs at least one parameter");
  }
}

void data_sharing(const Operands& in, Bsds& bsds) {
  in.allow({"ENABLE", "DISABLE"});
  bsds.sharing = in.one_of({"ENABLE", "DISABLE"}, true) == "ENABLE";
}

void group(const Operands& in, Bsds& bsds) {
  in.allow({"GROUPNAM=", "GROUPMEM=", "MEMBERID="});
  in.need({"GROUPNAM", "GROUPMEM"});
  auto own = std::ranges::find(bsds.members, bsds.member, &Member::name);
  if (own == bsds.members.end()) {
    own = bsds.members.insert(bsds.members.begin(), Member{});
  }
  own->group = bsds.group = in.text("GROUPNAM", is_qualifier, kNameRule);
  own->name = bsds.member = in.text("GROUPMEM", is_qualifier, kNameRule);
  own->id = in.number("MEMBERID", kMemberIds).value_or(own->id);
}

Member& other_member(const Operands& in, Bsds& bsds) {
  in.need({"MEMBERID"});
  const auto found =
      std::ranges::find(bsds.members, in.number("MEMBERID", kMemberIds), &Member::id);
  if (found == bsds.members.end()) {
    in.fail("the BSDS has no member record with this MEMBERID", Fault::absent);
  }
  return *found;
}

void delete_member(const Operands& in, Bsds& bsds) {
  in.allow({"DEACTIV", "DESTROY", "MEMBERID="});
  const bool destroys = in.one_of({"DEACTIV", "DESTROY"}, true) == "DESTROY";
  Member& member = other_member(in, bsds);
  if (destroys && member.state != "DEACTIVATED") {
    in.warn("it is recalled that a member must be deactivated before it is destroyed");
  }
  member.state = destroys ? "DESTROYED" : "DEACTIVATED";
}

void restore_member(const Operands& in, Bsds& bsds) {
  in.allow({"MEMBERID="});
  Member& member = other_member(in, bsds);
  if (member.state != "DEACTIVATED") {
    in.warn("it is recalled that only a deactivated member can be restored");
  }
  member.state.clear();
}

}  // namespace

void run_record_statement(std::string_view operation, const Operands& in, Bsds& bsds) {
  using Run = void (*)(const Operands&, Bsds&);
  for (const auto& [name, run] :
       std::initializer_list<std::pair<std::string_view, Run>>{{"CRESTART", conditional_restart},
                                                               {"CHECKPT", checkpoint},
                                                               {"HIGHRBA", highest_rba},
                                                               {"NEWCAT", new_catalog},
                                                               {"DDF", distributed_data},
                                                               {"DATASHR", data_sharing},
                                                               {"GROUP", group},
                                                               {"DELMBR", delete_member},
                                                               {"RSTMBR", restore_member}}) {
    if (name == operation) {
      run(in, bsds);
      return;
    }
  }
  in.fail("DSNJU003 has no such statement. A comment starts with * in column 1");
}

void check_restart(const Bsds& bsds, Notes& notes) {
  const auto restart = std::ranges::find(bsds.restarts, true, &Restart::active);
  if (restart == bsds.restarts.end() || restart->cold()) {
    return;
  }
  const std::optional<Rba> end_rba = restart->end_rba;
  const std::optional<Lrsn> end_lrsn = restart->end_lrsn;
  const std::optional<Time> end_time = restart->end_time;
  if (std::ranges::none_of(bsds.checkpoints, [&](const Checkpoint& known) {
        return known.completed() && (!end_rba || known.end < *end_rba) &&
               (!end_lrsn || known.lrsn <= end_lrsn) && (!end_time || known.time <= end_time) &&
               known.begin >= restart->start_rba &&
               restart->checkpoint_rba.value_or(known.begin) == known.begin;
      })) {
    notes.emplace_back(
        "CRESTART: the queue has no completed checkpoint in the restart's range, and Db2 needs "
        "one");
  }
  const LogIndex index(bsds);
  const RbaSet log = index.archived(1) + index.archived(2) + index.in_active_logs();
  if (end_rba && !log.covers({*end_rba - 1, *end_rba - 1})) {
    notes.emplace_back("CRESTART: no listed log reaches ENDRBA");
  }
  if (end_lrsn && std::ranges::none_of(index.data_sets(), [&](const DataSet& set) {
        return set.span.end_lrsn >= end_lrsn || (set.active && !set.closed);
      })) {
    notes.emplace_back(
        "CRESTART: no listed log reaches ENDLRSN, so the start would fail with DSNJ098E");
  }
}

}  // namespace arclog::bsds
