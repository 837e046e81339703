#include <gmock/gmock.h>

#include "tests/support/cli_fixture.h"
#include "tests/support/hooked_files.h"
#include "tests/support/memory.h"
#include "tests/support/wal_writer.h"

namespace arclog::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;

class Safety : public CliTest {
 protected:
  void SetUp() override {
    CliTest::SetUp();
    write_file("log", bytes);
  }

  const Buffer bytes = wal_log({.size = 128 * kKiB}).bytes;
};

TEST_F(Safety, TheInputGoesOnlyAfterTheOutputIsDurable) {
  std::vector<std::string> calls;
  HookedFiles files([&](const std::string& call) {
    if (call == "fsync" || call == "rename" || call == "unlink") {
      calls.push_back(call);
    }
    return 0;
  });
  EXPECT_EQ(run_with(files, {"compress", "--rm", "log"}).code, 0);
  EXPECT_THAT(calls, ElementsAre("fsync", "rename", "fsync", "unlink"));
}

TEST_F(Safety, NoFailingCallLosesTheLogOrLeavesAPart) {
  const Buffer archive = compressed(bytes, {.name = "log", .size = bytes.size()});
  for (const bool compresses : {true, false}) {
    int failures = 0;
    for (int victim = 0, calls = 1; victim < calls; ++victim) {
      fs::remove(compresses ? "log.arcz" : "log");
      write_file(compresses ? "log" : "log.arcz", compresses ? bytes : archive);
      calls = 0;
      HookedFiles files([&](const std::string&) { return calls++ == victim ? ENOSPC : 0; });
      const Outcome outcome = run_with(files, {compresses ? "compress" : "decompress", "-T1",
                                               "--rm", compresses ? "log" : "log.arcz"});
      calls = outcome.code != 0 ? victim + 2 : calls;
      failures += outcome.code != 0 ? 1 : 0;
      EXPECT_THAT(outcome.code, testing::AnyOf(0, 4));
      EXPECT_TRUE(fs::exists((outcome.code == 0) == compresses ? "log.arcz" : "log")) << victim;
      for (const std::string& name : listing()) {
        EXPECT_TRUE(read_file(name) == (name == "log" ? bytes : archive))
            << name << " after call " << victim;
      }
    }
    EXPECT_GT(failures, 10);
  }
}

TEST_F(Safety, InterruptedCallsAreRepeated) {
  int calls = 0;
  HookedFiles files([&](const std::string& call) {
    return (call == "read" || call == "write") && ++calls % 2 == 0 ? EINTR : 0;
  });
  EXPECT_EQ(run_with(files, {"compress", "log"}).code, 0);
  EXPECT_TRUE(decompressed(read_file("log.arcz")) == bytes);
}

TEST_F(Safety, AnExistingOutputNeedsForce) {
  write_file("log.arcz", Buffer{1});
  EXPECT_EQ(run({"compress", "--rm", "log"}).code, 5);
  EXPECT_EQ(read_file("log.arcz"), Buffer{1});
  EXPECT_EQ(run({"compress", "-f", "log"}).code, 0);
  EXPECT_TRUE(decompressed(read_file("log.arcz")) == bytes);
}

TEST_F(Safety, AnOutputThatAppearsMeanwhileIsKept) {
  for (const int rename_error : {0, EINVAL}) {
    fs::remove("log.arcz");
    HookedFiles files([&](const std::string& call) {
      if (call == "fsync") {
        write_file("log.arcz", Buffer{1});
      }
      return call == "rename" ? rename_error : 0;
    });
    EXPECT_EQ(run_with(files, {"compress", "--rm", "log"}).code, 5);
    EXPECT_EQ(read_file("log.arcz"), Buffer{1});
    EXPECT_THAT(listing(), ElementsAre("log", "log.arcz"));
  }
}

TEST_F(Safety, ALinkServesWhereRenameCannotRefuse) {
  HookedFiles files([](const std::string& call) { return call == "rename" ? EINVAL : 0; });
  EXPECT_EQ(run_with(files, {"compress", "--rm", "log"}).code, 0);
  EXPECT_THAT(listing(), ElementsAre("log.arcz"));
}

TEST_F(Safety, AnInputThatGrowsMeanwhileIsNotRemoved) {
  for (const char* moment : {"write", "rename"}) {
    HookedFiles files([&](const std::string& call) {
      if (call == moment) {
        std::ofstream("log", std::ios::app) << "more";
      }
      return 0;
    });
    const Outcome outcome = run_with(files, {"compress", "--rm", "log"});
    EXPECT_EQ(outcome.code, 4);
    EXPECT_THAT(outcome.errors, HasSubstr("changed"));
    EXPECT_TRUE(fs::exists("log"));
  }
}

TEST_F(Safety, TheOutputIsNeverMoreOpenThanTheInput) {
  const auto permissions = [](const Path& path) {
    return static_cast<unsigned>(fs::status(path).permissions());
  };
  fs::permissions("log", fs::perms{0440});
  HookedFiles files([&](const std::string& call) {
    for (const std::string& name : call == "write" ? listing() : std::set<std::string>{}) {
      EXPECT_EQ(permissions(name) & 0077, name == "log" ? 0040U : 0U);
    }
    return 0;
  });
  EXPECT_EQ(run_with(files, {"compress", "log"}).code, 0);
  EXPECT_EQ(permissions("log.arcz"), 0440U);
  EXPECT_EQ(fs::last_write_time("log.arcz"), fs::last_write_time("log"));
}

}  // namespace
}  // namespace arclog::test
