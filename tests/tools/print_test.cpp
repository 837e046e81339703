#include "tests/support/vault_fixture.h"

namespace arclog::test {
namespace {

class Print : public VaultTest {
 protected:
  void SetUp() override {
    VaultTest::SetUp();
    system.write("logs");
  }

  std::vector<json> lines(Words options) {
    options.insert(options.begin(), {"print", "logs", "--json"});
    std::istringstream text(expect(0, options).output);
    std::vector<json> all;
    for (std::string line; std::getline(text, line);) {
      all.push_back(json::parse(line));
    }
    return all;
  }

  const BankOptions bank{.size = 300 * kKiB, .tellers = 2, .checkpoints = 3};
  const Db2zWriter log = bank_log(Dialect::usual(), bank);
  const Subsystem system = Subsystem::of("DB2P", Dialect::usual(), bank, 3);
};

TEST_F(Print, JsonHasEachRecordsHeader) {
  const std::vector<json> all = lines({});
  ASSERT_EQ(all.size(), log.records().size());
  for (size_t at = 0; at < all.size(); at += 37) {
    const WrittenRecord& record = log.records()[at];
    EXPECT_EQ(all[at]["rba"], system.rba(log.start_rba() + record.offset));
    EXPECT_EQ(all[at]["lrsn"], system.lrsn(record.clock));
    EXPECT_EQ(all[at]["time"], time_of(record.clock));
    EXPECT_EQ(all[at]["type"].get<std::string>() + all[at]["subtype"].get<std::string>(),
              fmt::format("{:08X}", record.type));
    EXPECT_EQ(all[at]["urid"], system.rba(record.urid));
    EXPECT_EQ(all[at]["length"], record.length);
  }
}

TEST_F(Print, FiltersAndSysinSelectAlike) {
  std::vector<json> wanted = lines({});
  std::erase_if(wanted, [](const json& it) {
    return it.value("obid", "") != "0007" || it["type"] != "0600";
  });
  ASSERT_GT(wanted.size(), 100);
  EXPECT_EQ(lines({"--dbid", "0x131", "--obid", "7,99", "--type", "600"}), wanted);
  wanted.resize(20);
  write_text("job",
             fmt::format("//STEP1 EXEC PGM=DSN1LOGP\r\n//SYSIN DD *\r\n{:72}00010000\r\n obid (7) "
                         "DATAONLY(YES)\r\n/*\r\n",
                         " RBAEND(" + wanted.back()["rba"].get<std::string>() + "),DBID(0131)"));
  EXPECT_EQ(lines({"--sysin", "job"}), wanted);
  write_text("job", "DBID(131)\nCHECK(DATA)\n");
  EXPECT_THAT(expect(2, {"print", "logs", "--sysin", "job"}).errors, HasSubstr("line 2"));
}

TEST_F(Print, APlanSelectsWholeUnitsEvenFromTheMiddle) {
  const std::vector<json> maintain = lines({"--plan", "maint*", "--connection", "CICS"});
  EXPECT_EQ(maintain.size() + lines({"--plan", "PAYMENTS"}).size() + lines({"--urid", "0"}).size(),
            log.records().size());
  std::vector<json> backward = lines({"--plan", "MAINTAIN", "--backward"});
  std::ranges::reverse(backward);
  EXPECT_EQ(backward, maintain);
  EXPECT_EQ(lines({"--plan", "MAINTAIN", "--from", maintain.at(1)["rba"]}).size(),
            maintain.size() - 1);
}

TEST_F(Print, TheSummaryHasUnitsCheckpointsAndQuietPoints) {
  const u64 from = log.start_rba() + 50'000;
  std::set<u64> open;
  Words quiet;
  size_t aborted = 0;
  for (const WrittenRecord& record : log.records()) {
    const u64 rba = log.start_rba() + record.offset;
    aborted += record.type == 0x0020'0040 && rba >= from ? 1 : 0;
    if (record.type == 0x0020'0001) {
      open.insert(record.urid);
    } else if ((record.type == 0x0020'0010 || record.type == 0x0020'0040) &&
               open.erase(record.urid) != 0 && open.empty() && rba >= from) {
      quiet.push_back(system.rba(rba));
    }
  }
  const json summary = report(0, {"print", "logs", "--summary", "--from", system.rba(from)});
  EXPECT_EQ(summary["aborted"], aborted);
  EXPECT_EQ(summary["inflight"].size(), open.size());
  EXPECT_EQ(summary["checkpoints"].size(), 2);
  EXPECT_EQ(summary["units"][0]["complete"], false);
  EXPECT_EQ(summary["units"][0]["connection_type"], "CICS");
  Words found;
  for (const json& point : summary["quiet_points"]) {
    found.push_back(point["after_rba"]);
  }
  EXPECT_FALSE(quiet.empty());
  EXPECT_EQ(found, quiet);
}

TEST_F(Print, ConvertGoesBothWays) {
  EXPECT_EQ(report(0, {"convert", "00DAC4A5778955AF0200", "--zone", "+08:00"})["time"],
            "2021-12-16T10:19:52.316250+08:00");
  EXPECT_EQ(
      report(0, {"convert", "2016-12-02 22:26:00", "--zone", "America/Chicago"})["basic_lrsn"],
      "D1BC9BC5FA60");
  const Words clock{"--delta", "000053402130", "--leap-seconds", "27"};
  Words there{"convert", "2026-11-17T14:47:52.000001Z"};
  there.append_range(clock);
  Words back = there;
  back[1] = report(0, there)["lrsn"];
  EXPECT_EQ(report(0, back)["time"], there[1]);
  EXPECT_EQ(report(0, {"convert", back[1]})["time"], "2026-11-17T21:00:46.387649Z");
  expect(2, {"convert", "2026-10-25T02:30", "--zone", "Europe/Berlin"});
  expect(2, {"convert", "2026-10-25T02:30", "--zone", "Nowhere"});

  const WrittenRecord& record = log.records()[1000];
  EXPECT_EQ(report(0, {"convert", "lrsn:" + system.lrsn(record.clock - 1), "logs"})[0]["rba"],
            system.rba(log.start_rba() + record.offset));
  expect(1, {"convert", "2020-01-01T00:00Z", "logs"});
  expect(1, {"convert", "2040-01-01T00:00Z", "logs"});
}

TEST_F(Print, TheDoctorShowsNoData) {
  const std::string path = "logs/" + system.dsname(0);
  EXPECT_EQ(
      report(0, {"doctor", path})["layout"]["continuation prefix"].get<std::string>().substr(0, 7),
      "8 bytes");
  EXPECT_THAT(
      expect(0, {"doctor", path}).output,
      testing::AllOf(Not(HasSubstr("BANKDB")), Not(HasSubstr("PAYMENTS")), Not(HasSubstr("DB2P"))));
  spoil(path, 8192, 4096);
  EXPECT_LT(report(3, {"doctor", path})["parsed_percent"].get<double>(), 99);
}

}  // namespace
}  // namespace arclog::test
