#include "tools/cli/page.h"
#include "tools/cli/report.h"
#include "tools/cli/vault/space_views.h"

namespace arclog::cli {
namespace {

using vault::Share;
using vault::SpaceReport;

constexpr int kMostColumns = 60;
constexpr int kLeastColumns = 14;
constexpr size_t kMostBars = 8;
constexpr size_t kMostRows = 500;
constexpr double kSoonDays = 30;

constexpr std::string_view kStyle = R"(
.lead{font-size:21px;line-height:1.3;margin-bottom:14px}
.bar{display:block;position:relative;height:10px;min-width:2px;border-radius:3px;background:var(--pale)}
.bar i{position:absolute;inset:0 auto 0 0;min-width:2px;border-radius:3px;background:var(--deep)}
.whole{height:26px}.key{display:flex;flex-wrap:wrap;gap:2px 18px;margin-top:8px}
.key span::before{content:"";display:inline-block;width:10px;height:10px;margin-right:6px;
border-radius:2px;background:var(--pale)}.key .stored::before{background:var(--deep)}
.cards,.pair{display:grid;gap:inherit}.cards{grid-template-columns:repeat(auto-fit,minmax(160px,1fr))}
.pair{grid-template-columns:repeat(auto-fit,minmax(min(420px,100%),1fr))}
.cards b{display:block;font-size:22px;line-height:1.35}
section.alarm{background:var(--alarm-back);border-color:var(--alarm)}.alarm b{color:var(--alarm)}
section div.chart{position:relative;height:190px;margin:24px 0 0 68px;display:flex;
align-items:flex-end;gap:.35%}
.chart .rule{position:absolute;left:0;right:0;border-top:1px solid var(--line)}
.rule span{position:absolute;right:100%;top:-10px;padding-right:8px;white-space:nowrap}
.day{flex:1;position:relative;background:var(--pale);border-radius:2px 2px 0 0}
.day i{position:absolute;inset:auto 0 0;min-height:1px;background:var(--deep)}
.axis{display:flex;justify-content:space-between;margin:4px 0 0 68px}
.item{display:flex;justify-content:space-between;gap:12px;margin:10px 0 3px}
.item span+span{white-space:nowrap;color:var(--soft);font-variant-numeric:tabular-nums}
)";

double percent(u64 part, u64 whole) {
  return whole != 0 ? std::min(100.0, 100 * static_cast<double>(part) / static_cast<double>(whole))
                    : 0;
}

/// The stored part of a bar or a column.
std::string inner(const SpaceReport& report, const vault::Usage& usage, std::string_view extent) {
  return report.has_stored && usage.size != 0 ? fmt::format("<i style=\"{}:{:.2f}%\"></i>", extent,
                                                            percent(usage.stored, usage.size))
                                              : "";
}

std::string key(const SpaceReport& report) {
  return report.has_stored
             ? R"(<p class="key note"><span>Original size</span><span class="stored">Stored size</span></p>)"
             : "";
}

std::string details(const Table& table) {
  return fmt::format("<details><summary>Show the figures</summary>{}</details>", html_table(table));
}

std::string lead(const SpaceReport& report) {
  const std::string archives = counted(report.archives, "archive");
  if (!report.has_stored || report.total.size == 0) {
    return fmt::format(
        "<section><p class=\"lead\" style=\"margin:0\">{} with <b>{}</b> of log.</p></section>\n",
        archives, human_size(report.total.size));
  }
  const vault::Usage usage{0, report.total.size, report.total.stored + report.parity_size};
  return fmt::format(
      "<section><p class=\"lead\">{} of log, in {}, is stored in <b>{}</b>. That saves "
      "<b>{}</b>.</p>"
      "<span class=\"bar whole\">{}</span>{}</section>\n",
      human_size(usage.size), archives, human_size(usage.stored),
      percent_of(report.saved(), usage.size), inner(report, usage, "width"), key(report));
}

std::string card(std::string_view title, const std::string& figure, const std::string& note,
                 bool alarm = false) {
  return fmt::format(
      R"(<section{}><p class="note">{}</p><b>{}</b><p class="note">{}</p></section>)",
      alarm ? " class=\"alarm\"" : "", title, html_text(figure), html_text(note));
}

std::string wrap_card(const SpaceReport& report) {
  const vault::Wrap* first = nullptr;
  const auto when = [](const vault::Wrap& wrap) {
    return wrap.entries >= wrap.maxarch ? Time::min() : wrap.date.value_or(Time::max());
  };
  for (const vault::Window& window : report.windows) {
    if (window.wrap && (first == nullptr || when(*window.wrap) < when(*first))) {
      first = &*window.wrap;
    }
  }
  if (first == nullptr || !first->days) {
    return "";
  }
  return card("When the BSDS wraps",
              first->entries >= first->maxarch ? "Already"
              : first->date                    ? date_of(*first->date)
                                               : "Not in sight",
              fmt::format("Its {} entries last {} at this rate", grouped(first->maxarch),
                          rough_duration(*first->days)));
}

std::string cards(const SpaceReport& report) {
  std::string html;
  std::optional<Range<Time>> shortest;
  u64 gaps = 0;
  for (const vault::Window& window : report.windows) {
    gaps += window.gaps;
    if (window.times && (!shortest || days_in(*window.times) < days_in(*shortest))) {
      shortest = window.times;
    }
  }
  if (shortest) {
    html += card("Recoverable window", rough_duration(days_in(*shortest)),
                 fmt::format("Back to {}{}", date_of(shortest->first),
                             gaps != 0 ? ", after " + counted(gaps, "gap") : ""),
                 gaps != 0);
  }
  if (const auto& growth = report.growth) {
    html +=
        card("Growth each day", rough_size(report.has_stored ? growth->stored : growth->size),
             (report.has_stored ? fmt::format("From {} of log, measured", rough_size(growth->size))
                                : "Measured") +
                 " over " + rough_duration(days_in(growth->measured)));
    if (report.free_size) {
      html += card("When the disk fills",
                   growth->disk_full ? date_of(*growth->disk_full) : "Not in sight",
                   fmt::format("If nothing expires. {} is free", human_size(*report.free_size)),
                   growth->disk_full && days_in({report.made, *growth->disk_full}) < kSoonDays);
    }
  }
  html += wrap_card(report);
  if (!report.unreadable.empty()) {
    html += card("Unreadable", counted(report.unreadable.size(), "file"),
                 "Run arclog verify and arclog repair", true);
  }
  return html.empty() ? "" : fmt::format("<div class=\"cards\">{}</div>\n", html);
}

/// A round size, of which `count` reach past `size`.
u64 scale_step(u64 size, u64 count) {
  for (u64 unit = 1;; unit *= kKiB) {
    for (const u64 step : {1U, 2U, 3U, 5U, 10U, 15U, 20U, 30U, 50U, 100U, 150U, 200U, 300U, 500U}) {
      if (step * unit >= size / count + 1) {
        return step * unit;
      }
    }
  }
}

std::string day_chart(const SpaceReport& report) {
  constexpr u64 kRules = 4;
  std::map<Time, vault::Usage> days;
  for (const Share& share : report.days) {
    if (const std::optional<Time> day = bsds::parse_time(share.name + "T00:00:00Z")) {
      days[*day] += share.usage;
    }
  }
  if (days.empty()) {
    return "";
  }
  const Time last = days.rbegin()->first;
  const Time first = std::clamp(days.begin()->first, last - std::chrono::days(kMostColumns - 1),
                                last - std::chrono::days(kLeastColumns - 1));
  u64 highest = 0;
  for (Time day = first; day <= last; day += std::chrono::days(1)) {
    highest = std::max(highest, days[day].size);
  }
  const u64 step = scale_step(highest, kRules);
  const u64 top = round_up(std::max<u64>(highest, 1), step);
  std::string html = R"(<div class="chart note" role="img" aria-label="Log written each day">)";
  for (u64 size = 0; size <= top; size += step) {
    std::string label = human_size(size);
    if (const size_t zero = label.find(".0 "); zero != std::string::npos) {
      label.erase(zero, 2);
    }
    html += fmt::format(R"(<div class="rule" style="bottom:{:.2f}%"><span>{}</span></div>)",
                        percent(size, top), size != 0 ? label : "0");
  }
  for (Time day = first; day <= last; day += std::chrono::days(1)) {
    const vault::Usage& usage = days[day];
    html += fmt::format(R"(<div class="day" style="height:{:.2f}%" title="{}: {}">{}</div>)",
                        percent(usage.size, top), date_of(day), human_size(usage.size),
                        inner(report, usage, "height"));
  }
  const auto shown = std::span(report.days).last(std::min(report.days.size(), kMostRows));
  return html + fmt::format(R"(</div><p class="axis note"><span>{}</span><span>{}</span></p>{}{})",
                            date_of(first), date_of(last), key(report),
                            details(share_table(report, shown, "Day", "Archives")));
}

/// Of the largest shares, with their copies together.
std::string bars(const SpaceReport& report, const std::vector<Share>& shares,
                 const std::string& heading) {
  std::map<std::tuple<std::string, std::string, std::string>, vault::Usage> sums;
  u64 total = 0;
  for (const Share& share : shares) {
    sums[{share.name, share.log, share.detail}] += share.usage;
    total += share.usage.size;
  }
  std::vector<std::pair<std::string, vault::Usage>> items;
  items.reserve(sums.size());
  for (const auto& [names, usage] : sums) {
    items.emplace_back(std::get<0>(names), usage);
  }
  std::ranges::stable_sort(items, std::greater(), [](const auto& it) { return it.second.size; });
  std::string html;
  for (const auto& [name, usage] : std::span(items).first(std::min(items.size(), kMostBars))) {
    html += fmt::format(R"(<p class="item"><span>{}</span><span>{} &middot; {:.0f}%</span></p>)"
                        R"(<span class="bar" style="width:{:.2f}%">{}</span>)",
                        html_text(name), human_size(usage.size), percent(usage.size, total),
                        percent(usage.size, items[0].second.size), inner(report, usage, "width"));
  }
  const auto shown = std::span(shares).first(std::min(shares.size(), kMostRows));
  return html.empty() ? "" : html + details(share_table(report, shown, heading, "Records"));
}

}  // namespace

std::string space_html(const SpaceReport& report) {
  std::string body = lead(report) + cards(report);
  body += html_section("Log written each day",
                       "All members and copies. An archive counts for the day on which it ends.",
                       day_chart(report));
  if (!report.types.empty()) {
    body += fmt::format(
        "<div class=\"pair\">{}{}</div>\n",
        html_section("What writes the log", "The table spaces and indexes with the most log.",
                     bars(report, report.objects, "Object")),
        html_section("What the log is made of", "By the type of record.",
                     bars(report, report.types, "Record type")));
  }
  body += html_section("What another retention would cost", "At the present rate of growth.",
                       html_table(cost_table(report)));
  body += html_section("By member and copy", "",
                       html_table(share_table(report, report.members, "Member", "Archives")));
  body += html_section("Recoverable windows",
                       "The log without a gap, up to the newest archive. A recovery also needs a "
                       "backup from within it.",
                       html_table(window_table(report, false)));
  return html_page("Archive log space",
                   fmt::format("{}, as of {} UTC", report.subject, minute_of(report.made)), kStyle,
                   body);
}

}  // namespace arclog::cli
