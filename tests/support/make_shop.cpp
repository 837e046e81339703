// make-shop FOLDER ORDERS [WORKLOAD [FORMAT [FILES]]]: writes the simulated log of a shop. shop.h
// names the workloads and the formats.
#include <iostream>

#include "tests/support/shop.h"

int main(int count, char** values) try {
  if (count < 3 || count > 6) {
    throw std::invalid_argument("usage: make-shop FOLDER ORDERS [WORKLOAD [FORMAT [FILES]]]");
  }
  arclog::test::write_shop(values[1], {.format = count > 4 ? values[4] : "db2z",
                                       .workload = count > 3 ? values[3] : "trade",
                                       .orders = static_cast<arclog::u32>(std::stoul(values[2])),
                                       .files = count > 5 ? std::stoul(values[5]) : 1});
  return 0;
} catch (const std::exception& error) {
  std::cerr << "make-shop: " << error.what() << "\n";
  return 2;
}
