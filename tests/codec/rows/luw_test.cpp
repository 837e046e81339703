#include "tests/support/luw_writer.h"
#include "tests/support/rows_fixture.h"

namespace arclog::test {
namespace {

struct Variant {
  LuwDialect dialect;
  bool is_read;  ///< Through db2ReadLog.
};

void PrintTo(const Variant& it, std::ostream* out) {
  *out << (it.dialect.big ? "big" : "little") << (it.dialect.old ? "_old" : "_new")
       << (it.is_read ? "_buffers" : "_files");
}

class LuwTest : public RowsTest, public testing::WithParamInterface<Variant> {
 protected:
  void SetUp() override {
    RowsTest::SetUp();
    columns({"NOTE,0,CHARACTER,1,0,N,1208"});
  }

  static void columns(const Words& all) {
    std::string csv =
        "TBCREATOR,TBNAME,TBSPACEID,TABLEID,NAME,COLNO,COLTYPE,LENGTH,SCALE,NULLS,CCSID\n";
    for (const std::string& column : all) {
      csv += "S,T,2,4," + column + "\n";
    }
    write_text("catalog.csv", csv);
  }

  [[nodiscard]] Buffer note(char letter, u8 outer = 0) const {
    return luw.row({static_cast<u8>(letter)}, {}, outer);
  }

  void save(size_t pages = 1000) {
    const std::vector<Buffer> files = GetParam().is_read ? luw.buffers(1) : luw.extents(pages);
    for (size_t at = 0; at < files.size(); ++at) {
      const std::string path = fmt::format("logs/S{:07}.LOG", at);
      write_file(path, files[at]);
      expect(0, {"compress", "--rm", path});
      EXPECT_TRUE(same_bytes(bytes_of(expect(0, {"cat", path + ".arcz"}).output), files[at]));
    }
  }

