#include "tests/support/vault_fixture.h"

namespace arclog::test {
namespace {

class Space : public VaultTest {
 protected:
  static u64 sum(const json& shares, const char* key, int copy) {
    u64 total = 0;
    for (const json& share : shares) {
      total += share["copy"] == copy ? share[key].get<u64>() : 0;
    }
    return total;
  }

  const Subsystem system = Subsystem::of("DB2P", Dialect::usual(), {.size = kMiB, .days = 10}, 8);
};

TEST_F(Space, EveryBreakdownAddsUpForEachCopy) {
  EXPECT_EQ(vault_report(0, {"space"})["archives"], 0);
  offload_all(system, 2);
  const json space = vault_report(0, {"space"});
  u64 stored_size = 0;
  for (const std::string& name : stored_names()) {
    stored_size += fs::file_size(stored(name));
  }
  const u64 size = system.archives.back().end + 1 - system.archives[0].start;
  EXPECT_EQ(space["archives"], 16);
  EXPECT_EQ(space["size"], 2 * size);
  EXPECT_EQ(space["stored_size"], stored_size);
  for (const char* section : {"members", "days", "record_types"}) {
    EXPECT_EQ(sum(space[section], "size", 2), size) << section;
    EXPECT_EQ(sum(space[section], "stored_size", 1) + sum(space[section], "stored_size", 2),
              stored_size);
  }
  EXPECT_EQ(sum(space["objects"], "records", 1), sum(space["record_types"], "records", 1));
  EXPECT_THAT(space["objects"].dump(), HasSubstr("BANKDB.ACCOUNT"));
}

TEST_F(Space, TheWindowStartsAfterTheLastGap) {
  offload_all(system);
  const auto growth = [&] {
    return vault_report(0, {"space"})["growth"]["size_per_day"].get<double>();
  };
  const double before = growth();
  fs::remove(stored(system.dsname(1)));
  fs::remove(stored(system.dsname(2)));
  EXPECT_GT(growth(), before * 0.8);
  const json window = vault_report(0, {"space"})["windows"].at(0);
  EXPECT_EQ(window["start_rba"], system.rba(system.archives[3].start));
  EXPECT_EQ(window["start_time"], time_of(system.archives[3].first_clock));
  EXPECT_EQ(window["gaps"], 1);
}

TEST_F(Space, AListingAloneGivesTheGrowthAndTheWrap) {
  const Subsystem hourly = Subsystem::on_paper(241);
  write_text("map.txt", hourly.listing());
  const json space =
      report(0, {"space", "--bsds", "map.txt", "--maxarch", "480", "--keep-days", "3"});
  constexpr double kDaily = 2.0 * 24 * (u64{4} << 30);
  EXPECT_EQ(space["archives"], 480);
  EXPECT_TRUE(space["stored_size"].is_null());
  EXPECT_NEAR(space["growth"]["size_per_day"].get<double>(), kDaily, kDaily / 1000);
  EXPECT_NEAR(space["retentions"][0]["size"].get<double>(), 3 * kDaily, kDaily / 100);
  EXPECT_EQ(space["windows"][0]["maxarch"]["wraps"].get<std::string>().substr(0, 10),
            time_of(Subsystem::on_paper(480).archives.back().last_clock).substr(0, 10));
}

TEST_F(Space, NamesStayTextInEveryOutput) {
  offload_all(system);
  write_text(
      "catalog.csv",
      "Indexes\r\n\r\ndbid;PSID;TbName\r\n305.0; 9;\"=<b>\"\"x\"\"\\\"\r\n;;\r\n(1 row)\r\n");
  const auto output = [&](const char* format) {
    return vault(0, {"space", format, "--catalog", "catalog.csv"}).output;
  };
  EXPECT_THAT(output("--csv"), HasSubstr(R"(object,"'=<b>""x""\",)"));
  EXPECT_THAT(output("--html"), HasSubstr("=&#60;b&#62;&#34;x&#34;"));
  EXPECT_THAT(output("--prometheus"), HasSubstr(R"(object="=<b>\"x\"\\")"));
  write_text("catalog.csv", "DBID,PSID,TBNAME\n1,2,A\n1,two,B\n");
  EXPECT_THAT(vault(3, {"space", "--catalog", "catalog.csv"}).errors, HasSubstr("line 3: PSID"));
}

TEST_F(Space, AnEstimateComesFromASample) {
  fs::create_directory("logs");
  fs::current_path("logs");
  write_wal(1, 250);
  fs::current_path("..");
  const json estimate = report(0, {"space", "--estimate", "logs"});
  EXPECT_LT(estimate["sampled_size"].get<u64>(), estimate["size"].get<u64>() / 2);
  offload({"logs"});
  const auto actual = vault_report(0, {"space"})["stored_size"].get<double>();
  EXPECT_NEAR(estimate["stored_size"].get<double>(), actual, actual / 10);
}

}  // namespace
}  // namespace arclog::test
