#include <gmock/gmock.h>

#include "codec/base/checksum.h"
#include "tests/support/cli_fixture.h"
#include "tests/support/memory.h"

namespace arclog::test {
namespace {

using testing::HasSubstr;

Path golden(const Path& name) { return Path(__FILE__).parent_path() / "../../golden/1" / name; }

/// Whether the streaming reader and the one that uses the index both refuse the archive, and
/// neither gives a byte that is not the original's.
bool refused(Bytes archive, Bytes original) {
  MemorySource in(archive);
  const MemoryRanges ranges(archive);
  MemorySink streamed;
  MemorySink indexed;
  const auto stream = [&] { container::decompress(in, streamed, workers()); };
  const auto seek = [&] {
    container::Archive(ranges, workers().pool).read(0, ~u64{0}, indexed, workers());
  };
  const auto leads = [&](Bytes given) {
    return given.size() <= original.size() && same_bytes(given, original.first(given.size()));
  };
  return fault_of(stream) == Fault::damaged && fault_of(seek) == Fault::damaged &&
         leads(streamed.bytes) && leads(indexed.bytes);
}

class EachFamily : public testing::TestWithParam<std::string> {};

TEST_P(EachFamily, NoFlippedByteOrCutGoesUnnoticed) {
  Buffer archive = read_file(golden("small/" + GetParam() + ".arcz"));
  ASSERT_TRUE(all_modelled(archive));
  const Buffer original = decompressed(archive);
  for (size_t at = 0; at < archive.size(); ++at) {
    ASSERT_TRUE(refused(Bytes(archive).first(at), original)) << "cut at " << at;
    const auto flip = static_cast<u8>(1U << at % 8);
    archive[at] ^= flip;
    ASSERT_TRUE(refused(archive, original)) << "flipped at " << at;
    archive[at] ^= flip;
  }
}

INSTANTIATE_TEST_SUITE_P(Golden, EachFamily,
                         testing::Values("db2z-basic.record", "db2z-extended.record", "wal.record",
                                         "luw.record", "readlog.record", "journal.record",
                                         "outfile.record", "wal.max"));

using NewerVersion = CliTest;

TEST_F(NewerVersion, OfAnArchiveIsNeverMendedOrReplaced) {
  std::filesystem::copy(golden("site/vault"), "vault", std::filesystem::copy_options::recursive);
  const std::string name = "SHOP.ARCHLOG1.A0000001";
  const std::string path = "vault/" + name + ".arcz";
  Buffer archive = read_file(path);
  write_file(name, decompressed(archive));
  archive[8] = 2;
  store_little<u32>(&archive[12], static_cast<u32>(checksum(Bytes(archive).first(12))));
  write_file(path, archive);
  for (const std::vector<std::string>& words : {std::vector<std::string>{"info", path},
                                                {"print", path},
                                                {"verify", path},
                                                {"decompress", path, "-o", "-"},
                                                {"repair", path, "--from", name},
                                                {"offload", "--vault", "vault", name}}) {
    const Outcome outcome = run(words);
    EXPECT_EQ(outcome.code, 3) << words[0];
    EXPECT_THAT(outcome.errors + outcome.output, HasSubstr("format version 2"));
    EXPECT_THAT(outcome.errors, testing::Not(HasSubstr("damaged")));
    EXPECT_TRUE(read_file(path) == archive);
  }
}

TEST_F(NewerVersion, OfParityIsNeverReplaced) {
  std::filesystem::copy(golden("site/vault"), "vault", std::filesystem::copy_options::recursive);
  const Path path = "vault/SHOP.ARCHLOG1.A0000001.arcz.parity";
  Buffer parity = read_file(path);
  parity[8] = 2;
  store_little<u64>(&parity[36], checksum(Bytes(parity).first(36)));
  write_file(path, parity);
  for (const char* command : {"verify", "repair"}) {
    const Outcome outcome = run({command, "--vault", "vault"});
    EXPECT_NE(outcome.code, 0);
    EXPECT_THAT(outcome.output + outcome.errors, HasSubstr("format version 2"));
    EXPECT_TRUE(read_file(path) == parity);
  }
}

TEST_F(NewerVersion, OfADictionaryIsRefused) {
  std::filesystem::copy(golden("site/vault/.arclog/dictionaries"), "store");
  const Path path = "store/012C.0007.0001.00E3D24A110002135000.start.edict";
  Buffer stored = read_file(path);
  const size_t sum = stored.size() - sizeof(u64);
  stored[sum - 2] = 2;
  store_little<u64>(&stored[sum], checksum(Bytes(stored).first(sum)));
  write_file(path, stored);
  EXPECT_THAT(run({"dict", "list", "--store", "store"}).errors, HasSubstr("format version 2"));
}

}  // namespace
}  // namespace arclog::test
