#include "tests/support/hooked_files.h"
#include "tests/support/vault_fixture.h"

namespace arclog::test {
namespace {

using testing::ElementsAre;
using Offload = VaultTest;

TEST_F(Offload, AFolderWithoutTheMarkerIsNoVault) {
  const Words names = write_wal(1, 1);
  fs::remove("V/arclog-vault.json");
  EXPECT_THAT(vault(4, {"offload", names[0]}).errors, HasSubstr("mounted"));
  vault(4, {"verify"});
  vault(4, {"space"});
  vault(200, {"restore", names[0], "out"});
  EXPECT_TRUE(fs::is_empty("V"));
}

TEST_F(Offload, TheSameBytesSucceedAndOthersChangeNothing) {
  const std::string name = write_wal(1, 1)[0];
  const Buffer bytes = read_file(name);
  offload({name});
  const Buffer archive = read_file(stored(name));
  EXPECT_THAT(offload({name}).errors, HasSubstr("already"));
  spoil(name, kSegment - 1);
  vault(5, {"offload", "--rm", name});
  EXPECT_TRUE(fs::exists(name));
  write_file(name, Bytes(bytes).first(kSegment / 2));
  vault(5, {"offload", name});
  EXPECT_TRUE(read_file(stored(name)) == archive);
}

TEST_F(Offload, AResentArchiveCompletesItsStart) {
  const Subsystem system = subsystem();
  const Buffer& whole = system.archives[0].bytes;
  for (const size_t size : {size_t{1}, size_t{50'000}, whole.size()}) {
    write_file(system.dsname(0), Bytes(whole).first(size));
    offload({system.dsname(0), "--parity"});
  }
  EXPECT_TRUE(restored(system.dsname(0)) == whole);
  vault(0, {"verify"});
}

TEST_F(Offload, ADamagedFileIsNotAcknowledgedButReplaced) {
  const std::string name = write_wal(1, 1)[0];
  offload({name});
  for (const size_t offset : {size_t{3}, size_t{100}, fs::file_size(stored(name)) - 30}) {
    spoil(stored(name), offset);
    EXPECT_THAT(offload({name}).errors, HasSubstr("damaged"));
    EXPECT_TRUE(restored(name) == read_file(name));
  }
  write_text(stored(name), "nothing is left");
  EXPECT_THAT(vault(3, {"offload", name}).errors, HasSubstr("repair"));
}

TEST_F(Offload, AnotherClusterNeedsASourceOfItsOwn) {
  offload(write_wal(1, 1));
  const std::string foreign = write_wal(2, 1, {.timeline = 1, .system = 77})[0];
  vault(5, {"offload", foreign});
  fs::remove_all("V/.arclog");
  vault(5, {"offload", foreign});
  EXPECT_THAT(stored_names(), ElementsAre(segment(1, 1)));
  offload({foreign, "--source", "other"});
  vault(1, {"restore", foreign, "out"});
  vault(0, {"restore", foreign, "out", "--source", "other"});
  EXPECT_EQ(vault_report(0, {"verify"})["logs"].size(), 2);
}

TEST_F(Offload, AGapIsReportedAndIsNoFailure) {
  const Words names = write_wal(1, 7);
  EXPECT_THAT(offload({names[1], names[0]}).errors, Not(HasSubstr("gap")));
  EXPECT_THAT(offload({names[4], "-q"}).errors, HasSubstr(names[2] + " to " + names[3]));
  fs::remove_all("V/.arclog");
  EXPECT_THAT(offload({names[6]}).errors, HasSubstr("lacks " + names[5]));

  const Subsystem system = subsystem();
  const auto stamped = [&](size_t at) {
    const std::string name = fmt::format("DB2P.ARC1.D27002.T111{}000.A000471{}", at, at);
    write_file(name, system.archives[at].bytes);
    return offload({name}).errors;
  };
  stamped(0);
  EXPECT_THAT(stamped(1), Not(HasSubstr("gap")));
  EXPECT_THAT(stamped(3), HasSubstr(system.rba(system.archives[2].start) + "-" +
                                    system.rba(system.archives[2].end)));
}

TEST_F(Offload, ACompressedFileStandsForItsOriginal) {
  const std::string name = write_wal(1, 1)[0];
  expect(0, {"compress", name});
  offload({name + ".arcz"});
  EXPECT_TRUE(restored(name) == read_file(name));
  offload({"--rm", stored(name)});
  EXPECT_THAT(stored_names(), ElementsAre(name));
}

TEST_F(Offload, EmptyFilesAndOddNamesAreRefused) {
  write_text("empty", "");
  write_text(".hidden", "x");
  vault(3, {"offload", "empty"});
  vault(2, {"offload", ".hidden"});
  vault(2, {"offload", "empty", "--source", "../out"});
  vault(200, {"restore", "../work/empty", "out"});
  EXPECT_TRUE(stored_names().empty());
}

TEST_F(Offload, TheInventoryGainsTheArchive) {
  const Subsystem system = subsystem();
  system.write(".");
  import(system.listing());
  offload({system.dsname(3), "--inventory", "inv.json"});
  EXPECT_THAT(read_text("inv.json"), HasSubstr(system.dsname(3)));
  EXPECT_THAT(offload({system.dsname(2), "--inventory", "absent.json"}).errors,
              HasSubstr("not in the inventory"));
}

TEST_F(Offload, DrPrepFindsTheNewestListing) {
  Subsystem system = subsystem();
  offload_all(system);
  write_text("DB2P.ARCHLOG1.B0004714.dsnju004.txt", system.listing());
  write_text("DB2P.ARCHLOG1.B0004714", "a BSDS copy");
  const std::string end = system.rba(system.archives.back().end + 1);
  system.archives.pop_back();
  write_text("DB2P.ARCHLOG1.B0004713.dsnju004.txt", system.listing());
  offload({"DB2P.ARCHLOG1.B0004714.dsnju004.txt", "DB2P.ARCHLOG1.B0004713.dsnju004.txt",
           "DB2P.ARCHLOG1.B0004714"});
  EXPECT_THAT(vault(0, {"dr-prep", "-o", "dr"}).errors, HasSubstr("B0004714.dsnju004.txt"));
  EXPECT_THAT(read_text("dr/DB2P.dsnju003.txt"), HasSubstr("ENDRBA=" + end));
  expect(0, {"dr-prep", "--archives", "V", "-fo", "dr"});
}

TEST_F(Offload, ItIsDurableBeforeItIsAcknowledged) {
  const Words names = write_wal(1, 2);
  offload({names[0]});
  for (const Words& wanted :
       {Words{"fsync", "rename", "fsync", "unlink"}, Words{"fsync", "fsync", "unlink"}}) {
    write_wal(1, 2);
    Words calls;
    HookedFiles files([&](const std::string& call) {
      if (call == "fsync" || call == "rename" || call == "unlink") {
        calls.push_back(call);
      }
      return 0;
    });
    EXPECT_EQ(run_with(files, on_vault({"offload", "--rm", names[1]})).code, 0);
    calls.resize(wanted.size());
    EXPECT_EQ(calls, wanted);
  }
}

TEST_F(Offload, AJobThatStoresTheNameFirstDecides) {
  const std::string name = write_wal(1, 1)[0];
  for (const int code : {0, 5}) {
    fs::remove(stored(name));
    fs::create_directory("rival");
    fs::copy(name, "rival/" + name, fs::copy_options::overwrite_existing);
    spoil("rival/" + name, kSegment - 1, code == 0 ? 0 : 1);
    expect(0, {"compress", "-f", "rival/" + name});
    HookedFiles files([&](const std::string& call) {
      if (call == "fsync" && !fs::exists(stored(name))) {
        fs::copy("rival/" + name + ".arcz", stored(name));
      }
      return 0;
    });
    EXPECT_EQ(run_with(files, on_vault({"offload", name})).code, code);
    EXPECT_TRUE(restored(name) == read_file("rival/" + name));
  }
}

TEST_F(Offload, NoFailingCallLosesAnArchiveOrShowsAPart) {
  const std::string name = write_wal(1, 1)[0];
  const Buffer whole = read_file(name);
  const Buffer start(whole.begin(), whole.begin() + 20'000);
  for (const Buffer& before : {Buffer{}, start, whole}) {
    int failures = 0;
    for (int victim = 0, calls = 1; victim < calls; ++victim) {
      fs::remove_all("V/a");
      write_file(name, before);
      if (!before.empty()) {
        offload({name, "--source", "a", "--parity"});
      }
      write_file(name, whole);
      calls = 0;
      HookedFiles files([&](const std::string&) { return calls++ == victim ? EIO : 0; });
      const int code =
          run_with(files, on_vault({"offload", name, "--source", "a", "--parity", "--rm", "-T1"}))
              .code;
      calls = code != 0 ? victim + 2 : calls;
      failures += code != 0 ? 1 : 0;
      ASSERT_THAT(code, testing::AnyOf(0, 4)) << victim;
      EXPECT_TRUE(code == 0 || fs::exists(name)) << victim;
      const std::string held = run(on_vault({"restore", name, "-", "--source", "a"})).output;
      EXPECT_TRUE(same_bytes(bytes_of(held), whole) ||
                  (code != 0 && same_bytes(bytes_of(held), before)))
          << victim;
      write_file(name, whole);
      offload({name, "--source", "a", "--parity"});
      vault(0, {"verify"});
    }
    EXPECT_GT(failures, 10);
  }
}

}  // namespace
}  // namespace arclog::test
