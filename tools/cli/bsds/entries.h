#pragma once

#include <nlohmann/json.hpp>

#include "bsds/inventory_json.h"
#include "tools/cli/table.h"

// Log entries as `list` and `locate` show them.
namespace arclog::cli {

struct ShownEntry {
  const bsds::Bsds& map;
  const bsds::LogEntry& entry;
  unsigned copy;
  bool active;
};

/// Sets the keys `archives` and `active_logs`.
void add_entries(bsds::Json& json, std::span<const ShownEntry> entries);
Table entry_table(std::span<const ShownEntry> entries);

}  // namespace arclog::cli
