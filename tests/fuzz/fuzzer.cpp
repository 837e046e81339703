// libFuzzer's entry. FUZZ_TARGET names the target.
#include <cstdlib>

#include "tests/fuzz/targets.h"

extern "C" int LLVMFuzzerTestOneInput(const arclog::u8* data, size_t size) {
  // NOLINTNEXTLINE(concurrency-mt-unsafe)
  static const char* const kName = std::getenv("FUZZ_TARGET");
  static const auto kTarget = arclog::test::fuzz_targets().at(kName != nullptr ? kName : "");
  kTarget({data, size});
  return 0;
}
