#include "tests/support/hooked_files.h"
#include "tests/support/vault_fixture.h"
#include "tools/remote/address.h"

namespace arclog::test {
namespace {

class ShipTest : public VaultTest {
 protected:
  Outcome ship(int code, Words words = {}) {
    words.insert(words.begin(), "ship");
    return vault(code, words);
  }
  json status(int code = 0, Words words = {}) {
    words.insert(words.begin(), {"ship", "status"});
    return vault_report(code, words)[0];
  }
  void expire() { vault(0, {"expire", "--keep-count", "1", "--no-floor", "--confirm"}); }
  static size_t count(const Path& folder) {
    return static_cast<size_t>(
        std::ranges::count(fs::directory_iterator(folder), ".arcz",
                           [](const fs::directory_entry& it) { return it.path().extension(); }));
  }
};

TEST_F(ShipTest, SendsWhatEachTargetLacks) {
  const Words names = write_wal(1, 4);
  offload(names);
  fs::permissions(stored(names[0]), fs::perms::owner_read);
  write_text("file", "");
  EXPECT_THAT(ship(4, {"--to", "file/dead", "A", "B"}).errors, HasSubstr("B: shipped 5 files"));
  expect(0, {"verify", "--vault", "A"});
  EXPECT_EQ(fs::status("A/" + names[0] + ".arcz").permissions(), fs::perms::owner_read);
  fs::remove("A/" + names[2] + ".arcz");
  EXPECT_THAT(ship(0, {"--to", "A"}).errors, HasSubstr("shipped 1 file,"));
  EXPECT_THAT(ship(0, {"--to", "A"}).errors, HasSubstr("shipped 0 files"));
  ship(2, {"--to", "./V/"});
}

TEST_F(ShipTest, OtherBytesAreNeverOverwritten) {
  const Words names = write_wal(1, 3);
  offload(names);
  ship(0, {"--to", "A"});
  const Path copy = "A/" + names[1] + ".arcz";
  write_text("other", "other bytes");
  expect(0, {"compress", "other", "-fo", copy});
  const Buffer planted = read_file(copy);
  EXPECT_THAT(ship(5, {"--to", "A"}).errors, HasSubstr("other bytes"));
  EXPECT_EQ(read_file(copy), planted);
  EXPECT_EQ(status()["backlog_files"], 1);
  expect(0, {"compress", "--codec", "lz4", names[1], "-fo", copy});
  ship(0, {"--to", "A"});
  EXPECT_EQ(status()["backlog_files"], 0);
}

TEST_F(ShipTest, ACompletedArchiveReplacesItsStart) {
  const Subsystem system = subsystem();
  const Bytes whole = system.archives[0].bytes;
  write_file(system.dsname(0), whole.first(40 * kKiB));
  offload({system.dsname(0), "--parity"});
  ship(0, {"--to", "A"});
  write_file(system.dsname(0), whole);
  offload({system.dsname(0)});
  ship(0, {"--to", "A"});
  EXPECT_EQ(read_file("A/" + system.dsname(0) + ".arcz"), read_file(stored(system.dsname(0))));
  expect(0, {"verify", "--vault", "A"});
}

TEST_F(ShipTest, ADamagedFileIsNotShipped) {
  const Words names = write_wal(1, 2);
  offload(names);
  spoil(stored(names[0]), 100);
  EXPECT_THAT(ship(3, {"--to", "A"}).errors, HasSubstr("arclog repair"));
  EXPECT_EQ(count("A"), 1);
}

TEST_F(ShipTest, AnotherClusterNeedsAPrefix) {
  offload(write_wal(1, 2));
  expect(0, {"init", "--vault", "A"});
  fs::create_directory("A/.arclog");
  write_text("A/.arclog/cluster", "1\n");
  ship(5, {"--to", "A"});
  EXPECT_EQ(count("A"), 0);
  ship(0, {"--to", "A", "--prefix", "P"});
  expect(0, {"ship", "--vault", "A", "--strip-prefix", "P", "--to", "back"});
  EXPECT_EQ(count("A/P"), 2);
  EXPECT_EQ(count("back"), 2);
}

TEST_F(ShipTest, AVaultThatIsGoneIsNotMadeAgain) {
  offload(write_wal(1, 2));
  ship(0, {"--to", "A"});
  fs::remove_all("A");
  EXPECT_THAT(ship(4, {"--to", "A"}).errors, HasSubstr("--recreate"));
  EXPECT_FALSE(fs::exists("A"));
  EXPECT_EQ(status()["backlog_files"], 2);
  ship(0, {"--to", "A", "--recreate"});
  EXPECT_EQ(count("A"), 2);
}

TEST_F(ShipTest, ExpireKeepsWhatAnActiveTargetLacks) {
  const Words names = write_wal(1, 6);
  vault(0, {"remote", "add", "dr", "A"});
  offload({names[0], names[1]});
  ship(0);
  offload({names.begin() + 2, names.end()});
  expire();
  EXPECT_EQ(stored_names(), std::set(names.begin() + 2, names.end()));
  ship(0);
  EXPECT_EQ(count("A"), 6);
  fs::remove(stored(names[2]));
  ship(0, {"--delete"});
  EXPECT_EQ(count("A"), 4);
  EXPECT_TRUE(fs::exists("A/" + names[2] + ".arcz"));

  offload(write_wal(7, 2));
  vault(0, {"remote", "deactivate", "dr"});
  ship(2);
  expire();
  EXPECT_EQ(stored_names().size(), 1);
}

TEST_F(ShipTest, ExpireLooksAtTheTargetItself) {
  const Words names = write_wal(1, 4);
  vault(0, {"remote", "add", "dr", "A", "--sync"});
  offload(names);
  fs::remove("A/" + names[1] + ".arcz");
  expire();
  EXPECT_EQ(stored_names(), std::set(names.begin() + 1, names.end()));
}

TEST_F(ShipTest, AForeignLogIsNotContinued) {
  const Subsystem ours = subsystem();
  const Subsystem theirs = subsystem("DB2P", 0, Dialect::usual(), 7);
  offload_all(ours);
  expect(0, {"init", "--vault", "A"});
  for (size_t at = 0; at < 2; ++at) {
    write_file(theirs.dsname(at), theirs.archives[at].bytes);
    expect(0, {"offload", "--vault", "A", theirs.dsname(at)});
  }
  ship(5, {"--to", "A"});
  EXPECT_EQ(count("A"), 2);
}

TEST_F(ShipTest, MistypedNamesAreRefused) {
  offload(write_wal(1, 2));
  vault(0, {"remote", "add", "dr", "A", "--prefix", "P"});
  ship(2, {"--to", "dt"});
  ship(4, {"--to", "far/site/vault"});
  ship(1, {"--to", "./B", "--strip-prefix", "TYPO"});
  EXPECT_THAT(ship(2, {"--to", ":sftp,host=h,pass=s3cret"}).errors, Not(HasSubstr("s3cret")));
  ship(0);
  expect(200, {"restore", "--vault", "A", segment(1, 1), "out"});
}

TEST_F(ShipTest, ARemoteCanStartLate) {
  const Words names = write_wal(1, 4);
  offload(names);
  vault(0, {"remote", "add", "dr", "A", "--from", names[2]});
  vault(5, {"remote", "add", "dr", "B"});
  EXPECT_EQ(vault_report(0, {"remote", "list"})[0]["active"], true);
  ship(0);
  EXPECT_EQ(count("A"), 2);
  EXPECT_EQ(status()["backlog_files"], 0);
  vault(0, {"remote", "remove", "dr"});
  vault(1, {"remote", "activate", "dr"});
}

TEST_F(ShipTest, StatusGivesTheLagAndTheLineSpeed) {
  const Subsystem system = subsystem();
  offload_all(system);
  vault(0, {"remote", "add", "dr", "A"});
  fs::last_write_time(stored(system.dsname(1)),
                      fs::file_time_type::clock::now() - std::chrono::hours(2));
  const json late = status(1, {"--max-lag", "3600"});
  EXPECT_EQ(late["backlog_files"], 4);
  EXPECT_EQ(late["oldest_unshipped"], system.dsname(1));
  EXPECT_GE(late["lag_seconds"], 7200);
  EXPECT_GT(late["mean_bits_per_second"], 0);
  EXPECT_GE(late["peak_bits_per_second"], late["mean_bits_per_second"]);
  EXPECT_THAT(vault(0, {"space", "--prometheus"}).output,
              testing::ContainsRegex("ship_backlog_files.*\"dr\"\\} 4"));
  ship(0);
  status(0, {"--max-lag", "0"});
}

TEST_F(ShipTest, AFailedCallNeverCountsAsShipped) {
  const Words names = write_wal(1, 2);
  offload(names);
  for (int failing = 0, seen = 1; failing < seen; ++failing) {
    fs::remove_all("A");
    fs::remove_all("V/.arclog/shipping");
    std::atomic<int> calls = 0;
    HookedFiles files([&](const std::string& call) {
      return call != "pread" && call != "read" && calls++ == failing ? EIO : 0;
    });
    const int code = run_with(files, on_vault({"ship", "-T1", "--to", "A"})).code;
    seen = calls;
    const size_t there = fs::exists("A") ? count("A") : 0;
    EXPECT_TRUE(code != 0 || there == 2) << failing;
    EXPECT_GE(there + status(0, {"--to", "A"})["backlog_files"].get<size_t>(), 2) << failing;
    ship(0, {"--to", "A"});
    expect(0, {"verify", "--vault", "A"});
  }
}

TEST(Address, ShowsNoCredentials) {
  const remote::Address address(R"(:s3,endpoint="http://h:1",secret_access_key='a:b/c':logs/v/)");
  EXPECT_EQ(address.label(), ":s3:logs/v");
  EXPECT_TRUE(address.has_secret());
  EXPECT_EQ(address.scrub("no " + address.at("x") + " with a:b/c at https://u:pw@h/p?sig=1 now"),
            "no :s3:logs/v/x with *** at https://h/p now");
  EXPECT_EQ(remote::Address("far:").at("x"), "far:x");
  EXPECT_FALSE(remote::Address("./far:x").is_remote());
  EXPECT_FALSE(remote::Address("a,b").is_remote());
}

}  // namespace
}  // namespace arclog::test
