#include <fmt/ranges.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "tools/cli/report.h"
#include "tools/cli/vault/space_views.h"

// The space report for programs.

namespace arclog::cli {
namespace {

using Json = nlohmann::ordered_json;
using vault::Share;
using vault::SpaceReport;

struct Section {
  const char* key;
  const char* name;
  const char* counts;
  std::vector<Share> SpaceReport::* shares;
};

constexpr std::array kSections{
    Section{"members", "member", "archives", &SpaceReport::members},
    Section{"days", "day", "archives", &SpaceReport::days},
    Section{"record_types", "record_type", "records", &SpaceReport::types},
    Section{"objects", "object", "records", &SpaceReport::objects}};

Json time_json(const std::optional<Time>& time) { return time ? Json(to_string(*time)) : Json(); }
double seconds(Time time) { return std::chrono::duration<double>(time.time_since_epoch()).count(); }
u64 whole(double bytes) { return static_cast<u64>(std::min(std::round(bytes), 1e19)); }

Json window_json(const vault::Window& window) {
  Json json{{"log", window.log},
            {"member", window.member},
            {"start_rba", to_string(window.rbas.first)},
            {"end_rba", to_string(window.rbas.last)},
            {"start_time", window.times ? time_json(window.times->first) : Json()},
            {"end_time", window.times ? time_json(window.times->last) : Json()},
            {"gaps", window.gaps},
            {"maxarch", Json()}};
  if (const auto& wrap = window.wrap) {
    json["maxarch"] = {{"limit", wrap->maxarch},
                       {"entries", wrap->entries},
                       {"from_listing", wrap->listed},
                       {"wraps", time_json(wrap->date)},
                       {"days", wrap->days ? Json(*wrap->days) : Json()}};
  }
  return json;
}

/// Prometheus' text format, in which a metric's samples must stand together.
class Metrics {
 public:
  using Labels = std::vector<std::pair<const char*, std::string>>;

  explicit Metrics(std::string subject) : subject_(std::move(subject)) {}

  void add(const std::string& name, std::string_view help, Labels labels, auto value) {
    std::string& text = metrics_[name];
    if (text.empty()) {
      text = fmt::format("# HELP arclog_{0} {1}\n# TYPE arclog_{0} gauge\n", name, help);
    }
    labels.insert(labels.begin(), {"vault", subject_});
    std::vector<std::string> pairs;
    for (const auto& [label, word] : labels) {
      // With no control character left, JSON's quoting is also this format's.
      pairs.push_back(
          fmt::format("{}={}", label,
                      Json(printable(word)).dump(-1, ' ', false, Json::error_handler_t::replace)));
    }
    text += fmt::format("arclog_{}{{{}}} {}\n", name, fmt::join(pairs, ","), value);
  }

  [[nodiscard]] std::string text() const {
    std::string all;
    for (const auto& [name, text] : metrics_) {
      all += text;
    }
    return all;
  }

