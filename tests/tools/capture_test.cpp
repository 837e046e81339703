#include "codec/base/sqlite.h"
#include "tests/support/rows_fixture.h"

namespace arclog::test {
namespace {

namespace fs = std::filesystem;

class CaptureTest : public RowsTest {
 protected:
  Outcome capture(int code, Words words = {}) {
    words.insert(words.begin(), {"capture", "--db", "c.db"});
    return mine(code, words);
  }
  Outcome apply(int code, const std::string& name = "copy", Words words = {}) {
    words.insert(words.begin(), {"capture", "apply", "--db", "c.db", "--create", "--consumer", name,
                                 "--sqlite", name});
    return expect(code, words);
  }
  json status(int code = 0) { return report(code, {"capture", "status", "--db", "c.db"}); }

  /// The first column of each row.
  static Words query(const std::string& sql, const std::string& path = "c.db") {
    sqlite::Database database(path, path);
    Words all;
    for (sqlite::Statement row = database.prepare(sql); row.step();) {
      all.emplace_back(row.text(0));
    }
    return all;
  }
  static Words captured() {
    return query("select IBMSNAP_OPERATION || coalesce(XNOTE, '') || '>' || NOTE from CD_T");
  }
  static Words copied(const std::string& name = "copy") {
    return query("select NOTE from T order by ID", name);
  }
};

TEST_F(CaptureTest, WritesIbmsTables) {
  insert(1, row(1, "a"));
  update(1, "a", "b");
  RowLog::Unit unit = log.begin("PURGE", "DBA1");
  log.remove(unit, {}, row(1, "b"));
  log.commit(unit);
  archive();
  capture(0);
  EXPECT_EQ(captured(), (Words{"I>a", "Ua>b", "D>b"}));
  EXPECT_EQ(query("select IBMSNAP_AUTHID from CD_T join IBMSNAP_UOW using (IBMSNAP_COMMITSEQ)"),
            (Words{"CLERK1", "CLERK1", "DBA1"}));
  const Words commit{lines().back()["commit_rba"].get<std::string>() + "000000000000"};
  EXPECT_EQ(query("select hex(MAX_COMMITSEQ) from IBMSNAP_RESTART"), commit);
  EXPECT_EQ(query("select hex(CD_NEW_SYNCHPOINT) from IBMSNAP_REGISTER where SOURCE_TABLE = 'T'"),
            commit);
  EXPECT_EQ(query("select count(*) from pragma_table_info('IBMSNAP_REGISTER')"), Words{"32"});
  EXPECT_EQ(fs::status("c.db").permissions(), fs::perms::owner_read | fs::perms::owner_write);
}

TEST_F(CaptureTest, AWarmStartKnowsOpenUnitsAndRows) {
  insert(1, row(1, "note a"));
  const Path first = archive();
  insert(2, row(2, "note x"));
  RowLog::Unit open = log.begin();
  log.update(open, {}, row(1, "note a"), row(1, "note b"));
  update(2, "note x", "note y");
  archive();
  capture(0);
  EXPECT_EQ(query("select hex(MIN_INFLIGHTSEQ) from IBMSNAP_RESTART"),
            Words{fmt::format("{:020X}000000000000", open.urid)});
  log.commit(open);
  update(1, "note b", "note c");
  archive();
  capture(0);
  fs::remove(first);
  update(2, "note y", "note z");
  archive();
  capture(0);
  capture(0);
  EXPECT_EQ(captured(), (Words{"I>note a", "I>note x", "Unote x>note y", "Unote a>note b",
                               "Unote b>note c", "Unote y>note z"}));
}

TEST_F(CaptureTest, StopsAtAGapAndGoesOnOnceItIsFilled) {
  std::vector<Path> paths;
  for (int id = 1; id <= 3; ++id) {
    insert(id, row(id, std::to_string(id)));
    paths.push_back(archive());
  }
  const std::string start = report(0, {"info", paths[1]})[0]["start_rba"];
  fs::rename(paths[1], "aside");
  EXPECT_THAT(capture(1).errors, HasSubstr("a gap at RBA " + start));
  EXPECT_EQ(captured(), Words{"I>1"});
  EXPECT_THAT(status(1)["stopped"].get<std::string>(), HasSubstr("gap"));
  fs::rename("aside", paths[1]);
  capture(0);
  EXPECT_EQ(captured(), (Words{"I>1", "I>2", "I>3"}));
  status(0);
}

TEST_F(CaptureTest, ArchivesThatWentAwayUnreadAreAGap) {
  insert(1, row(1, "a"));
  const Path first = archive();
  capture(0);
  fs::remove(first);
  insert(2, row(2, "b"));
  const Path second = archive();
  capture(0);
  fs::remove(second);
  insert(3, row(3, "c"));
  fs::remove(archive());
  insert(4, row(4, "d"));
  archive();
  EXPECT_THAT(capture(1).errors, HasSubstr("gap"));
  EXPECT_EQ(captured(), (Words{"I>a", "I>b"}));
}

TEST_F(CaptureTest, AUnitIsWrittenWholeOrNotAtAll) {
  insert(1, row(1, "a"));
  RowLog::Unit unit = log.begin();
  log.insert(unit, {.row = 2}, row(2, "b"));
  log.update(unit, {.row = 7}, row(7, "never seen"), row(7, "never been"));
  log.commit(unit);
  archive();
  EXPECT_THAT(capture(3).errors, HasSubstr("DATA CAPTURE CHANGES"));
  EXPECT_EQ(captured(), Words{"I>a"});
  EXPECT_EQ(query("select count(*) from IBMSNAP_UOW"), Words{"1"});
  EXPECT_EQ(std::ranges::count(mine(3, {"capture", "--format", "debezium"}).output, '\n'), 1);
  apply(0);
  capture(1, {"--accept-loss"});
  EXPECT_THAT(apply(5).errors, HasSubstr("full refresh"));
  EXPECT_EQ(copied(), Words{"a"});
}

TEST_F(CaptureTest, AUnitFromBeforeTheLogAsksForALaterCopy) {
  RowLog::Unit unit = log.begin();
  log.insert(unit, {}, row(1, "a"));
  fs::remove(archive());
  log.insert(unit, {.row = 2}, row(2, "b"));
  log.commit(unit);
  insert(3, row(3, "c"));
  archive();
  EXPECT_THAT(capture(0).errors, HasSubstr("1 unit left out"));
  apply(5);
  apply(0, "copy", {"--refreshed", lines().at(0)["commit_rba"]});
  EXPECT_EQ(copied(), Words{"c"});
}

TEST_F(CaptureTest, AColdStartCanBeginPastAGap) {
  insert(1, row(1, "a"));
  archive();
  insert(2, row(2, "b"));
  fs::remove(archive());
  insert(3, row(3, "c"));
  insert(4, row(4, "d"));
  archive();
  const std::vector<json> all = lines(1);
  capture(1);
  capture(0, {"--start", "cold", "--after", all.at(1)["commit_rba"]});
  EXPECT_EQ(captured(), Words{"I>d"});
  apply(5, "copy", {"--refreshed", all[0]["commit_rba"]});
  apply(2, "copy", {"--refreshed", "lrsn:" + log.lrsn()});
  apply(0, "copy", {"--refreshed", all[1]["commit_rba"]});
  EXPECT_EQ(copied(), Words{"d"});
}

TEST_F(CaptureTest, ATableThatComesLateAsksForARefresh) {
  write_text("catalog.csv",
             read_text("catalog.csv") + "S,U,300,4,5,IBMSNAP_COMMITSEQ,1,INTEGER,4,0,N,1,0\n");
  insert(1, row(1, "a"));
  archive();
  capture(0, {"--skip-table", "T"});
  apply(0);
  capture(0);
  status(1);
  apply(5);
  apply(0, "copy", {"--refreshed", "end"});
  capture(0, {"--table", "U"});
  EXPECT_EQ(status()["inactive_tables"], json{"S.T"});
  expect(0, {"capture", "retire", "--db", "c.db", "--consumer", "copy"});
  EXPECT_EQ(status()["consumers"].size(), 0);
}

TEST_F(CaptureTest, AnotherLogNeedsAColdStart) {
  insert(1, row(1, "a"));
  archive();
  capture(1, {"--start", "warmns"});
  capture(0);
  apply(0);
  log = RowLog();
  log.clock += u64{1} << 40;
  archives = 0;
  insert(1, row(1, "z"));
  archive();
  capture(5);
  status(1);
  capture(0, {"--start", "cold"});
  EXPECT_EQ(status(1)["consumers"][0]["needs_refresh"], json{"S.T"});
  EXPECT_EQ(captured(), Words{"I>z"});
  EXPECT_THAT(apply(5).errors, HasSubstr("cold start"));
}

TEST_F(CaptureTest, PruningFollowsTheSlowestConsumer) {
  insert(1, row(1, "a"));
  archive();
  capture(0);
  capture(0);
  apply(0, "slow");
  insert(2, row(2, "b"));
  log.clock += u64{90'000'000} << 12;
  insert(3, row(3, "c"));
  archive();
  capture(0);
  EXPECT_EQ(captured(), (Words{"I>b", "I>c"}));
  const json slow = status()["consumers"][0];
  EXPECT_EQ(slow["changes_behind"], 2);
  EXPECT_NEAR(slow["seconds_behind"].get<double>(), 90, 1);
  apply(5, "late");
  apply(0, "late", {"--refreshed", "end"});
  capture(0);
  EXPECT_EQ(captured().size(), 2);

  capture(0, {"--retention-limit", "0"});
  EXPECT_EQ(captured(), Words{});
  EXPECT_THAT(apply(5, "slow").errors, HasSubstr("needs a full refresh"));
  EXPECT_EQ(status(1)["consumers"][1]["needs_refresh"], json{"S.T"});
  apply(0, "late");
}

TEST_F(CaptureTest, AMissedRowRollsItsTransactionBack) {
  insert(1, row(1, "a"));
  archive();
  capture(0);
  apply(0);
  query("update T set ID = 9", "copy");
  insert(2, row(2, "b"));
  update(1, "a", "c");
  archive();
  capture(0);
  EXPECT_THAT(apply(5).errors, HasSubstr("no such row"));
  EXPECT_EQ(copied(), Words{"a"});
  query("update T set ID = 1", "copy");
  apply(0);
  apply(0);
  EXPECT_EQ(copied(), (Words{"c", "b"}));
}

TEST_F(CaptureTest, NamesAndValuesStayText) {
  define(
      {"ID,1,INTEGER,4,0,N,0,0", R"("X""; --",2,VARCHAR,9,0,N,0,1208)", "XID,3,BINARY,2,0,N,0,0"},
      "", "S,T'; drop");
  const Buffer same = join({integer(1), {0, 0xFF}, big(8, 2), {'\'', 0}});
  insert(1, same);
  insert(2, same);
  RowLog::Unit unit = log.begin();
  log.remove(unit, {}, same);
  log.commit(unit);
  archive();
  capture(0);
  apply(0);
  EXPECT_EQ(query(R"(select hex("X""; --") || quote(XID) from "T'; drop")", "copy"),
            Words{"2700X'00FF'"});
}

TEST_F(CaptureTest, TheHoldKeepsWhatIsUnread) {
  expect(0, {"init", "--vault", "logs"});
  const auto store = [&](int id) {
    insert(id, row(id, "a"));
    expect(0, {"offload", "--vault", "logs", "--rm", archive()});
  };
  const auto expire = [&] {
    expect(0, {"expire", "--vault", "logs", "--keep-count", "1", "--no-floor", "--confirm"});
    return report(0, {"info", "logs"}).size();
  };
  store(1);
  store(2);
  capture(0);
  store(3);
  store(4);
  store(5);
  EXPECT_EQ(report(0, {"hold", "list", "--vault", "logs"}).size(), 1);
  EXPECT_GE(expire(), 4);
  capture(0);
  EXPECT_EQ(captured().size(), 5);
}

TEST_F(CaptureTest, AFileOfEventsHasEachChangeOnce) {
  const Words events{"--format", "debezium", "-o", "events"};
  write_text("events", "someone else's\n");
  insert(1, row(1, "a"));
  archive();
  capture(5, events);
  fs::remove("events");
  capture(0, events);
  write_text("events", read_text("events") + R"({"before":null,"aft)");
  update(1, "a", "b");
  archive();
  capture(0, events);
  capture(5);
  std::istringstream text(read_text("events"));
  json first;
  json second;
  EXPECT_TRUE((text >> first >> second >> std::ws).eof());
  EXPECT_EQ(first["op"], "c");
  EXPECT_EQ(second["op"], "u");
  EXPECT_EQ(second["before"]["NOTE"], "a");
  EXPECT_EQ(second["source"]["table"], "T");
  EXPECT_LT(first["source"]["commit_lsn"], second["source"]["commit_lsn"]);
}

}  // namespace
}  // namespace arclog::test
