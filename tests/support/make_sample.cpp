// make-sample OUT [MIB [SEED [extended|basic|random]]]: writes a simulated Db2 for z/OS archive
// log.
#include <fstream>
#include <iostream>

#include "tests/support/bank.h"

int main(int count, char** values) try {
  using namespace arclog;
  std::vector<std::string> words{"", "32", "1", "extended"};
  if (count < 2 || count > 5) {
    throw std::invalid_argument("usage: make-sample OUT [MIB [SEED [extended|basic|random]]]");
  }
  std::copy(values + 1, values + count, words.begin());
  const test::BankOptions options{.seed = std::stoull(words[2]),
                                  .size = std::stoull(words[1]) * kMiB};
  const test::Dialect dialect = words[3] == "basic"    ? test::Dialect::basic()
                                : words[3] == "random" ? test::Dialect::random(options.seed)
                                                       : test::Dialect::usual();
  const test::Db2zWriter log = test::bank_log(dialect, options);
  std::ofstream out(words[0], std::ios::binary);
  out.exceptions(std::ios::failbit | std::ios::badbit);
  out << std::string(log.bytes().begin(),
                     log.bytes().begin() + static_cast<std::ptrdiff_t>(options.size))
      << std::flush;
  return 0;
} catch (const std::exception& error) {
  std::cerr << "make-sample: " << error.what() << "\n";
  return 2;
}
