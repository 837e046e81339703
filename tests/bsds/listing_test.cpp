#include <fmt/format.h>

#include "tests/support/site_fixture.h"

namespace arclog::test {
namespace {

constexpr std::string_view kSections = R"(1     CONDITIONAL RESTART CONTROL RECORD
 CRCR IDENTIFIER 0002
   USE COUNT    1
   RECORD STATUS
     CRCR NOT ACTIVE
   PROCESSING STATUS
     FORWARD = YES
     BACKOUT = NO
   STARTRBA      NOT SPECIFIED
   ENDRBA        00000000000000A00000
   FIRST LOG RECORD RBA   00000000000000000000
0**** DISTRIBUTED DATA FACILITY ****
        COMMUNICATION RECORD
-LOCATION=DALLAS IPNAME=(NULL) PORT=446 SPORT=NULL RPORT=5001
 LUNAME=LU1 PASSWORD=SESAME GENERICLU=(NULL)
0   A SECTION FROM A LATER RELEASE
    WITH A VALUE   42
)";

std::string each_line(const std::string& text,
                      const std::function<std::string(std::string)>& change) {
  std::istringstream lines(text);
  std::string result;
  for (std::string line; std::getline(lines, line);) {
    result += change(line);
  }
  return result;
}

class ListingTest : public SiteTest {
 protected:
  std::string inventory_of(const std::string& text) {
    import(text);
    return read_text("inv.json");
  }

