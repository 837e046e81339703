#pragma once

#include <filesystem>
#include <string>

#include "codec/base/bytes.h"

namespace arclog::test {

struct ShopOptions {
  /// db2z, luw, readlog, journal or outfile.
  std::string format = "db2z";
  /// trade: clerks place, pay and cancel orders, and then the plan CLEANUP deletes three by
  /// mistake. one-unit: the plan IMPORT inserts them all. any-text: items are any characters, in
  /// db2z only.
  std::string workload = "trade";
  u32 orders = 1000;
  size_t files = 1;
  u64 seed = 1;
};

/// Writes a shop's simulated log files, its catalog.csv, and orders.txt with the table as it ends
/// up.
void write_shop(const std::filesystem::path& folder, const ShopOptions& options);

}  // namespace arclog::test
