#include <gmock/gmock.h>

#include "tests/support/bank.h"
#include "tests/support/memory.h"
#include "tests/support/wal_writer.h"

namespace arclog::test {
namespace {

using namespace container;
using testing::HasSubstr;
using testing::ThrowsMessage;

Buffer small_archive() {
  return compressed(wal_log({.size = 72 * kKiB}).bytes, {.name = "small", .block_log = 16});
}

void read_by_index(Bytes archive) {
  const MemoryRanges ranges(archive);
  MemorySink out;
  Archive(ranges, workers().pool).read(0, ~u64{0}, out, workers());
}

/// Whether both readers refuse the archive, and name a range that holds offset `at`.
bool refused_at(Bytes archive, size_t at) {
  try {
    decompressed(archive);
  } catch (const DamageError& error) {
    return error.stored().first <= at && at <= error.stored().last &&
           fault_of([&] { read_by_index(archive); }) == Fault::damaged;
  }
  return false;
}

TEST(Container, EveryFlippedByteIsFoundAndLocated) {
  Buffer archive = small_archive();
  for (size_t at = 0; at < archive.size(); ++at) {
    const auto flip = static_cast<u8>(1U << at % 8);
    archive[at] ^= flip;
    ASSERT_TRUE(refused_at(archive, at)) << at;
    archive[at] ^= flip;
  }
}

TEST(Container, EveryCutIsFoundAndLocated) {
  const Buffer archive = small_archive();
  for (size_t size = 0; size < archive.size(); ++size) {
    ASSERT_TRUE(refused_at(Bytes(archive).first(size), size)) << size;
  }
}

TEST(Container, DataAfterTheEndIsRefused) {
  EXPECT_THAT([] { decompressed(join({small_archive(), small_archive()})); },
              ThrowsMessage<Error>(HasSubstr("follows the end marker")));
}

TEST(Container, ABlockFromAnotherArchiveFailsTheHashOfTheWhole) {
  Buffer first = compressed(Random(1).bytes(1000));
  const Buffer second = compressed(Random(2).bytes(1000));
  std::copy_n(second.begin(), FileHeader::kSize + summary_of(second).blocks[0].frame_size,
              first.begin());
  EXPECT_THAT([&] { decompressed(first); }, ThrowsMessage<Error>(HasSubstr("hash of the whole")));
}

TEST(Container, BlocksBeforeTheDamageAreStillDelivered) {
  const Buffer bytes = wal_log({}).bytes;
  const Buffer archive = compressed(bytes, {.block_log = 18});
  const std::vector<u64> offsets = frame_offsets(summary_of(archive), 256 * kKiB);
  MemorySource in(Bytes(archive).first(offsets[3]));
  MemorySink out;
  EXPECT_THROW(decompress(in, out, workers(3)), DamageError);
  EXPECT_TRUE(same_bytes(out.bytes, Bytes(bytes).first(768 * kKiB)));
}

TEST(Container, ANewerVersionIsRefusedByName) {
  Buffer archive = small_archive();
  archive[8] = 2;
  store_little<u32>(&archive[12], static_cast<u32>(checksum(Bytes(archive).first(12))));
  EXPECT_THAT([&] { decompressed(archive); }, ThrowsMessage<Error>(HasSubstr("format version 2")));
}

TEST(Container, UnknownSummarySectionsAreSkipped) {
  const Summary summary = summary_of(small_archive());
  EXPECT_TRUE(parse_summary(join({serialise(summary), {100, 3, 1, 2, 3}})) == summary);
}

/// The frame checksum keeps accidents from the decoder, but anyone can compute it.
TEST(Container, ForgedPayloadsNeverDecodeToOtherBytes) {
  Random random(9);
  for (const Buffer& bytes :
       {wal_log({.size = 60 * kKiB}).bytes, wal_log({.size = 90 * kKiB, .pages = 4}).bytes,
        bank_log(Dialect::random(4), {.size = 120 * kKiB}).bytes()}) {
    const Buffer archive = compressed(bytes);
    ASSERT_TRUE(all_modelled(archive));
    const Bytes original =
        Bytes(archive).subspan(FileHeader::kSize, summary_of(archive).blocks[0].frame_size);
    const FrameHeader header = FrameHeader::parse(original, kMiB);
    for (int attempt = 0; attempt < 3000; ++attempt) {
      const WorkspacePool::Lease workspace(workers().pool);
      const MutableBytes frame = workspace->arena.take(original.size());
      std::ranges::copy(original, frame.begin());
      frame[FrameHeader::kSize + random.skewed(header.stored_size)] =
          static_cast<u8>(random.next());
      header.seal(frame);
      EXPECT_THAT(fault_of([&] {
                    EXPECT_TRUE(same_bytes(decode_frame(header, frame, *workspace), bytes));
                  }),
                  testing::AnyOf(std::nullopt, Fault::damaged));
    }
  }
}

TEST(Container, OtherInputCostsNoMoreThanZstd) {
  Writer text;
  for (u64 line = 0; text.size() < 3 * kMiB; ++line) {
    text.text("line " + std::to_string(line * line) + " of a report\n");
  }
  Workspace workspace;
  for (const Buffer& bytes :
       {Buffer{}, Buffer(100 * kMiB), Random(1).bytes(kMiB), text.release()}) {
    size_t zstd = 0;
    for (size_t at = 0; at < bytes.size(); at += 16 * kMiB) {
      const Arena::Scope scope(workspace.arena);
      zstd += workspace.zstd
                  .compress(Bytes(bytes).subspan(at, std::min(16 * kMiB, bytes.size() - at)), {3},
                            workspace.arena)
                  .size();
    }
    const Buffer archive = compressed(bytes);
    EXPECT_LE(archive.size(), zstd + zstd / 100 + kKiB);
    EXPECT_EQ(summary_of(archive).stream.format, LogFormat::other);
    EXPECT_TRUE(decompressed(archive) == bytes);
  }
}

}  // namespace
}  // namespace arclog::test
