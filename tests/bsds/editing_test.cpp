#include <fmt/format.h>

#include <thread>

#include "tests/support/site_fixture.h"

namespace arclog::test {
namespace {

constexpr std::string_view kNewLog =
    "NEWLOG DSNAME=DB2P.ARCHLOG1.A0000012,COPY1VOL=V1,UNIT=3390,\n"
    "   STARTRBA=C00000000,ENDRBA=CFFFFFFFF\n";

class DeckTest : public SiteTest {
 protected:
  void SetUp() override {
    SiteTest::SetUp();
    import(Subsystem::on_paper(12).listing());
  }

  std::string apply(int code, std::string_view deck, std::vector<std::string> options = {}) {
    write_text("deck", deck);
    options.insert(options.begin(), {"bsds", "apply", "inv.json", "deck"});
    return expect(code, options).errors;
  }

  json list() { return report(0, {"bsds", "list", "inv.json"}); }
};

TEST_F(DeckTest, RunsEachKindOfStatement) {
  apply(0, std::string(kNewLog) + R"(* A COMMENT
 DELETE DSNAME=DB2P.LOGCOPY1.DS01
 CHECKPT STARTRBA=C00001000,ENDRBA=C00002000,TIME=20270011200000
 HIGHRBA STARTRBA=C00003000,OFFLRBA=CFFFFFFFF,TIME=2027001
 NEWCAT VSAMCAT=NEWCAT
 DDF LOCATION=SITE2,PORT=447,  THE REST IS A COMMENT
     PASSWORD=SESAME
 DATASHR ENABLE
 GROUP GROUPNAM=GRP,GROUPMEM=DB1A,MEMBERID=3
 DELMBR DEACTIV,MEMBERID=3
 CRESTART CREATE,ENDRBA=D00000000,BACKOUT=NO
)");
  const json all = list();
  const json& member = all["members"][0];
  EXPECT_EQ(all["archives"][11]["end_rba"], "00000000000CFFFFFFFF");
  EXPECT_EQ(all["active_logs"].size(), 3U);
  EXPECT_EQ(member["checkpoints"][0]["begin_rba"], "00000000000C00001000");
  EXPECT_EQ(member["highest_written_rba"], "00000000000C00003000");
  EXPECT_EQ(member["catalog"], "NEWCAT");
  EXPECT_EQ(member["ddf"]["PORT"], "447");
  EXPECT_EQ(member["member_records"][0]["state"], "DEACTIVATED");
  EXPECT_EQ(member["restarts"][0]["active"], true);
  EXPECT_THAT(read_text("inv.json"), Not(HasSubstr("SESAME")));
}

TEST_F(DeckTest, FindsTheStatementsInAJob) {
  apply(0,
        fmt::format("{:72}00000100\n//ONE EXEC PGM=IDCAMS\n//SYSIN DD *\n DELETE OTHER.THING\n/*\n"
                    "//TWO EXEC PGM=DSNJU003\n//SYSIN DD *\n{:72}00000200\r\n/*\n",
                    "//JOB1 JOB", "DELETE DSNAME=DB2P.ARCHLOG1.A0000001"));
  EXPECT_EQ(list()["archives"].size(), 21U);
}

TEST_F(DeckTest, ABrokenRuleChangesNothing) {
  const std::string before = read_text("inv.json");
  const std::string first = "DELETE DSNAME=DB2P.ARCHLOG1.A0000001\n";
  for (const auto& [statement, code] : std::initializer_list<std::pair<std::string, int>>{
           {replaced(std::string(kNewLog), "C00000000", "C00000400"), 3},
           {replaced(std::string(kNewLog), "CFFFFFFFF", "BFFFFFFFF"), 3},
           {replaced(std::string(kNewLog), ",UNIT=3390", ""), 3},
           {replaced(std::string(kNewLog), "A0000012,COPY1VOL=V1", "A0000011,COPY1VOL=ARC001"), 5},
           {"DELETE DSNAME=NOT.THERE", 1},
           {"CRESTART CREATE,ENDRBA=BFFFFFFFF", 3},
           {"CRESTART CREATE,ENDRBA=B00000000,ENDTIME=2027001", 3},
           {"CRESTART CREATE,ENDTIME=20273661200000", 3},
           {"CRESTART CREATE,", 3},
           {"NEWCAT VSAMCAT=A,VSAMCAT=B", 3},
           {"RENAME DSNAME=A", 3}}) {
    EXPECT_THAT(apply(code, first + statement), HasSubstr("line 2")) << statement;
  }
  apply(0, first, {"--dry-run"});
  EXPECT_EQ(read_text("inv.json"), before);
}

TEST_F(DeckTest, WarnsOfAGapAndOfAWrap) {
  EXPECT_THAT(apply(0, "DELETE DSNAME=DB2P.ARCHLOG2.A0000001"), Not(HasSubstr("gap")));
  EXPECT_THAT(apply(0, "DELETE DSNAME=DB2P.ARCHLOG2.A0000005"),
              HasSubstr("gap in copy 2 at RBA 00000000000500000000"));
  EXPECT_THAT(apply(0, kNewLog, {"--maxarch", "11"}),
              HasSubstr("wraps and loses DB2P.ARCHLOG1.A0000001"));
}

TEST_F(DeckTest, DeletesOneVolumeOrAll) {
  for (const char volume : {'C', 'D', 'E'}) {
    apply(0, replaced(replaced(std::string(kNewLog), "V1", {&volume, 1}), "RBA=C",
                      fmt::format("RBA={}", volume)));
  }
  apply(0, "DELETE DSNAME=DB2P.ARCHLOG1.A0000012,COPY1VOL=E");
  EXPECT_EQ(list()["archives"].size(), 24U);
  apply(0, "DELETE DSNAME=DB2P.ARCHLOG1.A0000012");
  EXPECT_EQ(list()["archives"].size(), 22U);
}

TEST_F(DeckTest, EditorsAtOnceLoseNoChange) {
  std::vector<std::jthread> editors;
  for (int number = 1; number <= 8; ++number) {
    const std::string deck = fmt::format("deck{}", number);
    write_text(deck, fmt::format("DELETE DSNAME=DB2P.ARCHLOG1.A000000{}", number));
    editors.emplace_back([deck] {
      FileSystem files;
      std::ostringstream errors;
      cli::Context context{files, 0, 1, errors};
      EXPECT_EQ(cli::run({"bsds", "apply", "inv.json", deck}, context), 0) << errors.str();
    });
  }
  editors.clear();
  EXPECT_EQ(list()["archives"].size(), 14U);
}

TEST_F(DeckTest, ARenamingCanBeRepeatedOnTheHost) {
  std::filesystem::copy_file("inv.json", "host.json");
  expect(0, {"bsds", "rename", "inv.json", "--from", "DB2P.ARCHLOG2", "--to",
             "OFFSITE.A2345678.B2345678.C2345678", "--copy", "1", "--deck", "out"});
  const json archives = list()["archives"];
  ASSERT_EQ(archives.size(), 11U);
  EXPECT_EQ(archives[0]["dsname"], "OFFSITE.A2345678.B2345678.C2345678.A0000001");
  EXPECT_EQ(archives[0]["copy"], 1);
  std::istringstream lines(read_text("out"));
  for (std::string line; std::getline(lines, line);) {
    EXPECT_LE(line.size(), 71U);
  }
  expect(0, {"bsds", "apply", "host.json", "out"});
  EXPECT_EQ(read_text("host.json"), read_text("inv.json"));
}

class AddArchiveTest : public SiteTest {
 protected:
  void SetUp() override {
    SiteTest::SetUp();
    system_.write(".");
    import(system_.listing());
  }