  Outcome refusal(const std::string& text) {
    write_text("bad.txt", text);
    return expect(3, {"bsds", "list", "bad.txt"});
  }
};

TEST_F(ListingTest, ListsBothCopiesAtEitherWidth) {
  for (const Dialect& dialect : {Dialect::usual(), Dialect::basic()}) {
    const Subsystem system = subsystem("DB1A", 1, dialect);
    write_text("map.txt", system.listing());
    const json archives = report(0, {"bsds", "list", "map.txt"})["archives"];
    ASSERT_EQ(archives.size(), 6U);
    const SimulatedArchive& last = system.archives[2];
    EXPECT_EQ(archives[5]["dsname"], system.dsname(2, 2));
    EXPECT_EQ(archives[5]["copy"], 2);
    EXPECT_EQ(archives[5]["volume"], "ARC002");
    EXPECT_EQ(archives[5]["unit"], "SYSDA");
    EXPECT_EQ(archives[5]["end_rba"], fmt::format("{:020X}", last.end));
    EXPECT_EQ(archives[5]["start_lrsn"], fmt::format("00{:016X}00", last.first_clock));
    EXPECT_EQ(archives[5]["end_lrsn"],
              dialect.extended ? system.lrsn(last.last_clock)
                               : fmt::format("00{}FFFFFF", system.lrsn(last.last_clock)));
  }
}

TEST_F(ListingTest, EveryWayOfSavingGivesOneInventory) {
  Subsystem system = subsystem("DB1A", 1);
  system.sections = kSections;
  const std::string text = system.listing();
  const std::string clean = inventory_of(text);
  EXPECT_EQ(
      inventory_of(each_line(text, [](const std::string& line) { return line.substr(1) + "\n"; })),
      clean);
  EXPECT_EQ(inventory_of(each_line(
                text, [](const std::string& line) { return fmt::format("{:133}\r\n\r\n", line); })),
            clean);
  EXPECT_EQ(inventory_of(replaced(text, "UNIT=SYSDA\n ",
                                  "UNIT=SYSDA\n1   PAGE 7\n START RBA/TIME  END RBA/TIME\n0")),
            clean);
  EXPECT_EQ(inventory_of(replaced(text, " ", "\u00A0")), clean);
  EXPECT_EQ(inventory_of("1 J E S 2  J O B  L O G\n 3 //SYSUT1 DD DSN=DB1A.BSDS01\n" + text +
                         " IEF142I STEP WAS EXECUTED\n"),
            clean);
}

TEST_F(ListingTest, ReadsABinaryDownload) {
  const std::string text = Subsystem::on_paper(3).listing();
  const std::string clean = inventory_of(text);
  const std::string records =
      each_line(text, [](const std::string& line) { return fmt::format("{:133}", line); });
  write_text("fixed.txt", records);
  // NOLINTNEXTLINE(bugprone-command-processor, concurrency-mt-unsafe)
  ASSERT_EQ(std::system("iconv -t IBM037 fixed.txt >map.bin"), 0);
  EXPECT_EQ(
      expect(0, {"bsds", "import", "map.bin", "--encoding", "IBM037", "--lrecl", "133", "-o", "-"})
          .output,
      clean);
  EXPECT_THAT(expect(3, {"bsds", "list", "map.bin"}).errors, HasSubstr("--encoding"));
}

TEST_F(ListingTest, APrintedListingReadsBackTheSame) {
  for (const Dialect& dialect : {Dialect::usual(), Dialect::basic()}) {
    Subsystem first = subsystem("DB1A", 1, dialect);
    first.members = {"DB1A", "DB2A"};
    first.sections = dialect.extended ? kSections : "";
    const std::string clean =
        inventory_of(first.listing() + subsystem("DB2A", 2, dialect).listing() +
                     subsystem("DB2P", 0, dialect).listing());
    EXPECT_EQ(json::parse(clean)["members"].size(), 3U);
    EXPECT_EQ(inventory_of(expect(0, {"bsds", "print", "inv.json"}).output), clean);
  }
}

TEST_F(ListingTest, KeepsUnknownSectionsButNoPassword) {
  Subsystem system = Subsystem::on_paper(2);
  system.sections = kSections;
  std::string all = inventory_of(system.listing());
  all += expect(0, {"bsds", "print", "map.txt"}).output;
  all += expect(0, {"bsds", "print", "inv.json"}).output;
  all += inventory_of(replaced(system.listing(), "=SESAME", "=\n1  PAGE 2\n SESAME"));
  EXPECT_THAT(all, HasSubstr("WITH A VALUE   42"));
  EXPECT_THAT(all, Not(HasSubstr("SESAME")));
  const json member = report(0, {"bsds", "list", "map.txt"})["members"][0];
  EXPECT_EQ(member["ddf"]["PORT"], "446");
  EXPECT_EQ(member["restarts"][0]["end_rba"], "00000000000000A00000");
  EXPECT_EQ(member["restarts"][0]["backout"], false);
}

TEST_F(ListingTest, ACutAtAnyLineIsRefused) {
  const std::string text = Subsystem::on_paper(3).listing();
  for (size_t end = text.find('\n'); end + 1 < text.size(); end = text.find('\n', end + 1)) {
    EXPECT_THAT(refusal(text.substr(0, end)).errors, HasSubstr("line "));
  }
  EXPECT_THAT(refusal(text.substr(text.find("0ARCHIVE"))).errors, HasSubstr("line 2"));
}

TEST_F(ListingTest, ABrokenEntryIsReportedWithItsLine) {
  const std::string text = Subsystem::on_paper(3).listing();
  EXPECT_THAT(refusal(replaced(text, " 00000000000100000000", " 0000000000010000000G")).errors,
              HasSubstr("line 16:"));
  EXPECT_THAT(refusal(replaced(text, "DSN=DB2P.ARCHLOG1.A0000002", "")).errors,
              HasSubstr("line 19:"));
  EXPECT_THAT(refusal(replaced(text, "VOL=ARC002", "")).errors, HasSubstr("VOL="));
  EXPECT_THAT(refusal(replaced(text, "A0000001", "A0000001,X")).errors, HasSubstr("data set name"));
}

TEST_F(ListingTest, AnInventoryOfAnotherVersionIsRefused) {
  const std::string saved = inventory_of(Subsystem::on_paper(2).listing());
  EXPECT_THAT(refusal(replaced(saved, "\"version\": 1", "\"version\": 2")).errors,
              HasSubstr("newer"));
  refusal(saved.substr(0, saved.size() / 2));
  expect(5, {"bsds", "import", "map.txt", "-o", "inv.json"});
  expect(2, {"bsds", "import", "map.txt", "-fo", "map.txt"});
}

TEST_F(ListingTest, DiffNamesWhatChanged) {
  import(Subsystem::on_paper(3).listing());
  EXPECT_EQ(expect(0, {"bsds", "diff", "map.txt", "inv.json"}).output, "");
  write_text("later.txt", Subsystem::on_paper(4).listing());
  EXPECT_THAT(expect(1, {"bsds", "diff", "inv.json", "later.txt"}).output,
              HasSubstr("added archive copy 2 DB2P.ARCHLOG2.A0000003"));
}

TEST_F(ListingTest, LocatesByRbaLrsnAndTime) {
  Subsystem system = Subsystem::on_paper(6);
  system.sharing = true;
  write_text("map.txt", system.listing());
  const auto names = [&](int code, std::vector<std::string> range) {
    range.insert(range.begin(), {"bsds", "locate", "map.txt"});
    const json found = report(code, range);
    std::string numbers;
    for (const json& entry : found["archives"]) {
      numbers += entry["copy"] == 1 ? entry["dsname"].get<std::string>().substr(21) : "";
    }
    return numbers + std::string(found["active_logs"].size(), 'a');
  };
  EXPECT_EQ(names(0, {"--at", "2FFFFFFFF"}), "2");
  EXPECT_EQ(names(0, {"--from", "2FFFFFFFF", "--to", "400000000"}), "234");
  EXPECT_EQ(names(0, {"--from", "lrsn:" + system.lrsn(system.archives[3].last_clock)}), "45aa");
  EXPECT_EQ(names(0, {"--at", time_of(system.archives[2].first_clock + (u64{1} << 40))}), "3");
  EXPECT_EQ(names(1, {"--from", "1000", "--to", "100000001"}), "1");
  EXPECT_EQ(names(1, {"--at", "1999-01-01T00:00:00Z"}), "");
}

}  // namespace
}  // namespace arclog::test
