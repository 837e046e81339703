#include <fmt/format.h>

#include <algorithm>

#include "bsds/listing/listing.h"

namespace arclog::bsds {
namespace {

constexpr std::string_view kUnset = "NOT SPECIFIED";

/// Every line starts with a blank, so the listing reads the same with carriage control or without.
class MapWriter {
 public:
  MapWriter(const Bsds& bsds, std::string& out) : bsds_(bsds), out_(out) {}

  void write() {
    header();
    members();
    settings("**** DISTRIBUTED DATA FACILITY ****", bsds_.ddf, "=");
    for (const unsigned copy : kCopies) {
      logs("ACTIVE", copy, bsds_.log(copy).actives);
      logs("ARCHIVE", copy, bsds_.log(copy).archives);
    }
    restarts();
    checkpoints();
    kept(bsds_.other, 0);
    settings("SYSTEM CCSIDS", bsds_.ccsids, " = ");
  }

 private:
  template <class... Values>
  void line(fmt::format_string<Values...> form, Values&&... values) {
    out_ += ' ';
    fmt::format_to(std::back_inserter(out_), form, std::forward<Values>(values)...);
    out_.erase(out_.find_last_not_of(' ') + 1).push_back('\n');
  }

  void title(std::string_view text) { line("\n {}", text); }

  void kept(const std::vector<std::string>& lines, size_t indent) {
    for (std::string text : lines) {
      // Control characters would steer a terminal.
      std::ranges::replace_if(
          text, [](char c) { return static_cast<u8>(c) < ' ' && c != '\t'; }, '?');
      line("{:{}}{}", "", indent, text);
    }
  }

  [[nodiscard]] std::string show(Rba rba) const { return format_rba(rba, bsds_.digits); }
  [[nodiscard]] std::string show(Lrsn lrsn) const { return format_lrsn(lrsn, bsds_.digits); }
  static std::string show(Time time) { return format_listing_time(time); }
  static std::string show(const std::string& text) { return text; }
  template <class T>
  [[nodiscard]] std::string show(const std::optional<T>& value, std::string_view unset) const {
    return value ? show(*value) : std::string(unset);
  }

  void header() {
    const auto named = [](const std::string& name) { return name.empty() ? "NO NAME" : name; };
    line("{:*<90}", "");
    line("*     LOG MAP OF THE BSDS DATA SET BELONGING TO MEMBER '{:8}' OF GROUP '{:8}'.   *",
         named(bsds_.member), named(bsds_.group));
    line("{:*<90}", "");
    line("LOG MAP OF BSDS DATA SET COPY {}, DSN={}", bsds_.copy, bsds_.name);
    line("LTIME INDICATES LOCAL TIME, ALL OTHER TIMES ARE GMT.");
    line("     DATA SHARING MODE IS {}", bsds_.sharing ? "ON" : "OFF");
    kept(bsds_.header, 5);
    line("     VSAM CATALOG NAME={}", bsds_.catalog);
    line("     HIGHEST RBA WRITTEN       {}  {}", show(bsds_.highest_written),
         show(bsds_.highest_written_time, ""));
    line("     HIGHEST RBA OFFLOADED     {}", show(bsds_.highest_offloaded));
    if (bsds_.clock_delta) {
      line("     STCK TO LRSN DELTA        {}", show(*bsds_.clock_delta));
    }
  }

  void members() {
    if (!bsds_.members.empty()) {
      title("THIS BSDS HAS MEMBER RECORDS FOR THE FOLLOWING MEMBERS:");
    }
    for (const Member& member : bsds_.members) {
      line("     {:31}{}",
           member.name == bsds_.member ? "HOST MEMBER NAME:" : "MEMBER NAME:", member.name);
      line("       MEMBER ID:                   {}", member.id);
      line("       GROUP NAME:                  {}", member.group);
      line("       BSDS COPY 1 DATA SET NAME:   {}", member.bsds1);
      line("       BSDS COPY 2 DATA SET NAME:   {}", member.bsds2);
      if (!member.state.empty()) {
        line("       MEMBER STATE:                {}", member.state);
      }
      kept(member.other, 7);
    }
  }

  void settings(std::string_view name, const Settings& values, std::string_view sign) {
    if (!values.empty()) {
      title(name);
    }
    for (const auto& [key, value] : values) {
      kept({fmt::format("{}{}{}", key, sign, value)}, 0);
    }
  }

