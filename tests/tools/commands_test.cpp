#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/support/bank.h"
#include "tests/support/cli_fixture.h"
#include "tests/support/memory.h"
#include "tests/support/wal_writer.h"

namespace arclog::test {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

std::string as_text(Bytes bytes) { return {bytes.begin(), bytes.end()}; }

class Commands : public CliTest {
 protected:
  void SetUp() override {
    CliTest::SetUp();
    write_file("A1", log.bytes());
  }

  /// Writes an archive of four or five blocks, the second and third of them damaged.
  void write_damaged(const Path& path) const {
    Buffer archive = compressed(log.bytes(), {.block_log = 16});
    const std::vector<u64> offsets = container::frame_offsets(summary_of(archive), 64 * kKiB);
    archive[offsets[1] + 13] ^= 1;
    archive[offsets[2] + 500] ^= 1;
    write_file(path, archive);
  }

  const Db2zWriter log = bank_log(Dialect::usual(), {.size = 256 * kKiB});
};

TEST_F(Commands, EveryCodecRestoresTheFile) {
  for (const char* codec : {"record", "max", "zstd", "lz4"}) {
    const Outcome outcome = run({"compress", "--rm", "--codec", codec, "A1"});
    EXPECT_EQ(outcome.code, 0);
    EXPECT_THAT(outcome.errors, HasSubstr("A1.arcz"));
    EXPECT_THAT(listing(), ElementsAre("A1.arcz"));
    EXPECT_EQ(run({"decompress", "-q", "--rm", "-T2", "A1.arcz"}).errors, "");
    EXPECT_THAT(listing(), ElementsAre("A1"));
    EXPECT_TRUE(read_file("A1") == log.bytes());
  }
}

TEST_F(Commands, StandardStreamsWork) {
  const std::string archive = run({"compress"}, log.bytes()).output;
  EXPECT_TRUE(run({"decompress", "-"}, Buffer(archive.begin(), archive.end())).output ==
              as_text(log.bytes()));
  EXPECT_THAT(listing(), ElementsAre("A1"));
}

TEST_F(Commands, OneBadFileDoesNotStopTheOthers) {
  write_file("A3", log.bytes());
  std::filesystem::create_directory("out");
  const Outcome outcome = run({"compress", "-T2", "-o", "out", "A1", "A2", "A3"});
  EXPECT_EQ(outcome.code, 1);
  EXPECT_THAT(outcome.errors, HasSubstr("A2: no such file"));
  EXPECT_EQ(run({"verify", "out"}).output, "out/A1.arcz: ok\nout/A3.arcz: ok\n");
}

TEST_F(Commands, WrongUsageExitsWith2AndWritesNothing) {
  const std::vector<std::vector<std::string>> commands{
      {},
      {"squash", "A1"},
      {"compress", "--codec", "brotli", "A1"},
      {"compress", "-T", "many", "A1"},
      {"compress", "--r", "A1"},
      {"compress", "A1", "B1", "-o", "both"},
      {"compress", "-f", "A1", "A1.arcz"},
      {"compress", "A1", "-o", "none/"},
      {"compress", "-f", "A1", "-o", "A1"},
      {"compress", "--rm", "A1", "-o", "-"},
      {"compress", "--rm", "A1", "-o", "/dev/null"},
      {"compress", "."},
      {"decompress", "A1"},
      {"cat", "A1", "--offset", "-5"},
      {"cat", "A1", "--length", "99999999999T"},
      {"info"}};
  for (const auto& words : commands) {
    const Outcome outcome = run(words);
    EXPECT_EQ(outcome.code, 2) << testing::PrintToString(words);
    EXPECT_NE(outcome.errors, "");
    EXPECT_THAT(listing(), ElementsAre("A1"));
  }
  EXPECT_TRUE(read_file("A1") == log.bytes());
}

TEST_F(Commands, EveryCommandHasHelpWithExamples) {
  for (const char* command : {"compress", "decompress", "verify", "cat", "info"}) {
    EXPECT_THAT(run({"--help"}).output, HasSubstr(command));
    EXPECT_THAT(run({command, "--help"}).output, HasSubstr("Examples:"));
  }
}

TEST_F(Commands, InfoIsTheSameForPlainAndCompressedFiles) {
  run({"compress", "A1"});
  write_file("notes.txt", Buffer(100, 'x'));
  json files = json::parse(run({"info", "--json", "."}).output);
  ASSERT_EQ(files.size(), 2U);
  EXPECT_EQ(files[0]["name"], "A1");
  EXPECT_EQ(files[0]["format"], "db2z-extended");
  EXPECT_EQ(files[0]["records"], log.records().size());
  EXPECT_EQ(files[0]["start_rba"], "0000000003C17A249000");
  EXPECT_EQ(files[0]["stored_size"], log.bytes().size());
  EXPECT_EQ(files[1]["stored_size"], std::filesystem::file_size("A1.arcz"));
  for (const char* key : {"path", "compressed", "stored_size", "xxh128"}) {
    files[0].erase(key);
    files[1].erase(key);
  }
  EXPECT_EQ(files[0], files[1]);
  EXPECT_THAT(run({"info", "A1.arcz"}).output, HasSubstr("0000000003C17A249000 to "));
}

TEST_F(Commands, InfoAndCatReadOnlyWhatTheyNeed) {
  write_damaged("bad.arcz");
  EXPECT_EQ(run({"info", "bad.arcz"}).code, 0);
  for (const char* file : {"bad.arcz", "A1"}) {
    EXPECT_EQ(run({"cat", file, "--offset", "0x30010", "--length", "1K"}).output,
              as_text(Bytes(log.bytes()).subspan(0x30010, 1024)));
    EXPECT_EQ(run({"cat", file, "--offset", "1G"}).output, "");
  }
  EXPECT_EQ(run({"cat", "bad.arcz", "--offset", "65535", "--length", "2"}).code, 3);
}

TEST_F(Commands, DamageIsNamedAndLeavesNoOutput) {
  write_damaged("bad.arcz");
  const auto second_block = HasSubstr(
      "bytes 65536-131071 of the original, RBA 0000000003C17A259000-0000000003C17A268FFF");
  const Outcome restored = run({"decompress", "--rm", "bad.arcz"});
  EXPECT_EQ(restored.code, 3);
  EXPECT_THAT(restored.errors, AllOf(HasSubstr("bad.arcz"), second_block));
  EXPECT_THAT(listing(), ElementsAre("A1", "bad.arcz"));
  const Outcome verified = run({"verify", "--json", "."});
  EXPECT_EQ(verified.code, 3);
  EXPECT_THAT(verified.errors, AllOf(second_block, HasSubstr("bytes 131072-196607")));
  EXPECT_EQ(json::parse(verified.output)[0]["ok"], true);
  EXPECT_EQ(json::parse(verified.output)[1]["problems"].size(), 2U);
}

TEST_F(Commands, AnArchiveWithNoHeaderIsNotTakenForAnotherFile) {
  Buffer archive = compressed(log.bytes());
  std::fill_n(archive.begin(), 4096, 0);
  write_file("renamed", archive);
  write_file("empty.arcz", {});
  for (const char* command : {"verify", "info", "cat"}) {
    EXPECT_EQ(run({command, "renamed"}).code, 3) << command;
    EXPECT_EQ(run({command, "empty.arcz"}).code, 3) << command;
  }
}

TEST_F(Commands, VerifyFindsAHoleInAPlainLog) {
  Buffer bytes = log.bytes();
  std::fill_n(&bytes[8192], 4096, 0);
  write_file("A1", bytes);
  const Outcome outcome = run({"verify", "A1"});
  EXPECT_EQ(outcome.code, 3);
  EXPECT_THAT(outcome.errors, HasSubstr("bytes 8192-12287, RBA 0000000003C17A24B000"));
}

TEST_F(Commands, VerifyFindsACutSegmentAndALogWithItsStartLost) {
  write_file("cut", wal_log({.size = 300'001}).bytes);
  write_file("headless", join({Random(1).bytes(2 * kMiB), log.bytes()}));
  const Outcome outcome = run({"verify", "."});
  EXPECT_EQ(outcome.code, 3);
  EXPECT_THAT(outcome.errors, AllOf(HasSubstr("cut: cut short"),
                                    HasSubstr("headless: damaged at bytes 0-2097151")));
}

TEST_F(Commands, AStoredNameIsOnlyEverText) {
  write_file("x.arcz", compressed(log.bytes(), {.name = "../\x1b[2J\xFF"}));
  EXPECT_THAT(run({"info", "x.arcz"}).output, Not(HasSubstr("\x1b")));
  EXPECT_TRUE(json::accept(run({"info", "--json", "x.arcz"}).output));
  EXPECT_EQ(run({"decompress", "x.arcz"}).code, 0);
  EXPECT_THAT(listing(), ElementsAre("A1", "x", "x.arcz"));
}

TEST_F(Commands, AnInputPastTheLimitIsRefusedUnread) {
  std::error_code unsupported;
  std::filesystem::resize_file("A1", (u64{4} << 40) + 1, unsupported);
  if (unsupported) {
    GTEST_SKIP() << "this file system has no sparse files that large";
  }
  EXPECT_THAT(run({"compress", "A1"}).errors, HasSubstr("limit of 4096 GiB"));
  EXPECT_THAT(listing(), ElementsAre("A1"));
}

}  // namespace
}  // namespace arclog::test
