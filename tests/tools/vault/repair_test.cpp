#include "codec/container/parity.h"
#include "tests/support/memory.h"
#include "tests/support/vault_fixture.h"

namespace arclog::test {
namespace {

using testing::ElementsAre;

class Repair : public VaultTest {
 protected:
  static constexpr size_t kBlock = 64 * kKiB;

  /// Puts an archive there in blocks small enough that it has several.
  void store(size_t archive, unsigned copy = 1) const {
    const std::string own = system.dsname(archive, copy);
    write_file(stored(own),
               compressed(system.archives[archive].bytes, {.name = own, .block_log = 16}));
  }

  static size_t frame_of(const Path& path, size_t block) {
    return container::frame_offsets(summary_of(read_file(path)), kBlock).at(block);
  }

  Words kinds(int code) {
    Words found;
    const json findings = vault_report(code, {"verify"})["findings"];
    for (const json& finding : findings) {
      found.push_back(finding["kind"]);
    }
    return found;
  }

  const Subsystem system = Subsystem::of("DB2P", Dialect::usual(), {.size = 900 * kKiB}, 3);
  const std::string name = system.dsname(1);
  const Buffer& bytes = system.archives[1].bytes;
};

TEST_F(Repair, VerifyFindsGapsSeamsAndCopiesThatDiffer) {
  offload_all(system, 2);
  EXPECT_THAT(kinds(0), ElementsAre());
  fs::remove(stored(name));
  EXPECT_THAT(vault(1, {"verify"}).output, HasSubstr("copy 1 lacks"));
  spoil(name, 2000);
  offload({name});
  EXPECT_THAT(kinds(1), ElementsAre("copies"));
  fs::remove(stored(name));
  fs::remove(stored(system.dsname(1, 2)));
  const json gap = vault_report(1, {"verify"})["findings"].at(0);
  EXPECT_EQ(gap["start_rba"], system.rba(system.archives[1].start));
  EXPECT_EQ(gap["end_rba"], system.rba(system.archives[1].end));
  const Subsystem other = Subsystem::of("DB2P", Dialect::usual(), {.seed = 9, .size = 2 * kMiB}, 1);
  write_file(name,
             Bytes(other.archives[0].bytes).subspan(system.archives[0].bytes.size(), bytes.size()));
  EXPECT_THAT(offload({name}).errors, HasSubstr("does not go on"));
  EXPECT_THAT(kinds(1), testing::Contains("seam"));
}

TEST_F(Repair, ArchivesOfAFewIntervalsJoinUp) {
  Subsystem quiet = Subsystem::of("DB2P", Dialect::usual(), {.size = 700 * kKiB}, 40);
  quiet.archives.resize(35);
  offload_all(quiet);
  EXPECT_THAT(kinds(0), ElementsAre());
}

TEST_F(Repair, ANewPrefixGoesOnWithTheSameLog) {
  write_file("OLD.A0000001", system.archives[0].bytes);
  write_file("NEW.A0000002", bytes);
  offload({"OLD.A0000001", "NEW.A0000002"});
  const json logs = vault_report(0, {"verify"})["logs"];
  ASSERT_EQ(logs.size(), 1);
  EXPECT_EQ(logs[0]["archives"], 2);
}

TEST_F(Repair, ParityMendsAnyPlaceInTheFile) {
  write_file(name, bytes);
  offload({name, "--parity"});
  const Buffer archive = read_file(stored(name));
  for (size_t offset = 0; offset < archive.size(); offset += 2777) {
    spoil(stored(name), offset, 4096);
    EXPECT_THAT(kinds(3), testing::Contains("damaged"));
    EXPECT_EQ(vault_report(0, {"repair"})[0]["outcome"], "from-parity");
    ASSERT_TRUE(read_file(stored(name)) == archive);
  }
  const Path parity = stored(name) += ".parity";
  fs::resize_file(stored(name), archive.size() - 1000);
  spoil(parity, 0, 100);
  vault(0, {"repair"});
  EXPECT_TRUE(read_file(stored(name)) == archive);
  spoil(parity, 3000);
  EXPECT_THAT(kinds(1), ElementsAre("parity"));
  vault(0, {"repair"});
  EXPECT_THAT(kinds(0), ElementsAre());
  fs::remove(stored(name));
  EXPECT_THAT(kinds(1), ElementsAre("missing"));
}

TEST_F(Repair, ParityCoversEachStripeOfALargeFile) {
  Buffer file(33 * kMiB + 5);
  for (size_t at = 0; at < file.size(); at += 509) {
    file[at] = static_cast<u8>(hash_bits(at, 8));
  }
  MemorySink parity;
  container::write_parity(MemoryRanges(file), {}, 10, parity);
  EXPECT_LT(parity.bytes.size(), file.size() / 9);
  Buffer damaged(file.begin(), file.end() - kMiB);
  std::fill_n(&damaged[16 * kMiB], 600 * kKiB, 7);
  const MemoryRanges left(damaged);
  const MemoryRanges spare(parity.bytes);
  const auto header = container::ParityHeader::find(spare).value_or(container::ParityHeader{});
  Buffer mended(file.size());
  container::MendedRanges(left, spare, header).read_at(0, mended);
  EXPECT_TRUE(mended == file);
}

TEST_F(Repair, TwoDamagedCopiesMendEachOther) {
  store(1, 1);
  store(1, 2);
  const Path second = stored(system.dsname(1, 2));
  spoil(second, frame_of(second, 3) + 100);
  const size_t index = frame_of(stored(name), 5);
  spoil(stored(name), frame_of(stored(name), 1));
  fs::resize_file(stored(name), index + 10);
  vault(0, {"repair"});
  EXPECT_TRUE(restored(name) == bytes);
  EXPECT_TRUE(restored(system.dsname(1, 2)) == bytes);
  vault(0, {"verify"});
}

TEST_F(Repair, OnlyATrueCopyIsUsed) {
  store(1);
  spoil(stored(name), frame_of(stored(name), 2) + 50);
  const Buffer damaged = read_file(stored(name));
  write_file("copy", bytes);
  spoil("copy", 2 * kBlock + 1000);
  vault(3, {"repair", "--from", "copy"});
  EXPECT_TRUE(read_file(stored(name)) == damaged);
  write_file("copy", bytes);
  spoil("copy", 1000);
  expect(0, {"repair", stored(name), "--from", "copy"});
  EXPECT_TRUE(restored(name) == bytes);

  store(1);
  fs::resize_file(stored(name), frame_of(stored(name), 2));
  write_file("copy", system.archives[0].bytes);
  vault(3, {"repair", name, "--from", "copy"});
  write_file("copy", bytes);
  EXPECT_TRUE(
      fs::exists(vault_report(0, {"repair", "--from", "copy"})[0]["kept"].get<std::string>()));
  EXPECT_TRUE(restored(name) == bytes);
}

TEST_F(Repair, ACopyMustFillTheFilesPlace) {
  offload_all(system);
  fs::resize_file(stored(name), 0);
  write_file("cut", Bytes(bytes).first(2 * kBlock));
  vault(3, {"repair", name, "--from", "cut"});
  vault(3, {"repair", name, "--from", system.dsname(2)});
  vault(0, {"repair", name, "--from", name});
  EXPECT_TRUE(restored(name) == bytes);
}

TEST_F(Repair, IntactBlocksAreSalvagedWithoutTheIndex) {
  store(1);
  store(2);
  const size_t cut = frame_of(stored(name), 4) + 20;
  spoil(stored(name), 0, frame_of(stored(name), 0) + 40);
  fs::resize_file(stored(name), cut);
  const json result = vault_report(3, {"repair", name, "-o", "out"})[0];
  const u64 start = system.archives[1].start;
  ASSERT_EQ(result["lost"].size(), 2);
  EXPECT_EQ(result["lost"][0]["start_rba"], system.rba(start));
  EXPECT_EQ(result["lost"][0]["end_rba"], system.rba(start + kBlock - 1));
  EXPECT_EQ(result["lost"][1]["start_rba"], system.rba(start + 4 * kBlock));
  EXPECT_EQ(result["lost"][1]["end_rba"], system.rba(system.archives[1].end));
  Buffer wanted(bytes.begin(), bytes.begin() + 4 * kBlock);
  std::fill_n(wanted.begin(), kBlock, 0);
  EXPECT_TRUE(read_file("out/" + name + ".salvaged") == wanted);
  vault(200, {"restore", name, "plain"});
}

}  // namespace
}  // namespace arclog::test
