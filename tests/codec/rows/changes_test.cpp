#include "codec/base/spool.h"
#include "codec/rows/db2z/row_images.h"
#include "tests/support/rows_fixture.h"

namespace arclog::test {
namespace {

using testing::ElementsAre;
using Changes = RowsTest;

TEST_F(Changes, EveryTypeDecodesToItsDocumentedValue) {
  const std::vector<std::tuple<std::string, std::string, json>> cases{
      {"SMALLINT,2,0,N,0,0", "7FF3", -13},
      {"INTEGER,4,0,N,0,0", "800001F2", 498},
      {"BIGINT,8,0,N,0,0", "7FFFFFFFFFFFFFE0", -32},
      {"FLOAT,8,0,N,0,0", "3EEFFFFFFFFFFFFF", -1},
      {"FLOAT,4,0,N,0,0", "C1180000", 1.5},
      {"DECIMAL,3,0,N,0,0", "0FFE", "-1"},
      {"DECIMAL,4,4,N,0,0", "F00012", "0.0012"},
      {"DECIMAL,31,2,N,0,0", "F1234567890123456789012345678901",
       "12345678901234567890123456789.01"},
      {"DATE,4,0,Y,0,0", "0020240229", "2024-02-29"},
      {"DATE,4,0,Y,0,0", "FF00000000", nullptr},
      {"TIME,3,0,N,0,0", "240000", "24:00:00"},
      {"TIMESTMP,7,0,N,0,0", "20270102030405", "2027-01-02 03:04:05"},
      {"TIMESTMP,13,12,N,0,0", "20270102030405123456789012", "2027-01-02 03:04:05.123456789012"},
      {"CHAR,3,0,N,0,37", "C14A40", "A¢ "},
      {"CHAR,2,0,N,0,1141", "4A9F", "Ä€"},
      {"CHAR,2,0,N,0,65535", "00FF", "00FF"},
      {"BINARY,2,0,N,0,0", "AB01", "AB01"},
      {"GRAPHIC,2,0,N,0,1200", "65E5672C", "日本"},
      {"GRAPHIC,1,0,N,0,300", "4562", "日"}};
  Words columns;
  Buffer data;
  json wanted;
  for (const auto& [type, stored, value] : cases) {
    columns.push_back(fmt::format("C{0},{0},{1}", columns.size() + 1, type));
    data = join({data, from_hex(stored)});
    wanted[fmt::format("C{}", columns.size())] = value;
  }
  define(columns);
  insert(1, data);
  archive();
  EXPECT_EQ(lines().at(0)["after"], wanted);
}

TEST_F(Changes, BothRowFormatsGiveTheSameValues) {
  define({"A,1,VARCHAR,9,0,Y,0,37", "N,2,SMALLINT,2,0,N,0,0", "B,3,VARCHAR,9,0,Y,0,37",
          "C,4,VARCHAR,9,0,Y,0,37"});
  insert(1, from_hex("000300C1C280010001FF000100"));
  insert(2, from_hex("80010008000B000C00C1C2FF00"));
  archive();
  const json wanted{{"A", "AB"}, {"N", 1}, {"B", nullptr}, {"C", ""}};
  EXPECT_EQ(lines().at(0)["after"], wanted);
  EXPECT_EQ(lines().at(1)["after"], wanted);
}

TEST_F(Changes, ARowThatFitsBothFormatsIsNotGuessed) {
  define({"ID,1,INTEGER,4,0,N,1,0", "NOTE,2,VARCHAR,20,0,N,0,37", "N,3,INTEGER,4,0,N,0,0"});
  insert(1, join({integer(1), big(1, 2), ebcdic("A"), integer(7)}));
  const Path first = archive();
  insert(2, join({integer(2), big(0, 2), integer(10)}));
  archive();
  EXPECT_EQ(lines().at(1)["after"]["N"], 10);
  std::filesystem::remove(first);
  EXPECT_THAT(mine(3, {"changes"}).errors, HasSubstr("FORMAT"));
}

TEST_F(Changes, OnlyCommittedWorkAppearsInCommitOrder) {
  RowLog::Unit slow = log.begin();
  log.insert(slow, {.row = 1}, row(1, "slow"));
  const u64 savepoint = slow.last;
  log.update(slow, {.row = 1}, row(1, "slow"), row(1, "undone"));
  slow.undo_next = savepoint;
  log.update(slow, {.row = 1}, row(1, "undone"), row(1, "slow"));
  RowLog::Unit aborted = log.begin();
  log.insert(aborted, {.row = 2}, row(2, "aborted"));
  log.abort(aborted);
  insert(3, row(3, "quick"));
  archive();
  log.update(slow, {.row = 1}, row(1, "slow"), row(1, "slower"));
  log.commit(slow);
  RowLog::Unit open = log.begin();
  log.insert(open, {.row = 4}, row(4, "open"));
  archive();
  EXPECT_THAT(notes(), ElementsAre(">quick", ">slow", "slow>slower"));
  EXPECT_THAT(last.errors, HasSubstr(fmt::format("{:X}", open.urid)));

  std::filesystem::remove("logs/SHOP.ARCHLOG1.A0000001");
  EXPECT_EQ(lines().at(0)["cut"], true);
  EXPECT_THAT(last.errors, HasSubstr("earlier changes are missing"));
}

TEST_F(Changes, AnUpdateIsCompletedOnlyFromAnImageThatMatches) {
  update(1, "unseen", "unseer");
  insert(2, row(2, "first"));
  update(2, "first", "fired");
  update(2, "other", "otter");
  update(2, "otter", "outer");
  archive();
  EXPECT_THAT(notes(), ElementsAre("partial", ">first", "first>fired", "partial", "partial"));
  EXPECT_EQ(lines().at(0)["redo"], "72");
}

TEST_F(Changes, ImagesAreForgottenAtAGapAndAReset) {
  insert(1, row(1, "one"));
  archive();
  const Path lost = archive();
  update(1, "one", "ore");
  insert(2, row(2, "two"));
  RowLog::Unit reorg = log.begin("DSNUTIL");
  log.page_record(reorg, 0x0B, {});
  log.commit(reorg);
  update(2, "two", "too");
  archive();
  EXPECT_THAT(notes(1), ElementsAre(">one", "one>ore", ">two", "partial"));
  std::filesystem::remove(lost);
  EXPECT_THAT(notes(1), ElementsAre(">one", "partial", ">two", "partial"));
}

TEST_F(Changes, WhatFailsItsProofStopsItOrIsCounted) {
  insert(1, row(1, "good"));
  insert(2, row(2, "bad \xFF"));
  RowLog::Unit unit = log.begin();
  log.remove(unit, {.row = 1}, row(1, "not what it was"));
  log.insert(unit, {.psid = 8}, row(1, "no such table"));
  log.insert(unit, {.row = 3}, integer(3));
  log.insert(unit, {.row = 4}, row(4, "fine"));
  log.commit(unit);
  archive();
  EXPECT_THAT(notes(3), ElementsAre(">good"));
  EXPECT_THAT(last.errors,
              testing::ContainsRegex("S.T at RBA 00000000005A1000[0-9A-F]{4}: its column NOTE"));
  EXPECT_THAT(notes(1, {"changes", "--skip-undecodable"}), ElementsAre(">good", ">fine"));
  for (const char* cause : {"4 changes skipped", "old image", "PSID 8", "does not fit"}) {
    EXPECT_THAT(last.errors, HasSubstr(cause));
  }
}

TEST_F(Changes, AnObidThatWasUsedAgainHasRanges) {
  insert(1, row(1, "old"));
  const std::string end = log.lrsn();
  log.clock += 9000;
  const std::string start = log.lrsn();
  insert(2, integer(7, 2));
  archive();
  write_text("catalog.csv", fmt::format("{0},FROM_LRSN,TO_LRSN\nS,T,300,2,3,ID,1,INTEGER,4,0,N,1,0,"
                                        ",{1}\nS,T,300,2,3,NOTE,2,VARCHAR,9,0,N,0,1208,,{1}\n"
                                        "S,U,300,2,3,N,1,SMALLINT,2,0,N,1,0,{2},\n",
                                        kHeader, end, start));
  EXPECT_EQ(lines().at(0)["table"], "T");
  EXPECT_EQ(lines().at(1)["after"], json({{"N", 7}}));
  write_text("catalog.csv", replaced(read_text("catalog.csv"), start, ""));
  EXPECT_THAT(mine(3, {"changes"}).errors, HasSubstr("line 4"));
}

TEST_F(Changes, ASiteCanCorrectTheLayout) {
  log.identity_at = 30;
  insert(1, row(1, "a"), "MOVED");
  archive();
  mine(3, {"changes", "--plan", "MOVED"});
  write_text("site.toml", "[begin_ur]\ncorrelation.at = 30\nauthid.at = 42\nplan.at = 58\n");
  EXPECT_THAT(notes(0, {"changes", "--plan", "MOVED", "--layout", "site.toml"}), ElementsAre(">a"));
  write_text("site.toml", expect(0, {"layout"}).output + "plan_at = 3\n");
  EXPECT_THAT(mine(3, {"changes", "--layout", "site.toml"}).errors, HasSubstr("plan_at"));
}

TEST_F(Changes, FiltersChooseUnitsByTheirCommits) {
  insert(1, row(1, "a"), "ONE");
  RowLog::Unit unit = log.begin("TWO", "AUDITOR");
  log.insert(unit, {.row = 2}, row(2, "b"));
  const std::string middle = "lrsn:" + log.lrsn();
  log.remove(unit, {.row = 1}, row(1, "a"));
  log.commit(unit);
  archive();
  for (const Words& filter : {Words{"--from", middle},
                              {"--plan", "t*"},
                              {"--authid", "AUDITOR"},
                              {"--correlation", "TWOJ"},
                              {"--urid", fmt::format("{:X}", unit.urid)}}) {
    EXPECT_THAT(notes(0, {"changes", filter[0], filter[1]}), ElementsAre(">b", "a>")) << filter[0];
  }
  EXPECT_THAT(notes(0, {"changes", "--to", middle, "--connection", "BATCH"}), ElementsAre(">a"));
  EXPECT_THAT(notes(0, {"changes", "--op", "DELETE", "--table", "s.t"}), ElementsAre("a>"));
  mine(2, {"changes", "--table", "NONE"});
  EXPECT_THAT(mine(1, {"changes", "--from", "2020-01-01T00:00Z"}).errors,
              HasSubstr("before the archives"));
}

TEST_F(Changes, ChangesToARowKeepTheirOrderWhereMembersTie) {
  Dialect dialect = Dialect::usual();
  dialect.member = 2;
  RowLog second(dialect);
  dialect.member = 1;
  log = RowLog(dialect);
  log.step = second.step = 0;
  const auto on_second = [&](auto action) {
    std::swap(log, second);
    action();
    std::swap(log, second);
  };
  on_second([&] { insert(1, row(1, "a")); });
  update(1, "a", "b");
  on_second([&] { update(1, "b", "c"); });
  update(1, "c", "d");
  log.step = second.step = 9000;
  write_file("logs/TWO.ARCHLOG1.A0000001", second.archive());
  archive();
  EXPECT_THAT(notes(), ElementsAre(">a", "a>b", "b>c", "c>d"));
}

TEST(Spool, IsAStackWhateverHasGoneToDisk) {
  FileSystem files;
  SpoolSpace space(files, 4096);
  Spool spool(space);
  std::vector<Buffer> model;
  Random random(1);
  for (u32 step = 0; step < 9000; ++step) {
    for (u32 pops = random.one_in(900) ? random.below(400) : 0; pops != 0 && !model.empty();
         --pops) {
      ASSERT_TRUE(same_bytes(spool.back(), model.back()));
      spool.pop();
      model.pop_back();
    }
    spool.push({model.emplace_back(random.below(900), static_cast<u8>(step))});
  }
  for (const bool backward : {false, true}) {
    std::vector<Buffer> seen;
    spool.for_each(backward, [&](Bytes entry) { seen.emplace_back(entry.begin(), entry.end()); });
    EXPECT_TRUE(backward ? std::equal(seen.rbegin(), seen.rend(), model.begin(), model.end())
                         : seen == model);
  }
}

TEST(RowImages, ComeBackFromDiskUntilTheyAreForgotten) {
  rows::RowImages images(2000);
  std::map<std::tuple<u64, u32, u8>, Buffer> model;
  Random random(2);
  for (u32 step = 0; step < 9000; ++step) {
    const std::tuple<u64, u32, u8> key(random.below(3), random.below(50), random.below(9));
    const auto& [object, number, row] = key;
    rows::RowImages::Page& page = images.page(object, number);
    ASSERT_TRUE(same_bytes(page.find(row).bytes, model[key]));
    images.set(page, row, {model[key] = Buffer(random.below(60), static_cast<u8>(step))});
    if (random.one_in(2000)) {
      images.forget(object);
      std::erase_if(model,
                    [&](const auto& it) { return std::get<0>(it.first) == std::get<0>(key); });
    }
  }
}

}  // namespace
}  // namespace arclog::test