  LuwWriter luw{GetParam().dialect};
};

INSTANTIATE_TEST_SUITE_P(Each, LuwTest,
                         testing::Values(Variant{{false, false}, false},
                                         Variant{{true, false}, true}, Variant{{true, true}, false},
                                         Variant{{false, true}, true}));

TEST_P(LuwTest, OnlyWorkThatStaysCommittedIsGiven) {
  luw.insert(1, 1, note('a'));
  luw.insert(2, 2, note('x'));
  luw.update(1, 1, note('a'), note('y'));
  luw.write(1, 0x43, luw.change(112, 1, note('a')));
  luw.write(2, 0x43, luw.change(110, 2));
  luw.abort(2);
  luw.flags |= 0x10;
  luw.insert(3, 3, note('s'));
  luw.flags = 2;
  luw.update(1, 1, note('a'), note('b'));
  luw.commit(1);
  luw.remove(4, 1, note('b'));
  luw.commit(4, "DBA", 0x8A);
  luw.insert(5, 9, note('o'));
  save();
  EXPECT_EQ(notes(), (Words{">s", ">a", "a>b", "b>"}));
  EXPECT_EQ(notes(0, {"changes", "--authid", "dba"}), Words{"b>"});
  EXPECT_THAT(mine(0, {"sql", "undo", "--authid", "DBA"}).output, HasSubstr("VALUES ('b')"));
  EXPECT_THAT(mine(0, {"audit", "--csv"}).output, HasSubstr("DBA"));
  EXPECT_EQ(report(0, {"print", "logs", "--summary"})["aborted"], 1);
}

TEST_P(LuwTest, AnOverflowIsOneUpdate) {
  luw.insert(1, 1, note('a'));
  luw.insert(1, 70, note('b', 0xC4));
  luw.update(1, 1, note('a'), luw.pointer());
  luw.commit(1);
  save();
  EXPECT_EQ(notes(), (Words{">a", "a>b"}));
}

TEST_P(LuwTest, OverflowRowsOfDifferentChangesAreNotJoined) {
  luw.remove(1, 70, note('x', 0xC4));
  luw.insert(1, 71, note('b', 0xC4));
  luw.update(1, 2, note('a'), luw.pointer());
  luw.commit(1);
  luw.remove(2, 3, luw.pointer());
  luw.commit(2);
  save();
  EXPECT_EQ(notes(3), (Words{"x>", "a>b"}));
}

TEST_P(LuwTest, ReadsTheDocumentedTypes) {
  columns({"S,0,SMALLINT,2,0,N,0", "B,1,BIGINT,8,0,Y,0", "D,2,DECIMAL,5,2,N,0",
           "F,3,DOUBLE,8,0,N,0", "T,4,TIMESTAMP,10,6,N,0", "G,5,GRAPHIC,1,0,N,1200",
           "BITS,6,CHARACTER,2,0,N,0", "V,7,VARCHAR,9,0,Y,1208", "YES,8,BOOLEAN,1,0,N,0"});
  const Buffer row = luw.row(join({luw.number(0xFFFE, 2),
                                   luw.number(7, 8),
                                   {1},
                                   from_hex("01234D"),
                                   luw.number(std::bit_cast<u64>(1.5), 8),
                                   from_hex("2023082016063900934303A900FF"),
                                   luw.number(42, 2),
                                   luw.number(2, 2),
                                   {0, 1}}),
                             from_hex("C3A9"));
  for (u64 rid = 1; rid < 4; ++rid) {
    luw.insert(1, rid, row);
  }
  luw.commit(1);
  save();
  EXPECT_EQ(lines().at(0)["after"], R"({"S":-2,"B":null,"D":"-12.34","F":1.5,"G":"Ω","BITS":"00FF",
      "T":"2023-08-20 16:06:39.009343","V":"é","YES":1})"_json);
}

TEST_P(LuwTest, StalePagesAreKeptAndNotDecoded) {
  for (u64 unit = 1; unit <= 400; ++unit) {
    luw.insert(unit, unit, note('a'));
    luw.commit(unit);
  }
  save(9);
  EXPECT_EQ(lines().size(), 400);
  expect(0, {"verify", "logs"});
}

class LuwFiles : public LuwTest {};
INSTANTIATE_TEST_SUITE_P(One, LuwFiles, testing::Values(Variant{}));

TEST_P(LuwFiles, AMissingFileIsAGap) {
  for (u64 unit = 1; unit <= 400; ++unit) {
    luw.insert(unit, unit, note('a'));
    luw.commit(unit);
  }
  save(3);
  std::filesystem::remove("logs/S0000001.LOG.arcz");
  EXPECT_THAT(mine(1, {"changes"}).errors, HasSubstr("a gap at RBA"));
}

class LuwBuffers : public LuwTest {};
INSTANTIATE_TEST_SUITE_P(One, LuwBuffers, testing::Values(Variant{{false, true}, true}));

TEST_P(LuwBuffers, EachRecordMayHaveAFileOfItsOwn) {
  luw.insert(1, 1, note('a'));
  luw.insert(1, 2, note('x'));
  luw.write(1, 0x43, luw.change(110, 2));
  luw.commit(1);
  const std::vector<Buffer> files = luw.buffers(4);
  for (size_t at = 0; at < files.size(); ++at) {
    write_file(fmt::format("logs/{}", at), files[at]);
  }
  EXPECT_EQ(notes(), Words{">a"});
}

TEST_P(LuwBuffers, AnOverlapIsReadOnceAndDisorderIsReported) {
  for (u64 unit = 1; unit <= 6; ++unit) {
    luw.insert(unit, unit, note('a'));
    luw.commit(unit);
  }
  const std::vector<Buffer> parts = luw.buffers(3);
  write_file("logs/all", join({parts[0], parts[1], parts[1], parts[2]}));
  EXPECT_EQ(lines().size(), 6);
  write_file("logs/all", join({parts[0], parts[2], parts[1]}));
  mine(3, {"changes"});
}

TEST_P(LuwBuffers, ANonzeroSqlcodeIsUndecodable) {
  luw.insert(1, 1, note('a'));
  luw.sqlcode = -2001;
  luw.insert(1, 2, note('b'));
  luw.sqlcode = 0;
  luw.commit(1);
  save();
  EXPECT_THAT(mine(3, {"changes"}).errors, HasSubstr("sqlcode -2001"));
  EXPECT_EQ(notes(1, {"changes", "--skip-undecodable"}), Words{">a"});
}

// The statements, LSNs and sizes are those of IBM's published run of its dblogconn sample.
TEST_P(LuwBuffers, GivesTheRecordsOfARealRun) {
  const auto resume = [&](std::string_view id, std::string_view text) {
    return luw.row(join({{id.begin(), id.end()},
                         luw.number(15, 2),
                         luw.number(5, 2),
                         luw.number(20, 2),
                         luw.number(4 + text.size(), 2),
                         {0}}),
                   join({from_hex("617363696969000000"), {text.begin(), text.end()}}));
  };
  columns({"EMPNO,0,CHARACTER,6,0,N,1208", "FORMAT,1,VARCHAR,10,0,N,1208",
           "RESUME,2,CLOB,5120,0,Y,1208"});
  luw.write(
      1, 0x4E,
      join({{1, 124}, luw.number(2, 2), luw.number(4, 2), luw.number(1, 8), luw.number(1, 8)}));
  const Buffer control = luw.row(Buffer(68), {}, 0, 0);
  luw.update(1, 0, control, control);
  luw.commit(1, "DB2V97", 0x8A);
  luw.insert(2, 1, resume("000030", "This is the first resume"));
  luw.skip(85);
  luw.insert(2, 2, resume("000050", "This is the second resume"));
  luw.commit(2, "DB2V97");
  save();
  const std::string printed = expect(0, {"print", "logs"}).output;
  for (const char* part :
       {"LSN 40967171  size 46 ", "LSN 40967217  size 216 ", "LSN 40967433  size 50 ",
        "LSN 40967483  size 100 ", "LSN 40967668  size 101 ", "Alter Table Attribute",
        "Update Record", "Local pending list", "Insert Record"}) {
    EXPECT_THAT(printed, HasSubstr(part));
  }
  const std::vector<json> all = lines();
  ASSERT_EQ(all.size(), 2);
  EXPECT_EQ(all[1]["after"],
            R"({"EMPNO":"000050","FORMAT":"ascii","RESUME":"This is the second resume"})"_json);
}

}  // namespace
}  // namespace arclog::test
