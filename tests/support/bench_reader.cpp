// bench-reader forward|backward|record|interval THREADS LOGS...: scans a log through the library,
// or prints the median and the worst time, in microseconds, for reads at random RBAs.
#include <arclog/reader.h>

#include <algorithm>
#include <iostream>
#include <random>

namespace {

namespace api = arclog::api;

void time_random_reads(api::Reader& reader, unsigned flags) {
  const auto low_bytes = [](const arclog_point& point) {
    return std::stoull(api::to_string(point).substr(4), nullptr, 16);
  };
  const auto first = low_bytes(reader.get().rba);
  reader.seek({.flags = ARCLOG_BACKWARD});
  std::uniform_int_distribution positions(first, low_bytes(reader.get().rba));
  std::mt19937_64 random(first);
  std::vector<std::chrono::microseconds> times;
  while (times.size() < 201) {
    arclog_point point{};
    for (auto at = sizeof point.bytes, rest = static_cast<std::size_t>(positions(random));
         rest != 0; rest >>= 8) {
      point.bytes[--at] = static_cast<std::uint8_t>(rest);
    }
    const auto start = std::chrono::steady_clock::now();
    reader.seek({.start = api::rba(point), .flags = flags});
    if (reader.get().status != ARCLOG_OK) {
      throw std::runtime_error(reader.message());
    }
    times.push_back(std::chrono::duration_cast<std::chrono::microseconds>(
        std::chrono::steady_clock::now() - start));
  }
  std::ranges::sort(times);
  std::cout << times[times.size() / 2].count() << " " << times.back().count() << "\n";
}

}  // namespace

int main(int count, char** words) try {
  if (count < 4) {
    throw std::invalid_argument(
        "usage: bench-reader forward|backward|record|interval THREADS LOGS...");
  }
  const std::string mode = words[1];
  api::Reader reader({words + 3, words + count},
                     {.flags = mode == "backward" ? unsigned{ARCLOG_BACKWARD} : 0U},
                     {.threads = static_cast<unsigned>(std::stoul(words[2]))});
  if (mode == "record" || mode == "interval") {
    time_random_reads(reader, mode == "interval" ? unsigned{ARCLOG_INTERVALS} : 0U);
    return 0;
  }
  std::size_t bytes = 0;
  while (const api::Result result = reader.get()) {
    bytes += result.length;
  }
  std::cout << bytes << "\n";
  return 0;
} catch (const std::exception& error) {
  std::cerr << "bench-reader: " << error.what() << "\n";
  return 2;
}