 private:
  std::string subject_;
  std::map<std::string, std::string> metrics_;
};

void add_shares(Metrics& metrics, const SpaceReport& report, const Section& section) {
  constexpr size_t kMostSeries = 100;
  const std::vector<Share>& shares = report.*section.shares;
  for (const Share& share : std::span(shares).first(std::min(shares.size(), kMostSeries))) {
    Metrics::Labels labels{{section.name, share.name},
                           {"copy", share.copy != 0 ? std::to_string(share.copy) : ""}};
    if (!share.log.empty()) {
      labels.insert(labels.end(), {{"log", share.log}, {"ids", share.detail}});
    }
    const std::string name = section.name;
    metrics.add(name + "_" + section.counts, "Their number.", labels, share.usage.count);
    metrics.add(name + "_original_bytes", "Their size before compression.", labels,
                share.usage.size);
    if (report.has_stored) {
      metrics.add(name + "_stored_bytes", "Their size in the vault.", labels, share.usage.stored);
    }
  }
}

}  // namespace

Json space_json(const SpaceReport& report) {
  const auto if_stored = [&](auto value) { return report.has_stored ? Json(value) : Json(); };
  Json json{{"archives", report.archives},
            {"size", report.total.size},
            {"stored_size", if_stored(report.total.stored)},
            {"parity_size", if_stored(report.parity_size)},
            {"saved_size", if_stored(report.saved())},
            {"other_files", report.companions.count},
            {"free_size", report.free_size ? Json(*report.free_size) : Json()}};
  for (const Section& section : kSections) {
    Json& list = json[section.key] = Json::array();
    for (const Share& share : report.*section.shares) {
      list.push_back({{"name", share.name},
                      {"copy", share.copy != 0 ? Json(share.copy) : Json()},
                      {section.counts, share.usage.count},
                      {"size", share.usage.size},
                      {"stored_size", if_stored(share.usage.stored)},
                      {"saved_size", if_stored(share.usage.saved())}});
      if (!share.log.empty()) {
        list.back().update({{"log", share.log}, {"detail", share.detail}});
      }
    }
  }
  json["windows"] = Json::array();
  std::ranges::transform(report.windows, std::back_inserter(json["windows"]), window_json);
  json["growth"] = Json();
  if (const auto& growth = report.growth) {
    json["growth"] = {{"start_time", time_json(growth->measured.first)},
                      {"end_time", time_json(growth->measured.last)},
                      {"archives_per_day", growth->archives},
                      {"size_per_day", whole(growth->size)},
                      {"stored_size_per_day", if_stored(whole(growth->stored))},
                      {"disk_full", time_json(growth->disk_full)}};
  }
  json["retentions"] = Json::array();
  for (const vault::Cost& cost : report.costs) {
    json["retentions"].push_back({{"days", cost.days},
                                  {"size", whole(cost.size)},
                                  {"stored_size", if_stored(whole(cost.stored))}});
  }
  json["unreadable"] = report.unreadable;
  return json;
}

std::string space_csv(const SpaceReport& report) {
  std::string text = "section,name,log,copy,count,size,stored_size,saved_size,detail\n";
  const auto add = [&](std::string_view section, const Share& share) {
    const vault::Usage& usage = share.usage;
    text +=
        fmt::format("{},{},{},{},{},{},{},{}\n", section, csv_text(share.name), csv_text(share.log),
                    share.copy != 0 ? std::to_string(share.copy) : "", usage.count, usage.size,
                    report.has_stored ? fmt::format("{},{}", usage.stored, usage.saved()) : ",",
                    csv_text(share.detail));
  };
  add("total",
      {.name = report.subject,
       .usage = {report.archives, report.total.size, report.total.stored + report.parity_size}});
  for (const Section& section : kSections) {
    for (const Share& share : report.*section.shares) {
      add(section.name, share);
    }
  }
  for (const vault::Cost& cost : report.costs) {
    const double archives =
        report.growth.value_or(vault::Growth{}).archives * static_cast<double>(cost.days);
    add("retention", {.name = counted(cost.days, "day"),
                      .usage = {whole(archives), whole(cost.size), whole(cost.stored)}});
  }
  return text;
}

std::string space_prometheus(const SpaceReport& report, std::span<const remote::Backlog> backlogs) {
  Metrics metrics(report.subject);
  metrics.add("archives", "The number of archives.", {}, report.archives);
  metrics.add("original_bytes", "The size of all files before compression.", {}, report.total.size);
  if (report.has_stored) {
    metrics.add("stored_bytes", "The size of all files in the vault.", {}, report.total.stored);
    metrics.add("parity_bytes", "The size of the parity files.", {}, report.parity_size);
    metrics.add("saved_bytes", "The original size, less the stored size and parity.", {},
                report.saved());
    metrics.add("unreadable_files", "Files whose summaries cannot be read.", {},
                report.unreadable.size());
  }
  if (report.free_size) {
    metrics.add("free_bytes", "The free space of the vault's disk.", {}, *report.free_size);
  }
  for (const Section& section : kSections) {
    if (section.shares != &SpaceReport::days) {
      add_shares(metrics, report, section);
    }
  }
  for (const vault::Window& window : report.windows) {
    const Metrics::Labels log{{"member", window.log}};
    metrics.add("gaps", "The gaps in a log.", log, window.gaps);
    if (window.times) {
      metrics.add("window_start_timestamp_seconds", "Where the log without a gap starts.", log,
                  seconds(window.times->first));
      metrics.add("window_end_timestamp_seconds", "The time of the newest record.", log,
                  seconds(window.times->last));
    }
    if (window.wrap && window.wrap->date) {
      metrics.add("maxarch_wrap_timestamp_seconds", "When the BSDS will be full.", log,
                  seconds(*window.wrap->date));
    }
  }
  if (const auto& growth = report.growth) {
    metrics.add("growth_original_bytes_per_day", "The log that is written.", {},
                whole(growth->size));
    if (growth->disk_full) {
      metrics.add("growth_stored_bytes_per_day", "What the vault grows by.", {},
                  whole(growth->stored));
      metrics.add("disk_full_timestamp_seconds", "When the disk fills if nothing expires.", {},
                  seconds(*growth->disk_full));
    }
  }
  for (const remote::Backlog& it : backlogs) {
    const Metrics::Labels target{{"target", it.contact.target.title()}};
    metrics.add("ship_active", "Whether the target is shipped to.", target,
                it.contact.target.active ? 1 : 0);
    metrics.add("ship_failing", "Whether the last attempt failed.", target,
                it.contact.error.empty() ? 0 : 1);
    metrics.add("ship_backlog_files", "The files that the target lacks.", target, it.files);
    metrics.add("ship_backlog_bytes", "Their stored size.", target, it.bytes);
    metrics.add("ship_lag_seconds", "The age of the oldest of them.", target, it.age.count());
    if (it.mean_rate && it.peak_rate) {
      metrics.add("ship_mean_bits_per_second", "The line speed that the last week of log needs.",
                  target, whole(*it.mean_rate));
      metrics.add("ship_peak_bits_per_second", "And its busiest hour.", target,
                  whole(*it.peak_rate));
    }
  }
  return metrics.text();
}

}  // namespace arclog::cli
