#include "tools/cli/bsds/entries.h"

namespace arclog::cli {

void add_entries(bsds::Json& json, std::span<const ShownEntry> entries) {
  bsds::Json archives = bsds::Json::array();
  bsds::Json actives = bsds::Json::array();
  for (const auto& [map, entry, copy, active] : entries) {
    bsds::Json::object_t item;
    item.reserve(12);
    item.emplace_back("dsname", entry.name.text());
    item.emplace_back("member", map.label());
    item.emplace_back("copy", copy);
    if (active) {
      item.emplace_back("status", entry.status);
    } else {
      item.emplace_back("volume", entry.volume);
      item.emplace_back("unit", entry.unit);
      item.emplace_back("catalogued", entry.catalogued);
    }
    bsds::Json span = bsds::to_json(entry.span);
    for (auto& [key, value] : span.get_ref<bsds::Json::object_t&>()) {
      item.emplace_back(key, std::move(value));
    }
    (active ? actives : archives).emplace_back(std::move(item));
  }
  json["archives"] = std::move(archives);
  json["active_logs"] = std::move(actives);
}

Table entry_table(std::span<const ShownEntry> entries) {
  const auto time = [](const std::optional<Time>& value) {
    return value ? to_string(*value).substr(0, std::size("2026-11-17T14:47:52.0") - 1) : "";
  };
  Table table({"Member", "Log", "Copy", "Data set", "Volume", "Unit", "Start RBA", "End RBA",
               "Start, UTC", "End, UTC", "Status"});
  for (const auto& [map, entry, copy, active] : entries) {
    const bsds::Span& span = entry.span;
    table.add({map.member, active ? "active" : "archive", std::to_string(copy), entry.name.text(),
               entry.volume, entry.unit, bsds::format_rba(span.rbas.first, map.digits),
               bsds::format_rba(span.rbas.last, map.digits), time(map.start_of(span)),
               time(map.end_of(span)), entry.catalogued ? "CATALOGUED" : entry.status});
  }
  return table;
}

}  // namespace arclog::cli
