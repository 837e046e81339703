#include <chrono>

#include "tests/support/hooked_files.h"
#include "tests/support/vault_fixture.h"

namespace arclog::test {
namespace {

using testing::ElementsAre;

class Expire : public VaultTest {
 protected:
  static Subsystem site(const std::string& name = "DB2P", u16 member = 0) {
    Dialect dialect = Dialect::usual();
    dialect.member = member;
    return Subsystem::of(name, dialect,
                         {.seed = 1U + member, .size = 800 * kKiB, .checkpoints = 23, .days = 400},
                         10);
  }

  size_t would_remove(Words options, int code = 0) {
    options.insert(options.begin(), "expire");
    return vault_report(code, options)["files"].size();
  }

  const Subsystem system = site();
};

TEST_F(Expire, ItNeedsARetentionAFloorAndConsent) {
  offload_all(system);
  vault(2, {"expire", "--keep-count", "2", "--confirm"});
  vault(2, {"expire", "--no-floor", "--confirm"});
  vault(2, {"expire", "--keep-count", "-1", "--no-floor", "--confirm"});
  vault(2, {"expire", "--keep-count", "2", "--floor", system.lrsn(system.archives[2].first_clock),
            "--confirm"});
  vault(2, {"expire", "--keep-count", "2", "--floor", "2127-01-01T00:00Z", "--confirm"});
  EXPECT_THAT(vault(0, {"expire", "--keep-count", "2", "--no-floor"}).output, HasSubstr("Dry run"));
  EXPECT_EQ(stored_names().size(), 10);
}

TEST_F(Expire, ItKeepsJustWhatARestartAtTheFloorNeeds) {
  for (const size_t checkpoints : {size_t{3}, size_t{17}}) {
    const BankOptions options{.size = 400 * kKiB, .tellers = 60, .checkpoints = checkpoints};
    const Subsystem busy = Subsystem::of("BUSY", Dialect::usual(), options, 12);
    const Db2zWriter log = bank_log(Dialect::usual(), options);
    fs::remove_all("V");
    vault(0, {"init"});
    offload_all(busy);
    for (u64 floor = log.start_rba() + 9000; floor < busy.archives.back().start; floor += 21'001) {
      u64 needed = log.start_rba();
      for (const SimulatedCheckpoint& checkpoint : busy.checkpoints) {
        needed = checkpoint.end < floor ? checkpoint.begin : needed;
      }
      std::set<u64> open{needed};
      for (const WrittenRecord& record : log.records()) {
        if (log.start_rba() + record.offset < needed && record.urid != 0) {
          open.insert(record.urid);
          open.erase(record.type == 0x0020'0010 || record.type == 0x0020'0040 ? record.urid : 0);
        }
      }
      EXPECT_EQ(would_remove({"--keep-count", "0", "--floor", busy.rba(floor)}),
                std::ranges::count_if(busy.archives,
                                      [&](const auto& it) { return it.end < *open.begin(); }))
          << busy.rba(floor);
    }
  }
}

TEST_F(Expire, AgeGoesByTheLogsOwnClock) {
  offload_all(system);
  const auto written = std::chrono::sys_days(std::chrono::year{1900} / 1 / 1) +
                       std::chrono::microseconds(system.archives[6].first_clock >> 12);
  const auto days =
      std::chrono::floor<std::chrono::days>(std::chrono::system_clock::now() - written);
  EXPECT_EQ(would_remove({"--keep-days", std::to_string(days.count() - 1), "--no-floor"}),
            would_remove({"--keep-count", "4", "--no-floor"}));
  EXPECT_EQ(would_remove({"--keep-days", "0", "--keep-count", "10", "--no-floor"}), 0);
  vault(0, {"expire", "--keep-days", "0", "--no-floor", "--confirm"});
  EXPECT_THAT(stored_names(), ElementsAre(system.dsname(8), system.dsname(9)));
}

TEST_F(Expire, ALogWhoseRbasWereResetIsLeft) {
  const Subsystem later = Subsystem::of("DB2P", Dialect::usual(), {.size = 200 * kKiB}, 3);
  offload_all(later);
  write_file("DB2P.ARCHLOG1.A0000001", system.archives[8].bytes);
  offload({"DB2P.ARCHLOG1.A0000001"});
  EXPECT_EQ(would_remove({"--keep-count", "1", "--no-floor"}, 5), 0);
}

TEST_F(Expire, OneLrsnServesAGroup) {
  const Subsystem one = site("DB1A", 1);
  offload_all(one);
  offload_all(site("DB2A", 2));
  const std::string rba = one.rba(one.archives[5].start);
  vault(2, {"expire", "--keep-count", "1", "--floor", rba});
  EXPECT_EQ(would_remove({"--keep-count", "1", "--floor", "db1a=" + rba}, 1), 4);
  const json ranges = vault_report(0, {"expire", "--keep-count", "1", "--confirm", "--floor",
                                       "lrsn:" + one.lrsn(one.archives[5].last_clock)})["ranges"];
  EXPECT_EQ(std::ranges::count_if(ranges, [](const json& it) { return it["kind"] == "floor"; }), 2);
  EXPECT_EQ(*stored_names().begin(), one.dsname(4));
  EXPECT_LT(stored_names().size(), 15);
  vault(0, {"verify"});
}

TEST_F(Expire, HoldsAndUnreadableFilesKeepTheLog) {
  offload_all(system);
  const Words all{"--keep-count", "1", "--no-floor"};
  vault(0, {"hold", "add", "audit", "--from", system.dsname(3)});
  EXPECT_EQ(would_remove(all), 2);
  vault(5, {"hold", "add", "audit"});
  vault(0, {"hold", "add", "audit", "-f"});
  EXPECT_EQ(would_remove(all), 0);
  EXPECT_EQ(vault_report(0, {"hold", "list"})[0]["name"], "audit");
  write_text("V/.arclog/holds/audit", "{");
  vault(3, {"expire", "--keep-count", "1", "--no-floor"});
  vault(0, {"hold", "release", "audit"});
  vault(1, {"hold", "release", "audit"});
  EXPECT_EQ(would_remove(all), 8);
  fs::resize_file(stored(system.dsname(7)), 100);
  EXPECT_EQ(would_remove(all, 3), 0);
}

TEST_F(Expire, CompanionsFollowTheirArchivesAndHistoryStays) {
  offload_all(system, 2);
  offload(write_wal(1, 4));
  const Words going{"DB2P.ARCHLOG1.B0004711", "DB2P.ARCHLOG1.B0004711.dsnju004.txt",
                    segment(1, 1) + ".00000028.backup"};
  const Words staying{"DB2P.ARCHLOG1.B0004720", "00000002.history",
                      segment(1, 3) + ".00000028.backup", "notes"};
  for (const Words& names : {going, staying}) {
    for (const std::string& name : names) {
      write_text(name, "# text");
      offload({name, "--parity"});
    }
  }
  vault(0, {"expire", "--keep-count", "1", "--floor", staying[2], "--no-floor", "--confirm",
            "--deck", "deck"});
  EXPECT_THAT(stored_names(), testing::IsSupersetOf(staying));
  EXPECT_EQ(stored_names().size(), staying.size() + 2 + 4);
  const std::string deck = read_text("deck");
  EXPECT_EQ(std::ranges::count(deck, '\n'), 16);
  EXPECT_THAT(deck, HasSubstr("DELETE DSNAME=" + system.dsname(7, 2)));
  vault(0, {"verify"});
}

TEST_F(Expire, NoFailingCallOpensAGapOrPassesAHold) {
  offload_all(Subsystem::of("DB2P", Dialect::usual(),
                            {.size = 150 * kKiB, .tellers = 2, .checkpoints = 13}, 6));
  vault(0, {"hold", "add", "audit", "--from", system.dsname(4)});
  vault(0, {"repair", "--parity"});
  fs::rename("V", "before");
  int failures = 0;
  for (int victim = 0, calls = 1; victim < calls; ++victim) {
    fs::remove_all("V");
    fs::copy("before", "V", fs::copy_options::recursive);
    calls = 0;
    HookedFiles files([&](const std::string&) { return calls++ == victim ? EIO : 0; });
    const int code =
        run_with(files, on_vault({"expire", "--keep-count", "1", "--no-floor", "--confirm", "-T1"}))
            .code;
    calls = code != 0 ? victim + 2 : calls;
    failures += code != 0 ? 1 : 0;
    EXPECT_THAT(stored_names(),
                testing::IsSupersetOf({system.dsname(3), system.dsname(4), system.dsname(5)}));
    EXPECT_TRUE(code != 0 || stored_names().size() == 3) << victim;
    vault(0, {"verify"});
  }
  EXPECT_GT(failures, 30);
}

}  // namespace
}  // namespace arclog::test
