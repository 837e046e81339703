#include <fmt/format.h>

#include "tests/support/site_fixture.h"

namespace arclog::test {
namespace {

using testing::ElementsAre;
using testing::UnorderedElementsAre;

class ReconcileTest : public SiteTest {
 protected:
  /// With all four archives listed.
  void complete() {
    system_.write("logs");
    import(system_.listing());
    expect(0, {"bsds", "add-archive", "inv.json", "logs/" + system_.dsname(3)});
  }

  void apply(const std::string& deck) {
    write_text("deck", deck);
    expect(0, {"bsds", "apply", "inv.json", "deck"});
  }

  std::vector<std::string> kinds(std::vector<std::string> options) {
    options.insert(options.begin(), {"bsds", "reconcile", "--bsds", "inv.json", "--json"});
    const Outcome outcome = run(options);
    const json result = json::parse(outcome.output);
    member_ = result["members"][0];
    std::vector<std::string> found;
    std::ranges::transform(result["findings"], std::back_inserter(found),
                           [](const json& finding) { return finding["kind"]; });
    EXPECT_EQ(outcome.code, found.empty() ? 0 : 1);
    return found;
  }

  Subsystem system_ = subsystem();
  json member_;
};

TEST_F(ReconcileTest, TheRepairDeckAddsTheUnlistedArchive) {
  system_.write("logs");
  import(system_.listing());
  EXPECT_THAT(kinds({"--archives", "logs", "--deck", "repair"}), ElementsAre("unlisted_data_set"));
  EXPECT_EQ(member_["recoverable"]["end_rba"], system_.rba(system_.archives[2].end));
  expect(0, {"bsds", "apply", "inv.json", "repair"});
  EXPECT_THAT(kinds({"--archives", "logs"}), ElementsAre());
  EXPECT_EQ(member_["recoverable"]["start_rba"], system_.rba(system_.archives[0].start));
  EXPECT_EQ(member_["recoverable"]["end_rba"], system_.rba(system_.archives[3].end));
}

TEST_F(ReconcileTest, AGapInBothCopiesEndsTheRecoverableRange) {
  import(Subsystem::on_paper(8).listing());
  apply("DELETE DSNAME=DB2P.ARCHLOG1.A0000003");
  EXPECT_THAT(kinds({}), ElementsAre("gap"));
  EXPECT_EQ(member_["recoverable"]["start_rba"], "00000000000100000000");
  EXPECT_EQ(
      member_["single_copy"],
      json::parse(
          R"([{"copy": 2, "start_rba": "00000000000300000000", "end_rba": "000000000003FFFFFFFF"}])"));
  apply("DELETE DSNAME=DB2P.ARCHLOG2.A0000003");
  EXPECT_THAT(kinds({}), ElementsAre("gap"));
  EXPECT_EQ(member_["recoverable"]["start_rba"], "00000000000400000000");
}

TEST_F(ReconcileTest, OnlyAWholeListcatProvesADataSetGone) {
  const Subsystem paper = Subsystem::on_paper(5);
  import(paper.listing());
  write_text("cat", paper.listcat());
  EXPECT_THAT(kinds({"--listcat", "cat"}), ElementsAre());
  const std::string without =
      replaced(paper.listcat(), "DB2P.ARCHLOG1.A0000001", "DB2P.SOMETHING.ELSE");
  for (const auto& [text, deck] : std::initializer_list<std::pair<std::string, std::string>>{
           {without, "DELETE DSNAME=DB2P.ARCHLOG1.A0000001"},
           {replaced(paper.listcat(), ".A0000004", ".NOT.YET"), ""},
           {without.substr(0, without.find("THE NUMBER")), ""},
           {replaced(without, ") ALL", ") CREATION(5)"), ""},
           {replaced(without, "LEVEL(DB2P)", "LEVEL(DB2P.ARCHLOG2)"), ""}}) {
    write_text("cat", text);
    EXPECT_THAT(kinds({"--listcat", "cat", "-f", "--deck", "repair"}),
                testing::Contains("missing_data_set"));
    EXPECT_THAT(read_text("repair"),
                deck.empty() ? testing::Matcher<std::string>("") : HasSubstr(deck));
  }
}

TEST_F(ReconcileTest, AFileThatIsNotHereIsNeverDeleted) {
  complete();
  std::filesystem::remove("logs/" + system_.dsname(1));
  EXPECT_THAT(kinds({"--archives", "logs", "--deck", "repair"}), ElementsAre("missing_data_set"));
  EXPECT_EQ(read_text("repair"), "");
  EXPECT_EQ(member_["recoverable"]["start_rba"], system_.rba(system_.archives[2].start));
}

TEST_F(ReconcileTest, FindsDamageWrongRangesAndCopiesThatDiffer) {
  complete();
  const std::string first = "logs/" + system_.dsname(0);
  expect(0, {"compress", "--rm", first});
  Buffer bytes = read_file(first + ".arcz");
  bytes[bytes.size() / 2] ^= 1;
  write_file(first + ".arcz", bytes);
  std::filesystem::resize_file("logs/" + system_.dsname(1), 8 * kKiB);
  bytes = system_.archives[2].bytes;
  *std::ranges::find(bytes.begin() + 9000, bytes.end(), 0xE4) ^= 1;
  write_file("logs/" + system_.dsname(2, 2), bytes);
  EXPECT_THAT(kinds({"--archives", "logs"}),
              testing::IsSupersetOf({"damaged", "range_mismatch", "copies_differ"}));
}

TEST_F(ReconcileTest, FindsOverlapsAndStrayCheckpoints) {
  import(Subsystem::on_paper(4).listing());
  apply(
      "NEWLOG DSNAME=DB2P.EXTRA,COPY1VOL=V,UNIT=U,\n STARTRBA=280000000,ENDRBA=280000FFF\n"
      "CHECKPT STARTRBA=1000,ENDRBA=2000,TIME=2027001");
  EXPECT_THAT(kinds({}), UnorderedElementsAre("overlap", "checkpoint_outside_log"));
}

TEST_F(ReconcileTest, ConditionalRestartsExplainReusedAndSkippedRbas) {
  const auto restart = [](std::string_view start, std::string_view end) {
    return fmt::format(
        " CONDITIONAL RESTART CONTROL RECORD\n CRCR IDENTIFIER 0001\n USE COUNT 1\n CRCR NOT "
        "ACTIVE\n"
        " STARTRBA {}\n ENDRBA {}\n",
        start, end);
  };
  Subsystem reused = Subsystem::on_paper(6);
  reused.archives[3].start -= u64{1} << 31;
  import(reused.listing());
  EXPECT_THAT(kinds({}), ElementsAre("overlap", "overlap"));
  reused.sections = restart("NOT SPECIFIED", reused.rba(reused.archives[3].start));
  import(reused.listing());
  EXPECT_THAT(kinds({}), ElementsAre());

  Subsystem cold = Subsystem::on_paper(6);
  cold.archives[3].start += u64{1} << 31;
  cold.sections = restart(cold.rba(cold.archives[3].start), cold.rba(cold.archives[3].start));
  import(cold.listing());
  EXPECT_THAT(kinds({}), ElementsAre());
  EXPECT_EQ(member_["recoverable"]["start_rba"], cold.rba(cold.archives[3].start));
}

}  // namespace
}  // namespace arclog::test
