#include "tests/support/luw_writer.h"
#include "tests/support/vault_fixture.h"

namespace arclog::test {
namespace {

class LuwArchiveTest : public VaultTest {
 protected:
  static std::vector<Buffer> chain(u32 time, u8 fill) {
    LuwWriter luw;
    for (u64 unit = 1; unit <= 200; ++unit) {
      luw.insert(unit, unit, luw.row({fill}));
      luw.commit(unit);
      ++luw.seconds;
    }
    return luw.extents(2, time);
  }

  Outcome user_exit(int code, const std::string& request, const std::string& name,
                    const Words& more = {}) {
    Words words{"db2uext2",  "--vault", "V",     "-OSLinux",   "-RLSQL11050", "-RQ" + request,
                "-DBSAMPLE", "-NN0",    "-LP./", "-LN" + name, "-APs3cret"};
    words.append_range(more);
    return expect(code, words);
  }
};

TEST_F(LuwArchiveTest, TheUserExitKeepsBothChains) {
  const Buffer first = chain(1000, 'a')[0];
  const Buffer second = chain(2000, 'b')[0];
  write_file("S0000001.LOG", chain(1000, 'a')[1]);
  user_exit(0, "ARCHIVE", "S0000001.LOG");
  fs::remove("S0000001.LOG");
  for (const Buffer& bytes : {first, second, second}) {
    write_file("S0000000.LOG", bytes);
    user_exit(0, "ARCHIVE", "S0000000.LOG");
    EXPECT_TRUE(fs::remove("S0000000.LOG"));
  }
  user_exit(0, "RETRIEVE", "S0000000.LOG");
  EXPECT_EQ(read_file("S0000000.LOG"), second);
  user_exit(0, "RETRIEVE", "S0000001.LOG");
  EXPECT_FALSE(fs::exists("S0000001.LOG"));
  write_text("exit.toml", "chains_back = 1");
  user_exit(0, "RETRIEVE", "S0000000.LOG", {"--config", "exit.toml"});
  EXPECT_EQ(read_file("S0000000.LOG"), first);
  vault(0, {"verify"});
}

TEST_F(LuwArchiveTest, TheUserExitHasDb2sCodes) {
  user_exit(0, "RETRIEVE", "S0000007.LOG");
  EXPECT_FALSE(fs::exists("S0000007.LOG"));
  user_exit(28, "ARCHIVE", "S0000007.LOG");
  EXPECT_THAT(user_exit(20, "ERASE", "S0000007.LOG").errors, Not(HasSubstr("s3cret")));
  user_exit(20, "RETRIEVE", "../S0000007.LOG");
  fs::remove("V/arclog-vault.json");
  user_exit(8, "RETRIEVE", "S0000007.LOG");
}

TEST_F(LuwArchiveTest, ADiskTreeBecomesASourceWithAChain) {
  const Path folder = "tree/inst/SAMPLE/NODE0000/LOGSTREAM0000/C0000000";
  fs::create_directories(folder);
  const std::vector<Buffer> files = chain(1000, 'a');
  for (size_t at = 0; at < files.size(); ++at) {
    write_file(folder / fmt::format("S{:07}.LOG", at), files[at]);
  }
  offload({"tree"});
  vault(0, {"verify"});
  EXPECT_EQ(vault(0, {"print", "--count"}).output, "400\n");
  EXPECT_TRUE(fs::remove("V/inst.SAMPLE.NODE0000/S0000001.LOG.arcz"));
  EXPECT_THAT(vault(1, {"verify"}).output, HasSubstr("gap"));
}

TEST_F(LuwArchiveTest, ARestoreFollowsTheChainFolders) {
  const Path tree = "tree/i/D/NODE0000";
  const std::vector<Buffer> old = chain(1000, 'a');
  const Buffer resent = chain(1000, 'b')[1];
  fs::create_directories(tree / "C0000000");
  fs::create_directories(tree / "C0000001");
  for (size_t at = 0; at < 3; ++at) {
    write_file(tree / fmt::format("C0000000/S{:07}.LOG", at), old[at]);
  }
  write_file(tree / "C0000001/S0000001.LOG", resent);
  offload({"tree"});
  vault(0, {"restore", "--source", "i.D.NODE0000", "-o", "back"});
  EXPECT_EQ(read_file("back/S0000000.LOG"), old[0]);
  EXPECT_EQ(read_file("back/S0000001.LOG"), resent);
  EXPECT_FALSE(fs::exists("back/S0000002.LOG"));
  vault(0, {"restore", "--source", "i.D.NODE0000", "S0000001.LOG", "one"});
  EXPECT_EQ(read_file("one"), resent);
  vault(1, {"restore", "--source", "i.D.NODE0000", "S0000002.LOG", "one"});
}

TEST_F(LuwArchiveTest, NothingIsRemovedFromAnActiveLogPath) {
  const Path folder = "db/NODE0000/SQL00001/LOGSTREAM0000";
  fs::create_directories(folder);
  write_file(folder / "S0000000.LOG", chain(1000, 'a')[0]);
  EXPECT_THAT(vault(2, {"offload", "--watch", folder}).errors, HasSubstr("active log path"));
  EXPECT_THAT(offload({"--rm", folder / "S0000000.LOG"}).errors, HasSubstr("not removed"));
  EXPECT_TRUE(fs::exists(folder / "S0000000.LOG"));
}

}  // namespace
}  // namespace arclog::test
