#pragma once

#include "bsds/open_logs.h"
#include "tools/cli/bsds/inputs.h"
#include "tools/print/clock.h"
#include "tools/print/filter.h"

// What the commands that read records share.
namespace arclog::cli {

inline constexpr Option kFrom{"from", 0, "POINT", "start at this RBA, LSN, lrsn:HEX or time"};
inline constexpr Option kTo{"to", 0, "POINT", "end at this one"};
inline constexpr Option kMemberId{"member", 0, "ID",
                                  "only this member's log, by its number or its name in --bsds"};
inline constexpr Option kTimeline{"timeline", 0, "N",
                                  "follow to this timeline or log chain (default: the latest)"};
inline constexpr Option kDelta{"delta", 0, "HEX",
                               "the group's STCK TO LRSN DELTA (default: that of --bsds)"};
inline constexpr Option kLeap{"leap-seconds", 0, "N",
                              "the store clock is so far ahead of UTC (default 0)"};
inline constexpr Option kZone{"zone", 0, "ZONE",
                              "show and read times in this zone: +01:00, Europe/Berlin"};
inline constexpr Option kUrid{"urid", 0, "HEX", "only this unit of recovery"};
inline constexpr Option kPlan{"plan", 0, "NAME", "only units of this plan"};
inline constexpr Option kAuthid{"authid", 0, "NAME", "only units of this authorization id"};
inline constexpr Option kCorrelation{"correlation", 0, "NAME",
                                     "only units of this correlation id, or job name"};
inline constexpr Option kConnection{"connection", 0, "NAME",
                                    "only units of this connection name or type"};

inline constexpr Option kLayout{"layout", 0, "FILE",
                                "corrections to the profile that 'arclog layout' prints"};

/// With the options that choose the log and set its clock.
std::vector<Option> reading_options(std::vector<Option> own);

/// Each value of an option, and each part of one between commas.
std::vector<std::string> values_of(const Arguments& arguments, const Option& option);
print::Who read_who(const Arguments& arguments);

rows::BodyLayout read_layout(const Arguments& arguments, Context& context);

/// The logs that a command's operands name, and the clock that its options describe.
class Reading {
 public:
  Reading(const Arguments& arguments, Context& context);

  [[nodiscard]] print::Clock& clock() { return clock_; }
  /// Before `logs`: a journal receiver that must keep its number.
  void anchor(const Receiver& receiver) { request_.anchor = receiver; }
  /// They are opened by the first call.
  const reader::Logs& logs();

  /// An RBA or an LRSN. A time becomes an LRSN.
  [[nodiscard]] std::variant<Rba, Lrsn> point(const std::string& text, bsds::Edge edge) const;
  /// The same by the clock of these logs, and also lsn:DECIMAL or a journal's RECEIVER:SEQUENCE.
  [[nodiscard]] std::variant<Rba, Lrsn> point_in_log(const std::string& text, bsds::Edge edge);
  /// Adds --from and --to.
  void narrow(reader::Selection& selection);
  /// Those of --urid. Where they are shown in decimal they are read so, unless they have 20 digits.
  [[nodiscard]] std::vector<Rba> units();
  [[nodiscard]] Family family() { return family_of(logs().all().front().format()); }

  /// Tells of a problem on standard error.
  void report(const reader::Problem& problem);
  /// Tells where another copy stood in. Returns the exit code for all that was reported.
  int finish();

 private:
  const Arguments& arguments_;
  Context& context_;
  bsds::LogRequest request_;
  print::Clock clock_;
  std::unique_ptr<reader::Logs> logs_;
  int code_ = 0;
};

}  // namespace arclog::cli
