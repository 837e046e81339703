#include "tests/support/rows_fixture.h"

namespace arclog::test {
namespace {

using testing::ContainsRegex;
using Recovery = RowsTest;

TEST_F(Recovery, UndoStopsAtLaterChangesUnlessToldToSkipThem) {
  insert(1, row(1, "a"));
  insert(2, row(2, "x"));
  update(1, "a", "b", "WRONG");
  update(2, "x", "y", "WRONG");
  update(2, "y", "z", "WRONG");
  update(1, "b", "c", "OTHER");
  archive();
  const Outcome refused = mine(5, {"sql", "undo", "--plan", "WRONG", "-o", "undo.sql"});
  EXPECT_THAT(refused.errors, ContainsRegex("changed later: .*OTHER +update S.T +ID=1"));
  EXPECT_THAT(refused.errors, HasSubstr("ends at RBA"));
  EXPECT_FALSE(std::filesystem::exists("undo.sql"));
  const std::string script = mine(0, {"sql", "undo", "--plan", "WRONG", "--skip-conflicts"}).output;
  EXPECT_THAT(script, ContainsRegex("SET \"NOTE\" = 'y'.*COMMIT.*SET \"NOTE\" = 'x'"));
  EXPECT_THAT(script, Not(HasSubstr("'a'")));
}

TEST_F(Recovery, Db2ScriptsFitCardsAndKeepTextAsText) {
  insert(1, row(1, std::string(90, '\'') + "\n--"));
  archive();
  std::istringstream script(mine(0, {"sql", "redo"}).output);
  size_t quotes = 0;
  for (std::string line; std::getline(script, line);) {
    EXPECT_LE(line.size(), 72) << line;
    EXPECT_EQ(std::ranges::count(line, '\'') % 2, 0) << line;
    quotes += static_cast<size_t>(std::ranges::count(line, '\''));
  }
  EXPECT_GT(quotes, 180);
  EXPECT_THAT(script.str(), HasSubstr("UNICODE_STR('\\000A')"));
}

TEST_F(Recovery, NoScriptIsWrittenThatWouldBeIncomplete) {
  const auto refusal = [&](const std::string& plan) {
    const Outcome outcome = mine(3, {"sql", "redo", "--plan", plan});
    EXPECT_EQ(outcome.output, "");
    return outcome.errors;
  };
  insert(1, row(1, "abcd"));
  update(2, "x", "y", "PARTIAL");
  RowLog::Unit unit = log.begin("MASS");
  log.page_record(unit, 0x11, {});
  log.commit(unit);
  archive();
  EXPECT_THAT(refusal("PARTIAL"), HasSubstr("partial"));
  EXPECT_THAT(refusal("MASS"), HasSubstr("mass delete"));
  mine(0, {"sql", "redo", "--plan", "ORDERS"});
  define({"ID,1,INTEGER,4,0,N,1,0", "NOTE,2,CLOB,4,0,N,0,1208"});
  EXPECT_THAT(refusal("ORDERS"), HasSubstr("CLOB column NOTE"));
  define({"ID,1,INTEGER,4,0,N,1,0,2027-01-03-00.00.00.000000",
          "NOTE,2,VARCHAR,9,0,N,0,1208,2027-01-03-00.00.00.000000"},
         ",ALTEREDTS");
  EXPECT_THAT(refusal("ORDERS"), HasSubstr("altered"));
}

TEST_F(Recovery, AMassDeleteShowsWhereItsUnitInsertsOverRows) {
  insert(1, row(1, "old"));
  for (const auto& [plan, page] : {std::pair{"GROW", 64U}, {"REFRESH", 5U}}) {
    RowLog::Unit unit = log.begin(plan);
    log.page_record(unit, 0x11, {});
    log.insert(unit, {.page = page}, row(static_cast<int>(page), "new"));
    log.commit(unit);
  }
  archive();
  mine(0, {"sql", "redo", "--plan", "GROW"});
  EXPECT_THAT(mine(3, {"sql", "redo", "--plan", "REFRESH"}).errors, HasSubstr("mass delete"));
  mine(3, {"sql", "undo", "--plan", "GROW"});
}

TEST_F(Recovery, AUnitWhoseChangesAllLieBeforeTheLogIsCut) {
  RowLog::Unit unit = log.begin();
  log.insert(unit, {}, row(1, "a"));
  std::filesystem::remove(archive());
  log.commit(unit);
  insert(2, row(2, "b"));
  archive();
  EXPECT_THAT(mine(3, {"sql", "redo"}).errors, HasSubstr(fmt::format("{:X}", unit.urid)));
}

TEST_F(Recovery, AnAuditHasTheChangedColumnsAsText) {
  insert(1, row(1, "=1+1"));
  update(1, "=1+1", "<b>\x1B");
  archive();
  EXPECT_EQ(lines(0, {"audit"}).at(1)["columns"],
            json({{"NOTE", {{"before", "=1+1"}, {"after", "<b>\x1B"}}}}));
  EXPECT_THAT(mine(0, {"audit"}).output,
              testing::AllOf(HasSubstr("NOTE: '=1+1' -> '<b>"), Not(HasSubstr("\x1B"))));
  EXPECT_THAT(mine(0, {"audit", "--csv"}).output, HasSubstr("'=1+1"));
  EXPECT_THAT(mine(0, {"audit", "--html"}).output,
              testing::AllOf(HasSubstr("1+1"), Not(HasSubstr("<b>"))));
}

TEST_F(Recovery, AnAuditOfTheCatalogListsObjects) {
  define({"CREATOR,1,CHAR,2,0,N,1,37", "NAME,2,CHAR,4,0,N,2,37", "COLCOUNT,3,SMALLINT,2,0,N,0,0"},
         "", "SYSIBM,SYSTABLES");
  const auto table = [](int columns) { return join({ebcdic("HRPAY", 6), integer(columns, 2)}); };
  RowLog::Unit unit = log.begin();
  log.insert(unit, {}, table(1));
  log.update(unit, {}, table(1), table(2));
  log.remove(unit, {}, table(2));
  log.commit(unit);
  archive();
  EXPECT_THAT(mine(0, {"audit"}).output,
              ContainsRegex("created +table +HR.PAY\n.*altered +table +HR.PAY\n.*dropped"));
}

TEST_F(Recovery, StandardsNeedNoCatalog) {
  RowLog::Unit batch = log.begin("BATCH");
  for (u8 at = 0; at < 30; ++at) {
    log.insert(batch, {.row = at}, row(at, "a"));
  }
  log.clock += u64{400'000'000} << 12;
  log.commit(batch);
  const std::string copied = log.lrsn();
  for (int at = 0; at < 4; ++at) {
    RowLog::Unit unit = log.begin("FLAKY");
    log.insert(unit, {.page = 9}, row(at, "b"));
    at == 0 ? log.commit(unit) : log.abort(unit);
  }
  archive();
  const std::string limits =
      "seconds_between_commits = 300\nrows_per_unit = 29\nrollback_percent = "
      "50\nchanges_since_copy = 3\n";
  const auto violations = [&](int code, const std::string& toml, const std::string& plan = "*") {
    write_text("limits.toml", toml);
    Words found;
    const json result =
        report(code, {"standards", "logs", "--thresholds", "limits.toml", "--plan", plan});
    for (const json& it : result["violations"]) {
      found.push_back(fmt::format("{} {} {:.0f}", it["rule"].get<std::string>(),
                                  it["subject"].get<std::string>(), it["value"].get<double>()));
    }
    return found;
  };
  EXPECT_THAT(violations(1, limits + "copies.all = 'lrsn:" + copied + "'\n"),
              testing::ElementsAre("seconds_between_commits BATCH 400", "rows_per_unit BATCH 30",
                                   "rollback_percent FLAKY 75", "changes_since_copy 012C.0002 4"));
  EXPECT_THAT(violations(0, "rows_per_unit = 29\n[plans.batch]\nrows_per_unit = 30\n"),
              testing::IsEmpty());
  EXPECT_THAT(violations(0, "rows_per_unit = 29\n", "FLAKY"), testing::IsEmpty());
  EXPECT_THAT(expect(1, {"standards", "logs", "--since", "2020-01-01T00:00Z"}).errors,
              HasSubstr("undercounted"));
  EXPECT_EQ(report(0, {"standards", "logs", "--op", "delete"})["table_spaces"].size(), 0);
  write_text("limits.toml", "rows_per_commit = 5\n");
  expect(3, {"standards", "logs", "--thresholds", "limits.toml"});
}

}  // namespace
}  // namespace arclog::test