  void logs(std::string_view kind, unsigned copy, const std::vector<LogEntry>& entries) {
    title(fmt::format("{} LOG COPY {} DATA SETS", kind, copy));
    if (entries.empty()) {
      line("NO {} DATA SETS DEFINED FOR THIS COPY", kind);
      return;
    }
    line("START {0:17}END {0:19}DATE/LTIME DATA SET INFORMATION",
         bsds_.sharing ? "RBA/LRSN/TIME" : "RBA/TIME");
    line("{0:-<22} {0:-<22} {0:-<10} {0:-<20}", "");
    for (const LogEntry& entry : entries) {
      log(entry);
    }
  }

  void log(const LogEntry& entry) {
    constexpr std::string_view kNoTime = "0000.000  00:00:00.0";
    const Span& span = entry.span;
    const std::string made = show(entry.made, kNoTime);
    const bool unused = span.empty() && entry.volume.empty();
    line("{:23}{:23}{:11}DSN={}", unused ? "EMPTY DATA SET" : show(span.rbas.first),
         unused ? "" : show(span.rbas.last), made.substr(0, 8), entry.name);
    std::string info =
        fmt::format("{:>7}    {}", made.substr(made[10] == '0' ? 11 : 10, made[10] == '0' ? 4 : 5),
                    entry.volume.empty() ? fmt::format("STATUS={}", entry.status)
                                         : fmt::format("VOL={} UNIT={}", entry.volume, entry.unit));
    if (bsds_.sharing || span.start_lrsn || span.end_lrsn) {
      line("  {:23}{:21}{}", show(span.start_lrsn.value_or(Lrsn{})),
           show(span.end_lrsn.value_or(Lrsn{})), std::exchange(info, ""));
    }
    line("  {:23}{:21}{}", show(span.start_time, kNoTime), show(span.end_time, kNoTime), info);
    if (entry.catalogued) {
      line("{:57}CATALOGUED", "");
    }
  }

  void restarts() {
    title("CONDITIONAL RESTART CONTROL RECORD");
    if (std::ranges::none_of(bsds_.restarts, &Restart::active)) {
      line("NO CRCR RECORDS ARE ACTIVE");
    }
    for (const Restart& restart : bsds_.restarts) {
      line("CRCR IDENTIFIER {:04X}", restart.id);
      if (restart.use_count) {
        line("     USE COUNT {}", *restart.use_count);
      }
      line("     RECORD STATUS\n           CRCR {}ACTIVE", restart.active ? "" : "NOT ");
      line("     PROCESSING STATUS\n           FORWARD = {}\n           BACKOUT = {}",
           restart.forward ? "YES" : "NO", restart.backout ? "YES" : "NO");
      line("     STARTRBA                       {}", show(restart.start_rba, kUnset));
      line("     ENDRBA                         {}", show(restart.end_rba, kUnset));
      line("     ENDLRSN                        {}", show(restart.end_lrsn, kUnset));
      line("     ENDTIME                        {}", show(restart.end_time, kUnset));
      line("     SYSPITR                        {}", show(restart.syspitr, kUnset));
      line("     SYSPITRT                       {}", show(restart.syspitrt, kUnset));
      line("     NEW CHECKPOINT RBA (CHKPTRBA)  {}", show(restart.checkpoint_rba, kUnset));
      kept(restart.other, 5);
    }
  }

  void checkpoints() {
    title("CHECKPOINT QUEUE");
    for (const Checkpoint& checkpoint : bsds_.checkpoints) {
      line("     TIME OF CHECKPOINT        {}",
           checkpoint.time ? format_spelt_time(*checkpoint.time) : std::string(kUnset));
      line("     BEGIN CHECKPOINT RBA      {}", show(checkpoint.begin));
      line("     END CHECKPOINT RBA        {}", show(checkpoint.end));
      if (const std::optional<Lrsn>& lrsn = checkpoint.lrsn) {
        line("     END CHECKPOINT {}       {}", bsds_.sharing ? "LRSN" : "STCK",
             *lrsn == coarse(*lrsn, Edge::start) ? show(*lrsn) : to_string(*lrsn));
      }
      if (checkpoint.shutdown) {
        line("     SHUTDOWN CHECKPOINT");
      }
    }
  }

  const Bsds& bsds_;
  std::string& out_;
};

}  // namespace

std::string write_listing(const Inventory& inventory) {
  std::string text;
  for (const Bsds& bsds : inventory) {
    MapWriter(bsds, text).write();
    text += "\n DSNJ200I DSNJU004 PRINT LOG UTILITY PROCESSING COMPLETED SUCCESSFULLY\n";
  }
  return text;
}

}  // namespace arclog::bsds
