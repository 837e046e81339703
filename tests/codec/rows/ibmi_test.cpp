#include "tests/support/journal_writer.h"
#include "tests/support/rows_fixture.h"

namespace arclog::test {
namespace {

/// The parameter says whether the files are outfiles.
class IbmiTest : public RowsTest, public testing::WithParamInterface<bool> {
 protected:
  void SetUp() override {
    RowsTest::SetUp();
    columns({"NOTE,1,CHAR,1,0,N,37"});
  }

  static void columns(const Words& all) {
    std::string csv = "TBCREATOR,TBNAME,NAME,COLNO,COLTYPE,LENGTH,SCALE,NULLS,CCSID\n";
    for (const std::string& column : all) {
      csv += "SHOP,ORDERS," + column + "\n";
    }
    write_text("catalog.csv", csv);
  }

  void add(const std::string& kind, const std::string& note = "", u64 cycle = 0, u64 row = 1) {
    journal.write({kind, cycle, row, ebcdic(note), note.empty() ? "" : "0"});
  }

  /// The names fall as the files follow each other.
  Path save() {
    const std::string path = fmt::format("logs/export{}", 9 - ++archives);
    const Buffer bytes = GetParam() ? journal.outfile(7, 61) : journal.buffers(3);
    write_file(path, bytes);
    expect(0, {"compress", "--rm", path});
    EXPECT_TRUE(same_bytes(bytes_of(expect(0, {"cat", path + ".arcz"}).output), bytes));
    return path + ".arcz";
  }

  JournalWriter journal;
};

INSTANTIATE_TEST_SUITE_P(Each, IbmiTest, testing::Bool());

TEST_P(IbmiTest, CyclesCountWhenTheyCommit) {
  const u64 kept = journal.write({"CSC"});
  const u64 undone = journal.write({"CSC"});
  add("RPT", "A", kept);
  add("RPT", "X", undone, 2);
  add("RPX", "S", 0, 3);
  add("RUB", "A", kept);
  save();
  add("RUP", "B", kept);
  add("RDR", "X", undone, 2);
  add("CRB", "", undone);
  add("CCM", "", kept);
  add("RDL", "B");
  save();
  EXPECT_EQ(notes(), (Words{">S", ">A", "A>B", "B>"}));
  EXPECT_EQ(lines().at(0)["authid"], "CLERK");
}

TEST_P(IbmiTest, APositionIsAReceiverAndASequence) {
  for (const char* note : {"A", "B", "C"}) {
    journal.sequence = 1;
    add("RPT", note);
    add("RDL", note);
    save();
    ++journal.receiver.back();
  }
  EXPECT_EQ(notes(), (Words{">A", "A>", ">B", "B>", ">C", "C>"}));
  EXPECT_EQ(notes(0, {"changes", "--from", "RCV0002:2", "--to", "RCV0003:1"}), (Words{"B>", ">C"}));
  std::filesystem::remove("logs/export7.arcz");
  EXPECT_THAT(mine(1, {"changes"}).errors, HasSubstr("a gap"));
}

TEST_P(IbmiTest, NullsWinAndUnrecordedFieldsAreAbsent) {
  columns({"Z,1,NUMERIC,3,1,Y,0", "P,2,DECIMAL,3,0,Y,0", "I,3,SMALLINT,2,0,Y,0"});
  const Buffer data = from_hex("F1F2D3456CFFFF");
  journal.write({.kind = "RPT", .data = data, .nulls = "010"});
  journal.write({.kind = "RUB", .data = data, .nulls = "919", .minimized = '2'});
  journal.write({.kind = "RUP", .data = data, .nulls = "909", .minimized = '2'});
  save();
  const std::vector<json> all = lines();
  ASSERT_EQ(all.size(), 2);
  EXPECT_EQ(all[0]["after"], R"({"Z":"-12.3","P":null,"I":-1})"_json);
  EXPECT_EQ(all[1]["before"], R"({"P":null})"_json);
  EXPECT_EQ(all[1]["after"], R"({"P":"456"})"_json);

  journal.write({.kind = "RUP", .data = data, .minimized = '1'});
  save();
  EXPECT_THAT(mine(3, {"changes"}).errors, HasSubstr("MINENTDTA(*FILE)"));
}

TEST_P(IbmiTest, AnOverlapOfSeveralReceiversIsReadOnce) {
  for (const char* note : {"A", "B", "C"}) {
    add("RPT", note);
    add("RDL", note);
    ++journal.receiver.back();
  }
  const Buffer bytes = GetParam() ? journal.outfile() : journal.buffers();
  write_file("logs/twice", join({bytes, bytes}));
  EXPECT_EQ(lines().size(), 6);
}

TEST_P(IbmiTest, ALongExportWhoseRowsComeLateIsRead) {
  for (int left = 3000; left != 0; --left) {
    add("CCM", "", journal.write({"CSC"}));
  }
  add("RPT", "A");
  write_file("logs/long", GetParam() ? journal.outfile(2, 26) : journal.buffers());
  EXPECT_EQ(notes(), Words{">A"});
}

TEST_P(IbmiTest, AClearedMemberIsATruncate) {
  add("RPT", "A");
  add("FCR");
  save();
  EXPECT_EQ(lines().at(1)["op"], "truncate");
  EXPECT_THAT(mine(0, {"sql", "redo"}).output, HasSubstr(R"(DELETE FROM "SHOP"."ORDERS";)"));
  mine(3, {"sql", "undo"});
}

}  // namespace
}  // namespace arclog::test
