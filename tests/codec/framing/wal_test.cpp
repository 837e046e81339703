#include <gtest/gtest.h>

#include "tests/support/memory.h"
#include "tests/support/wal_writer.h"

namespace arclog::test {
namespace {

using container::Summary;

Summary checked(Bytes bytes) {
  MemorySource in(bytes);
  return container::summarise(in, "", {.check = true}, workers());
}

TEST(Wal, AnyPageAndSegmentSizeIsRead) {
  for (const u32 page_size : {1024U, 8192U, 65536U}) {
    for (const u32 segment_size : {1U << 20, 1U << 30}) {
      const WalOptions options{
          .size = 2 * kMiB, .page_size = page_size, .segment_size = segment_size};
      const WalLog log = wal_log(options);
      const Buffer archive = compressed(log.bytes, {.block_log = 19});
      const Summary summary = summary_of(archive);
      EXPECT_EQ(summary.stream,
                (Stream{LogFormat::postgresql_wal, 0x68F1'2233'4455'6677, 3, segment_size}));
      EXPECT_EQ(summary.extent.records, log.starts.size());
      EXPECT_EQ(summary.extent.positions,
                (Range<Rba>{{0, options.start}, {0, options.start + options.size - 1}}));
      EXPECT_TRUE(checked(log.bytes).flaws.empty());
      EXPECT_LT(archive.size() * 3,
                compressed(log.bytes, {.codec = container::Codec::zstd}).size());
      EXPECT_TRUE(decompressed(archive) == log.bytes);
    }
  }
}

TEST(Wal, PageImagesAreModelledAsRows) {
  for (const u32 pages : {5U, 100'000U}) {
    const WalLog log = wal_log({.size = 2 * kMiB, .segment_size = 2 * kMiB, .pages = pages});
    const Buffer archive = compressed(log.bytes);
    EXPECT_LT(archive.size() * 2, compressed(log.bytes, {.codec = container::Codec::zstd}).size())
        << pages;
    EXPECT_TRUE(decompressed(archive) == log.bytes);

    std::vector<Tally> tallies = summary_of(archive).tallies;
    EXPECT_GT(tallies.back().stored, archive.size() / 3);
    std::ranges::for_each(tallies, [](Tally& tally) { tally.stored = 0; });
    EXPECT_TRUE(tallies == checked(log.bytes).tallies);
  }
}

TEST(Wal, SpoiledPageImagesComeBackAsTheyAre) {
  Random random(5);
  for (u64 seed = 0; seed < 20; ++seed) {
    Buffer bytes = wal_log({.seed = seed, .size = 400 * kKiB, .pages = 8}).bytes;
    for (int flips = 0; flips < 100; ++flips) {
      bytes[random.below(bytes.size())] ^= static_cast<u8>(1U << random.below(8));
    }
    const Buffer archive = compressed(bytes);
    EXPECT_TRUE(decompressed(archive) == bytes) << seed;
  }
}

TEST(Wal, TimesAreThoseOfTheCommits) {
  const Range<Time> times = checked(wal_log({}).bytes).extent.times.value_or(Range<Time>{});
  EXPECT_TRUE(to_string(times.first).starts_with("2027-01-01T00:00:00.00"));
  EXPECT_GT(times.last, times.first + std::chrono::seconds(1));
}

TEST(Wal, ASwitchedSegmentCoversItsWholeRange) {
  const WalOptions options{.size = 4 * kMiB, .switch_one_in = 3000};
  const WalLog log = wal_log(options);
  ASSERT_TRUE(uniform(Bytes(log.bytes).last(200 * kKiB)));
  for (const unsigned block_log : {16U, 23U}) {
    const Buffer archive = compressed(log.bytes, {.block_log = block_log});
    const Summary summary = summary_of(archive);
    EXPECT_EQ(summary.extent.records, log.starts.size());
    EXPECT_EQ(summary.extent.positions,
              (Range<Rba>{{0, options.start}, {0, options.start + options.size - 1}}));
    EXPECT_TRUE(summary.flaws.empty());
    EXPECT_TRUE(decompressed(archive) == log.bytes);
  }
}

TEST(Wal, OldPagesOfAReusedFileAreKeptButNotCounted) {
  const WalLog fresh = wal_log({});
  const size_t count = 3000;
  const size_t end = fresh.starts[count];
  Buffer bytes = wal_log({.seed = 2, .start = u64{4} << 30}).bytes;
  std::fill_n(bytes.begin(), round_up(end, 8192), 0);
  std::copy_n(fresh.bytes.begin(), end, bytes.begin());
  for (const unsigned block_log : {16U, 23U}) {
    const Buffer archive = compressed(bytes, {.block_log = block_log});
    EXPECT_EQ(summary_of(archive).extent.records, count);
    EXPECT_TRUE(summary_of(archive).flaws.empty());
    EXPECT_TRUE(decompressed(archive) == bytes);
  }
}

TEST(Wal, ADamagedPageCostsAboutItsOwnSize) {
  const Buffer clean = wal_log({}).bytes;
  for (const size_t page : {0U, 50U}) {
    Buffer bytes = clean;
    std::ranges::copy(Random(1).bytes(8192), &bytes[page * 8192]);
    const Buffer archive = compressed(bytes);
    EXPECT_LT(archive.size(), compressed(clean).size() + 8192 * 3 / 2);
    EXPECT_EQ(summary_of(archive).flaws.size(), 1U);
    EXPECT_TRUE(decompressed(archive) == bytes);
  }
}

TEST(Wal, AChangedFirstPageHeaderCostsOnlyThatPage) {
  const WalLog log = wal_log({});
  const size_t clean = compressed(log.bytes).size();
  for (const auto& [at, value] :
       {std::pair<size_t, u8>{0, 0x10}, {11, 0x07}, {37, 0x40}, {37, 0x10}}) {
    Buffer bytes = log.bytes;
    bytes[at] = value;
    const Buffer archive = compressed(bytes);
    EXPECT_LT(archive.size(), clean + 8192) << at;
    EXPECT_EQ(summary_of(archive).base, (Rba{0, WalOptions{}.start})) << at;
    EXPECT_TRUE(decompressed(archive) == bytes);
  }
}

TEST(Wal, ALostPageDoesNotCostTheRatio) {
  Buffer bytes = wal_log({}).bytes;
  const size_t clean = compressed(bytes).size();
  bytes.erase(bytes.begin() + 5 * 8192, bytes.begin() + 6 * 8192);
  const Buffer archive = compressed(bytes);
  EXPECT_LT(archive.size(), clean + 8192);
  EXPECT_FALSE(summary_of(archive).flaws.empty());
  EXPECT_TRUE(decompressed(archive) == bytes);
}

TEST(Wal, DamageAtTheEdgeOfABlockIsAFlaw) {
  constexpr size_t kEdge = 8 * kMiB;
  const WalLog log = wal_log({.size = 9 * kMiB, .segment_size = 16 * kMiB});
  ASSERT_FALSE(std::ranges::binary_search(log.starts, kEdge + 24));
  const auto is_flawed = [&](size_t at, size_t size, u8 value) {
    Buffer bytes = log.bytes;
    std::fill_n(&bytes[at], size, value);
    return !checked(bytes).flaws.empty();
  };
  EXPECT_TRUE(is_flawed(kEdge - kMiB, kMiB, 0));
  EXPECT_TRUE(is_flawed(kEdge - 4096, 4096, 0xFF));
  EXPECT_TRUE(is_flawed(kEdge - 1, 1, 0xA5));
  EXPECT_TRUE(is_flawed(kEdge, kMiB, 0xFF));
}

TEST(Wal, AChangedByteInAnyPartOfARecordIsAFlawAndIsKept) {
  const WalLog log = wal_log({.size = 256 * kKiB});
  for (size_t at = log.starts[500]; at < log.starts[500] + 34; ++at) {
    Buffer bytes = log.bytes;
    bytes[at] ^= 0x10;
    const std::vector<Range<u64>> flaws = checked(bytes).flaws;
    ASSERT_EQ(flaws.size(), 1U) << at;
    EXPECT_EQ(flaws[0].first, log.starts[500]);
    EXPECT_TRUE(decompressed(compressed(bytes)) == bytes);
  }
}

}  // namespace
}  // namespace arclog::test
