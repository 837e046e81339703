#include <fmt/format.h>

#include "tests/support/site_fixture.h"

namespace arclog::test {
namespace {

class RecoveryTest : public SiteTest {
 protected:
  json prepare(int code, std::vector<std::string> options) {
    std::filesystem::remove_all("out");
    options.insert(options.begin(), {"dr-prep", "--archives", "logs", "-o", "out", "--bsds"});
    json plan = report(code, options);
    EXPECT_EQ(std::filesystem::exists("out"), code == 0);
    return plan;
  }

  std::string refusal(int code, const std::vector<std::string>& options) {
    return prepare(code, options)["obstacles"].dump();
  }

  /// The second member's log is the longer.
  static std::array<Subsystem, 2> group(const Dialect& dialect = Dialect::usual()) {
    std::array members{subsystem("DB1A", 1, dialect), subsystem("DB2A", 2, dialect)};
    for (Subsystem& member : members) {
      member.members = {"DB1A", "DB2A"};
      member.write("logs");
    }
    return members;
  }

  const std::string map_ = "logs/DB2P.dsnju004.txt";
  const std::string first_ = "logs/DB1A.dsnju004.txt";
  const std::string second_ = "logs/DB2A.dsnju004.txt";
};

TEST_F(RecoveryTest, RestartsOneSubsystemAtTheEndOfItsArchives) {
  for (const Dialect& dialect : {Dialect::usual(), Dialect::basic()}) {
    const Subsystem system = subsystem("DB2P", 0, dialect);
    system.write("logs");
    const json member = prepare(0, {map_})["members"][0];
    const std::string deck = read_text("out/DB2P.dsnju003.txt");
    EXPECT_THAT(
        deck, HasSubstr("CRESTART CREATE,ENDRBA=" + system.rba(system.archives[3].end + 1) + ","));
    EXPECT_THAT(deck, HasSubstr("NEWLOG DSNAME=" + system.dsname(3)));
    EXPECT_THAT(deck, HasSubstr("DELETE DSNAME=DB2P.LOGCOPY2.DS01"));
    ASSERT_EQ(member["in_flight"].size(), system.in_flight.size());
    EXPECT_EQ(member["in_flight"][0], fmt::format("{:020X}", system.in_flight[0]));
    EXPECT_THAT(read_text("out/DB2P.runbook.md"),
                testing::AllOf(HasSubstr("1. Did the active logs survive"), HasSubstr("CDDS"),
                               HasSubstr("[recalled]")));
    import(system.listing());
    expect(0, {"bsds", "apply", "inv.json", "out/DB2P.jcl"});
    EXPECT_EQ(read_text("inv.json"), read_text("out/DB2P.inventory.json"));
  }
}

TEST_F(RecoveryTest, AGroupRestartsBelowItsLowestEnd) {
  for (const Dialect& dialect : {Dialect::usual(), Dialect::basic()}) {
    const std::array members = group(dialect);
    const u64 end = std::min(members[0].archives[3].last_clock, members[1].archives[3].last_clock);
    const std::string wanted = dialect.extended ? fmt::format("ENDLRSN=00{:016X}FF", end - 1)
                                                : fmt::format("ENDLRSN={:012X}", (end >> 16) - 1);
    const json plan = prepare(0, {first_, second_});
    EXPECT_EQ(plan["members"][0]["restart"], wanted);
    EXPECT_THAT(read_text("out/DB2A.dsnju003.txt"), HasSubstr(wanted + ","));
  }
}

TEST_F(RecoveryTest, EveryMemberMustBeAccountedFor) {
  std::array members = group();
  std::filesystem::remove_all("logs");
  members[1].write("logs");
  EXPECT_THAT(refusal(1, {second_}), HasSubstr("DB1A is not accounted for"));
  prepare(0, {second_, "--quiesced", "db1a"});
  write_text(first_, members[0].listing());
  refusal(1, {first_, second_});
  EXPECT_EQ(prepare(0, {first_, second_, "--quiesced", "DB1A"})["members"].size(), 1U);

  members[0].checkpoints.back().shutdown = true;
  members[0].write("logs");
  const json plan = prepare(0, {first_, second_});
  EXPECT_EQ(plan["members"][0]["restart"], nullptr);
  EXPECT_EQ(plan["members"][1]["restart"],
            fmt::format("ENDLRSN=00{:016X}FF", members[1].archives[3].last_clock - 1));
}

TEST_F(RecoveryTest, ACutForeignDamagedOrAbsentArchiveStopsIt) {
  const Subsystem system = subsystem();
  const std::string newest = "logs/" + system.dsname(3);
  system.write("logs");
  std::filesystem::resize_file(newest, system.archives[3].bytes.size() - 4096);
  EXPECT_THAT(refusal(1, {map_}), HasSubstr("cut"));
  write_file(newest, subsystem("DB2P", 0, Dialect::usual(), 9).archives[3].bytes);
  EXPECT_THAT(refusal(3, {map_}), HasSubstr("not one log"));
  std::filesystem::resize_file(newest, 10'000);
  refusal(3, {map_});
  std::filesystem::remove(newest);
  EXPECT_THAT(refusal(1, {map_}), HasSubstr(system.rba(system.archives[3].start)));
  system.write("logs");
  std::filesystem::remove("logs/" + system.dsname(1));
  EXPECT_THAT(refusal(1, {map_}), HasSubstr(system.dsname(1)));
  prepare(0, {map_, "--from-time", time_of(system.archives[3].last_clock)});
  EXPECT_THAT(refusal(1, {map_, "--from-time", "2040-01-01T00:00"}), HasSubstr("--from-time"));
}

TEST_F(RecoveryTest, AnOldListingNeedsTheNewestMessage) {
  const Subsystem system = subsystem();
  system.write("logs");
  Subsystem earlier = system;
  earlier.archives.resize(2);
  earlier.checkpoints.resize(1);
  write_text(map_, earlier.listing());
  EXPECT_THAT(refusal(1, {map_}), HasSubstr("DSNJ003I"));
  write_text("syslog", system.dsnj003i(3));
  prepare(0, {map_, "--messages", "syslog"});
  EXPECT_THAT(read_text("out/DB2P.dsnju003.txt"),
              testing::AllOf(HasSubstr(system.dsname(1)), HasSubstr(system.dsname(2)),
                             HasSubstr("COPY1VOL=T04714")));
  std::filesystem::remove("logs/" + system.dsname(3));
  write_text("syslog", system.dsnj003i(2) + system.dsnj003i(3));
  EXPECT_THAT(refusal(1, {map_, "--messages", "syslog"}), HasSubstr("newest archive is missing"));
}

TEST_F(RecoveryTest, NeedsACheckpointBeforeThePoint) {
  Subsystem system = subsystem();
  system.checkpoints.back().begin -= 1;
  system.write("logs");
  EXPECT_THAT(refusal(1, {map_}), HasSubstr("different logs"));
  system.checkpoints.clear();
  system.write("logs");
  EXPECT_THAT(refusal(1, {map_}), HasSubstr("checkpoint"));
}

TEST_F(RecoveryTest, RecoversToATime) {
  const std::array members = group();
  const u64 clock = members[0].archives[2].last_clock >> 12 << 12;
  EXPECT_EQ(prepare(0, {first_, second_, "--to-time", time_of(clock)})["members"][1]["restart"],
            "ENDLRSN=" + members[0].lrsn(clock));
  EXPECT_THAT(refusal(1, {first_, second_, "--to-time", "2030-01-01T00:00:00+01:00"}),
              HasSubstr("2029-12-31T23:00"));
}

TEST_F(RecoveryTest, TheSiteFileNamesTheRecoverySitesDataSets) {
  subsystem().write("logs");
  write_text("site.toml", R"(job_card = "//RECOVER JOB (1),'DR'"
libraries = ["DB2.SDSNLOAD"]
[bsds]
copy1 = "DR.BSDS01"
copy2 = "DR.BSDS02"
[active_logs]
copy1 = ["DR.LOG1.DS01", "DR.LOG1.DS02"]
copy2 = ["DR.LOG2.DS01", "DR.LOG2.DS02"]
megabytes = 700
)");
  prepare(0, {map_, "--site", "site.toml"});
  EXPECT_THAT(
      read_text("out/DB2P.jcl"),
      testing::AllOf(testing::StartsWith("//RECOVER JOB"), HasSubstr("DSN=DB2.SDSNLOAD"),
                     HasSubstr("SYSUT2   DD DISP=OLD,DSN=DR.BSDS02"), HasSubstr("MEGABYTES(700)"),
                     HasSubstr("NEWLOG DSNAME=DR.LOG2.DS02,COPY2")));
  expect(5, {"dr-prep", "--bsds", map_, "--archives", "logs", "-o", "out"});
  write_text("site.toml", "libraries = [\"A.B,DISP=OLD\"]");
  EXPECT_THAT(expect(3, {"dr-prep", "--bsds", map_, "--archives", "logs", "-o", "o2", "--site",
                         "site.toml"})
                  .errors,
              HasSubstr("line 1"));
}

TEST_F(RecoveryTest, MakesRoomAtMaxarch) {
  const Subsystem system = Subsystem::of("DB2P", Dialect::usual(), {}, 11);
  system.write("logs");
  prepare(0, {map_, "--maxarch", "10"});
  EXPECT_THAT(read_text("out/DB2P.dsnju003.txt"),
              testing::AllOf(HasSubstr("DELETE DSNAME=" + system.dsname(0)),
                             Not(HasSubstr(system.dsname(1)))));
}

}  // namespace
}  // namespace arclog::test
