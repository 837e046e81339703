#pragma once

#include <string>

#include "tests/support/bank.h"

// A simulated Db2 subsystem: its archives, and what the host would print about them. It shares no
// code with the product's readers.
namespace arclog::test {

struct SimulatedArchive {
  u32 number = 0;
  u64 start = 0;
  u64 end = 0;  ///< Its last RBA.
  u64 first_clock = 0;
  u64 last_clock = 0;
  Buffer bytes{};
};

struct SimulatedCheckpoint {
  u64 begin = 0;
  u64 end = 0;
  u64 clock = 0;
  bool shutdown = false;
};

struct Subsystem {
  std::string name = "DB2P";
  bool extended = true;
  bool sharing = false;
  std::vector<std::string> members;  ///< Those that its BSDS has records of.
  std::vector<SimulatedArchive> archives;
  std::vector<SimulatedCheckpoint> checkpoints;
  std::vector<u64> in_flight;
  std::string sections;  ///< More text for the end of the listing.

  /// Cuts a bank's log into `count` archives. A dialect with a member id makes it data sharing.
  static Subsystem of(std::string name, const Dialect& dialect, const BankOptions& options,
                      size_t count);
  /// Archives of 4 GiB, one an hour, with no bytes.
  static Subsystem on_paper(size_t count);

  [[nodiscard]] std::string dsname(size_t archive, unsigned copy = 1) const;
  [[nodiscard]] std::string rba(u64 value) const;
  [[nodiscard]] std::string lrsn(u64 clock) const;
  /// Of the BSDS copy that travels with the newest archive, and so does not list it.
  [[nodiscard]] std::string listing() const;
  /// Of both copies of every archive that the listing has.
  [[nodiscard]] std::string listcat() const;
  [[nodiscard]] std::string dsnj003i(size_t archive) const;
  /// Writes the archives, NAME.dsnju004.txt and NAME.listcat.txt.
  void write(const std::string& folder) const;
};

/// In ISO 8601.
std::string time_of(u64 clock);

}  // namespace arclog::test