  json newest() { return report(0, {"bsds", "list", "inv.json"})["archives"][3]; }

  Subsystem system_ = subsystem("DB1A", 1);
  std::string name_ = system_.dsname(3);
};

TEST_F(AddArchiveTest, TakesTheRangesFromTheFileOnce) {
  expect(0, {"compress", "--rm", name_});
  EXPECT_THAT(expect(0, {"bsds", "add-archive", "inv.json", name_ + ".arcz"}).errors,
              HasSubstr("inherited from " + system_.dsname(2)));
  const json entry = newest();
  EXPECT_EQ(entry["dsname"], name_);
  EXPECT_EQ(entry["start_rba"], system_.rba(system_.archives[3].start));
  EXPECT_EQ(entry["end_lrsn"], system_.lrsn(system_.archives[3].last_clock));
  const std::string once = read_text("inv.json");
  const std::string job =
      expect(0, {"bsds", "add-archive", "inv.json", name_ + ".arcz", "--jcl", "-"}).output;
  EXPECT_EQ(read_text("inv.json"), once);
  EXPECT_THAT(job, testing::AllOf(HasSubstr("DB1A.ARCHLOG1.B0004714"),
                                  HasSubstr("DSN=DB1A.ARCHLOG1.C0004714"),
                                  HasSubstr("NEWLOG DSNAME=" + name_)));
}

TEST_F(AddArchiveTest, TakesAMessageAlone) {
  write_text("other", Subsystem::on_paper(2).dsnj003i(1));
  expect(1, {"bsds", "add-archive", "inv.json", "other"});
  write_text("syslog", "IEF403I STARTED\n" + system_.dsnj003i(3));
  expect(0, {"bsds", "add-archive", "inv.json", "syslog"});
  EXPECT_EQ(newest()["volume"], "T04714");
  EXPECT_EQ(newest()["catalogued"], false);
  EXPECT_EQ(newest()["end_rba"], system_.rba(system_.archives[3].end));
}

TEST_F(AddArchiveTest, NeverGuessesATapeVolume) {
  import(replaced(system_.listing(), "UNIT=SYSDA", "UNIT=TAPE"));
  expect(2, {"bsds", "add-archive", "inv.json", name_});
  expect(0, {"bsds", "add-archive", "inv.json", name_, "--volume", "t99999", "--unit", "tape"});
  EXPECT_EQ(newest()["volume"], "T99999");
}

TEST_F(AddArchiveTest, RefusesACutOrForeignFile) {
  const std::string before = read_text("inv.json");
  std::filesystem::resize_file(name_, std::filesystem::file_size(name_) - 4096);
  EXPECT_THAT(expect(5, {"bsds", "add-archive", "inv.json", name_}).errors, HasSubstr("cut"));
  write_file(name_, subsystem("DB1A", 1, Dialect::usual(), 7).archives[3].bytes);
  expect(5, {"bsds", "add-archive", "inv.json", name_});
  EXPECT_EQ(read_text("inv.json"), before);
}

}  // namespace
}  // namespace arclog::test
