#pragma once

#include "tests/support/db2z_writer.h"

namespace arclog::test {

inline constexpr u64 kBankStartRba = 0x03C1'7A24'9000;
inline constexpr u64 kBankDbid = 0x0131;

struct BankOptions {
  u64 seed = 1;
  size_t size = kMiB;  ///< The log ends at the first interval past this, with units in flight.
  size_t tellers = 16;
  size_t checkpoints = 2;
  u64 days = 0;  ///< If given, the log is spread over about so many, with quiet weekends.
};

/// A simulated log of payments, address changes and letters. All names and amounts are generated.
Db2zWriter bank_log(const Dialect& dialect, const BankOptions& options);

}  // namespace arclog::test
