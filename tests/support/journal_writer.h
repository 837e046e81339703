#pragma once

#include "tests/support/db2z_writer.h"

// Writes simulated IBM i journal exports. It shares no layout code with the product.
namespace arclog::test {

struct JournalEntry {
  std::string kind;  ///< The code and the type, as in RPT.
  u64 cycle = 0;
  u64 row = 0;
  Buffer data{};
  std::string nulls{};
  std::string file = "ORDERS";
  std::string program = "ORDERS";
  std::string user = "CLERK";
  char minimized = '0';
  u64 sequence = 0;
  u64 micros = 0;  ///< Since 2000.
  std::string receiver{};
};

class JournalWriter {
 public:
  /// Returns its sequence number, which for C SC is also the cycle.
  u64 write(JournalEntry entry);

  /// The entries so far as RJNE0200 buffers, or as a *TYPE5 outfile with these widths.
  Buffer buffers(size_t entries_in_each = 500);
  Buffer outfile(size_t nulls_width = 50, size_t data_width = 100);
  [[nodiscard]] size_t pending() const { return entries_.size(); }

  std::string receiver = "RCV0001";
  u64 sequence = 1;
  u64 micros = u64{852'203'000} * 1'000'000;  ///< January 2027.

 private:
  std::vector<JournalEntry> entries_;
};

}  // namespace arclog::test
