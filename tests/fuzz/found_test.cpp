#include "codec/base/folder.h"
#include "tests/fuzz/targets.h"
#include "tests/support/cli_fixture.h"

namespace arclog::test {
namespace {

// Each file is named TARGET-WHAT, and once broke that target.
TEST(Fuzzing, WhatWasFoundStaysFixed) {
  size_t count = 0;
  for (const auto& entry : std::filesystem::directory_iterator(folder_of(__FILE__) / "found")) {
    const std::string name = entry.path().filename();
    EXPECT_NO_THROW(fuzz_targets().at(name.substr(0, name.find('-')))(read_file(entry))) << name;
    ++count;
  }
  EXPECT_GT(count, 0);
}

}  // namespace
}  // namespace arclog::test
