// make-site FOLDER ARCHIVES MIB [SEED [DAYS]]: writes a simulated subsystem's archives, with its
// DSNJU004 listing and a LISTCAT. With a MIB of 0 it writes only the last two; 16K means KiB.
#include <iostream>

#include "tests/support/subsystem.h"

int main(int count, char** values) try {
  using namespace arclog;
  if (count < 4 || count > 6) {
    throw std::invalid_argument("usage: make-site FOLDER ARCHIVES MIB [SEED [DAYS]]");
  }
  const size_t archives = std::max<size_t>(std::stoull(values[2]), 1);
  const test::BankOptions options{
      .seed = count > 4 ? std::stoull(values[4]) : 1,
      .size = archives * std::stoull(values[3]) *
              (std::string_view(values[3]).ends_with('K') ? kKiB : kMiB),
      .checkpoints = count > 5 ? archives : 2,
      .days = count > 5 ? std::stoull(values[5]) : 0};
  (options.size == 0 ? test::Subsystem::on_paper(archives)
                     : test::Subsystem::of("DB2P", test::Dialect::usual(), options, archives))
      .write(values[1]);
  return 0;
} catch (const std::exception& error) {
  std::cerr << "make-site: " << error.what() << "\n";
  return 2;
}
