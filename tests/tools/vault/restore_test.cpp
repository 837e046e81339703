#include "tests/support/hooked_files.h"
#include "tests/support/vault_fixture.h"

namespace arclog::test {
namespace {

using testing::ElementsAre;
using Restore = VaultTest;

TEST_F(Restore, OnlyTheEndOfTheLogIsAbsent) {
  const Words names = write_wal(2, 3);
  offload({names[0], names[2]});
  for (const std::string& name :
       {segment(1, 1), segment(1, 5), segment(2, 3), std::string("00000002.history")}) {
    vault(1, {"restore", name, "out"});
  }
  EXPECT_THAT(vault(200, {"restore", names[1], "out"}).errors, HasSubstr("before and after"));
  EXPECT_THAT(vault(1, {"verify"}).output, HasSubstr("timeline 1 lacks " + names[1]));
  fs::create_symlink("nowhere", stored(segment(1, 5)));
  vault(200, {"restore", segment(1, 5), "out"});
  EXPECT_FALSE(fs::exists("out"));
}

TEST_F(Restore, EveryOtherFailureIs200) {
  const Words names = write_wal(1, 2);
  offload(names);
  vault(200, {"restore", names[0]});
  vault(200, {"restore", names[0], "out", "--mistyped"});
  vault(200, {"restore", names[0], "absent/out"});
  vault(200, {"restore", segment(1, 9), "out", "--source", "mistyped"});
  expect(200, {"restore", names[0], "out"});
  expect(200, {"--vault", "V", "restore", names[0], "out"});
  fs::copy(stored(names[0]), stored(segment(1, 3)));
  vault(200, {"restore", segment(1, 3), "out"});
  spoil(stored(names[1]), 200);
  vault(200, {"restore", names[1], "out"});
  EXPECT_FALSE(fs::exists("out"));

  for (const std::string& name : {names[0], segment(1, 9)}) {
    for (int victim = 0, calls = 1; victim < calls; ++victim) {
      calls = 0;
      std::string failed;
      HookedFiles files(
          [&](const std::string& call) { return calls++ == victim ? (failed = call, EIO) : 0; });
      const int code = run_with(files, on_vault({"restore", name, "out", "-T1"})).code;
      calls = code == 200 ? victim + 2 : calls;
      EXPECT_TRUE(code == 200 || failed == "close" || failed.empty()) << failed;
      EXPECT_EQ(fs::remove("out"), code == 0);
    }
  }
}

TEST_F(Restore, TheWayToALaterTimelineHasNoHoles) {
  const Words first = write_wal(1, 4);
  const Words second = write_wal(4, 3, {.seed = 2, .timeline = 2});
  offload({first[0], first[1], second[1], second[2]});
  vault(200, {"restore", "00000002.history", "out"});
  EXPECT_THAT(vault(1, {"verify"}).output, HasSubstr("00000002.history is missing"));
  write_text("00000002.history", "1\t0/40A28\tno recovery target specified\n");
  offload({"00000002.history"});
  vault(200, {"restore", first[2], "out"});
  vault(200, {"restore", second[0], "out"});
  vault(1, {"restore", first[3], "out"});
  vault(1, {"restore", segment(2, 3), "out"});
  EXPECT_EQ(vault_report(1, {"verify"})["findings"].size(), 2);
  offload({first[2], second[0]});
  vault(0, {"verify"});
}

TEST_F(Restore, SegmentsAreDecodedAheadAndChecked) {
  const Words names = write_wal(1, 7);
  offload(names);
  const auto ahead = [] { return std::distance(fs::directory_iterator(".arclog-ahead"), {}); };
  vault(0, {"restore", names[0], "RECOVERYXLOG"});
  EXPECT_EQ(ahead(), 4);
  spoil(".arclog-ahead/" + names[1], 5000);
  spoil(stored(names[2]), 200);
  for (const std::string& name : {names[1], names[2], names[3]}) {
    vault(0, {"restore", name, "RECOVERYXLOG"});
    EXPECT_TRUE(read_file("RECOVERYXLOG") == read_file(name));
  }
  EXPECT_EQ(ahead(), 3);
  vault(1, {"restore", segment(1, 8), "RECOVERYXLOG"});
  vault(0, {"restore", names[4], "elsewhere"});
  EXPECT_FALSE(fs::exists(".arclog-ahead"));
}

TEST_F(Restore, ARangeIsStagedFromEitherCopy) {
  const Subsystem system = subsystem();
  offload_all(system, 2);
  const auto staged = [&](int code, const std::string& from, const std::string& to) {
    fs::remove_all("out");
    fs::create_directory("out");
    vault(code, {"restore", "--from", from, "--to", to, "-o", "out"});
    std::set<size_t> found;
    for (size_t at = 0; at < system.archives.size(); ++at) {
      for (const unsigned copy : {1U, 2U}) {
        if (read_file("out/" + system.dsname(at, copy)) == system.archives[at].bytes) {
          EXPECT_TRUE(found.insert(at).second);
        }
      }
    }
    return found;
  };
  const SimulatedArchive& second = system.archives[1];
  const SimulatedArchive& third = system.archives[2];
  EXPECT_THAT(staged(0, system.rba(second.start), system.rba(second.end)), ElementsAre(1));
  EXPECT_THAT(staged(0, system.rba(second.end), system.rba(third.start)), ElementsAre(1, 2));
  EXPECT_THAT(staged(0, time_of(second.last_clock - 50'000), time_of(third.first_clock + 50'000)),
              ElementsAre(1, 2));
  EXPECT_THAT(staged(1, "2031-01-01T00:00Z", "2032-01-01T00:00Z"), ElementsAre());
  EXPECT_THAT(staged(200, "1000", system.rba(second.end)), ElementsAre(0, 1));
  spoil(stored(system.dsname(1)), 200);
  fs::remove(stored(system.dsname(2)));
  EXPECT_THAT(staged(0, "0", system.rba(third.end)), ElementsAre(0, 1, 2));
  fs::remove(stored(system.dsname(2, 2)));
  EXPECT_THAT(staged(200, "0", "2031-01-01T00:00Z"), ElementsAre(0, 1, 3));
  staged(200, time_of(third.first_clock + 50'000), time_of(third.last_clock - 50'000));
}

}  // namespace
}  // namespace arclog::test
