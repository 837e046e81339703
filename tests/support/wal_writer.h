#pragma once

#include "tests/support/random.h"

namespace arclog::test {

struct WalOptions {
  u64 seed = 1;
  size_t size = kMiB;  ///< The log is cut here.
  u32 page_size = 8192;
  u32 segment_size = kMiB;
  u64 start = u64{5} << 30;
  u32 timeline = 3;
  u64 system = 0x68F1'2233'4455'6677;
  u32 switch_one_in = 0;  ///< How rare a switch record is; 0 for none.
  u32 pages = 0;  ///< If not 0, every tenth record or so has images of some of this many pages.
};

struct WalLog {
  Buffer bytes;
  std::vector<size_t> starts;  ///< Of the records.
};

/// Simulated WAL with inserts, page images and commits, for sizes and cases that a real server is
/// slow to produce.
WalLog wal_log(const WalOptions& options);

}  // namespace arclog::test
