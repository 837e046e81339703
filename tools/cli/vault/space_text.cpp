#include "tools/cli/report.h"
#include "tools/cli/vault/space_views.h"

namespace arclog::cli {
namespace {

using vault::Share;
using vault::SpaceReport;

constexpr size_t kMostDaysShown = 31;
constexpr size_t kMostObjectsShown = 20;

std::string signed_size(i64 bytes) {
  return (bytes < 0 ? "-" : "") + human_size(static_cast<u64>(std::abs(bytes)));
}

std::string entries_of(const vault::Wrap& wrap) {
  return fmt::format("{}{} of {}", wrap.listed ? "" : "at least ", grouped(wrap.entries),
                     grouped(wrap.maxarch));
}

std::string wrap_date(const vault::Wrap& wrap) {
  return wrap.entries >= wrap.maxarch ? "already" : wrap.date ? date_of(*wrap.date) : "";
}

std::string totals(const SpaceReport& report) {
  std::string text =
      fmt::format("{}: {}", printable(report.subject), counted(report.archives, "archive"));
  if (report.companions.count != 0) {
    text += " and " + counted(report.companions.count, "other file");
  }
  const auto line = [&](std::string_view label, const std::string& value) {
    text += fmt::format("\n  {:10}{}", label, value);
  };
  line("original", human_size(report.total.size));
  if (report.has_stored) {
    line("stored", human_size(report.total.stored) +
                       (report.parity_size != 0
                            ? fmt::format(", and {} of parity", human_size(report.parity_size))
                            : ""));
    line("saved", fmt::format("{} ({})", signed_size(report.saved()),
                              percent_of(report.saved(), report.total.size)));
  }
  if (const auto& growth = report.growth) {
    line("growth", fmt::format("{} of log a day{}, measured over {}", rough_size(growth->size),
                               report.has_stored ? ", stored in " + rough_size(growth->stored) : "",
                               rough_duration(days_in(growth->measured))));
  }
  if (report.free_size) {
    line("free",
         human_size(*report.free_size) + (report.growth && report.growth->disk_full
                                              ? fmt::format(", full on {} if nothing expires",
                                                            date_of(*report.growth->disk_full))
                                              : ""));
  }
  return text + "\n";
}

}  // namespace

std::string rough_size(double bytes) { return human_size(static_cast<u64>(std::min(bytes, 1e19))); }

std::string rough_duration(double days) {
  constexpr std::array<std::pair<double, const char*>, 5> kUnits{{{365.25, "years"},
                                                                  {1, "days"},
                                                                  {1.0 / 24, "hours"},
                                                                  {1.0 / 1440, "minutes"},
                                                                  {1.0 / 86400, "seconds"}}};
  const auto* unit = std::find_if(kUnits.begin(), kUnits.end() - 1,
                                  [&](const auto& it) { return days >= 2 * it.first; });
  const double count = days / unit->first;
  return fmt::format("{:.{}f} {}", count, count < 10 ? 1 : 0, unit->second);
}

double days_in(const Range<Time>& times) {
  return std::chrono::duration<double, std::chrono::days::period>(times.last - times.first).count();
}

std::string date_of(Time time) { return to_string(time).substr(0, 10); }
std::string minute_of(Time time) {
  return fmt::format("{} {}", date_of(time), to_string(time).substr(11, 5));
}

std::string percent_of(i64 part, u64 whole) {
  return fmt::format("{:.1f}%",
                     whole != 0 ? 100 * static_cast<double>(part) / static_cast<double>(whole) : 0);
}

Table share_table(const SpaceReport& report, std::span<const Share> shares,
                  const std::string& heading, const std::string& counts) {
  const bool one_log =
      std::ranges::all_of(shares, [&](const Share& it) { return it.log == shares[0].log; });
  Table table({heading, "Log", ">Copy", ">" + counts, ">Original", ">Stored", ">Saved", ">Saving",
               "Ids and tables"});
  for (const Share& share : shares) {
    const vault::Usage& usage = share.usage;
    const auto if_stored = [&](std::string text) {
      return report.has_stored ? std::move(text) : "";
    };
    table.add({share.name, one_log ? "" : share.log,
               share.copy != 0 ? std::to_string(share.copy) : "", grouped(usage.count),
               human_size(usage.size), if_stored(human_size(usage.stored)),
               if_stored(signed_size(usage.saved())),
               if_stored(percent_of(usage.saved(), usage.size)), share.detail});
  }
  return table;
}

Table window_table(const SpaceReport& report, bool with_rbas) {
  Table table({"Recoverable log", "From (UTC)", "To (UTC)", "RBA", ">Gaps before", "BSDS entries",
               "Wraps"});
  for (const vault::Window& window : report.windows) {
    table.add(
        {window.log, window.times ? minute_of(window.times->first) : "",
         window.times ? minute_of(window.times->last) : "", with_rbas ? to_string(window.rbas) : "",
         window.gaps != 0 ? grouped(window.gaps) : "", window.wrap ? entries_of(*window.wrap) : "",
         window.wrap ? wrap_date(*window.wrap) : ""});
  }
  return table;
}

Table cost_table(const SpaceReport& report) {
  Table table({"Retention", ">Original", ">Stored", ">Against today", "Fits the disk"});
  const auto today = static_cast<double>(
      report.has_stored ? report.total.stored + report.parity_size : report.total.size);
  for (const vault::Cost& cost : report.costs) {
    const double more = (report.has_stored ? cost.stored : cost.size) - today;
    table.add({counted(cost.days, "day"), rough_size(cost.size),
               report.has_stored ? rough_size(cost.stored) : "",
               fmt::format("{}{}", more < 0 ? '-' : '+', rough_size(std::abs(more))),
               !report.free_size                                ? ""
               : more <= static_cast<double>(*report.free_size) ? "yes"
                                                                : "no"});
  }
  return table;
}

std::string space_text(const SpaceReport& report) {
  std::string text = totals(report);
  const auto add = [&](const Table& table, size_t left_out = 0) {
    text += table.empty() ? "" : "\n" + table.render();
    text += left_out != 0 ? fmt::format("and {} more, in --csv and --json\n", left_out) : "";
  };
  const auto days = std::span(report.days).last(std::min(report.days.size(), kMostDaysShown));
  const auto objects =
      std::span(report.objects).first(std::min(report.objects.size(), kMostObjectsShown));
  add(share_table(report, report.members, "Member", "Archives"));
  add(share_table(report, days, "Day (UTC)", "Archives"), report.days.size() - days.size());
  add(share_table(report, report.types, "Record type", "Records"));
  add(share_table(report, objects, "Object", "Records"), report.objects.size() - objects.size());
  add(window_table(report, true));
  add(cost_table(report));
  return text;
}

}  // namespace arclog::cli
