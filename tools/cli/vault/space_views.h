#pragma once

#include <nlohmann/json_fwd.hpp>

#include "tools/cli/table.h"
#include "tools/remote/backlog.h"
#include "tools/vault/space.h"

// Renderings of one space report.
namespace arclog::cli {

std::string space_text(const vault::SpaceReport& report);
std::string space_html(const vault::SpaceReport& report);
nlohmann::ordered_json space_json(const vault::SpaceReport& report);
std::string space_csv(const vault::SpaceReport& report);
std::string space_prometheus(const vault::SpaceReport& report,
                             std::span<const remote::Backlog> backlogs);

// What the text and the page share.

/// `heading` names the shares, and `counts` what is counted.
Table share_table(const vault::SpaceReport& report, std::span<const vault::Share> shares,
                  const std::string& heading, const std::string& counts);
Table window_table(const vault::SpaceReport& report, bool with_rbas);
Table cost_table(const vault::SpaceReport& report);

std::string rough_size(double bytes);
/// As in "3.5 days" or "12 minutes".
std::string rough_duration(double days);
double days_in(const Range<Time>& times);
/// As in 2026-11-17.
std::string date_of(Time time);
/// As in 2026-11-17 14:47.
std::string minute_of(Time time);
/// Of the original size, as in "93.3%".
std::string percent_of(i64 part, u64 whole);

}  // namespace arclog::cli
