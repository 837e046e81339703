// last-unit LOGS...: prints the RBAs of the newest record's unit, as a backout would visit them.
#include <arclog/reader.h>

#include <iostream>

int main(int count, char** words) try {
  arclog::api::Reader reader({words + 1, words + count}, {.flags = ARCLOG_BACKWARD});
  const arclog_point urid = reader.get().urid;
  reader.seek({.flags = ARCLOG_BACKWARD | ARCLOG_ONE_UNIT, .urid = urid});
  while (const arclog::api::Result result = reader.get()) {
    std::cout << (result.status <= ARCLOG_CUT ? arclog::api::to_string(result.rba)
                                              : reader.message())
              << "\n";
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << "\n";
  return 1;
}
