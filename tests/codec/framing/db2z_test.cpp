#include <gtest/gtest.h>

#include <map>

#include "tests/support/bank.h"
#include "tests/support/memory.h"

namespace arclog::test {
namespace {

using container::Codec;
using container::Summary;

constexpr size_t kInterval = 4096;

/// Checks an archive of a stretch of a log against what the writer knows.
void expect_true_summary(const Db2zWriter& log, size_t start, size_t size, const Summary& summary) {
  std::vector<WrittenRecord> records;
  std::ranges::copy_if(log.records(), std::back_inserter(records),
                       [&](const WrittenRecord& record) {
                         return record.offset >= start && record.offset < start + size;
                       });
  const bool extended = log.dialect().extended;
  EXPECT_EQ(summary.stream.format, extended ? LogFormat::db2z_extended : LogFormat::db2z_basic);
  EXPECT_EQ(summary.stream.member, log.dialect().member);
  EXPECT_EQ(summary.extent.records, records.size());
  const Rba first{0, log.start_rba() + start};
  EXPECT_EQ(summary.extent.positions, (Range<Rba>{first, first + (size - 1)}));
  const u64 unseen = extended ? 0 : 0xFFFF;
  EXPECT_EQ(
      summary.extent.lrsns,
      (Range<Lrsn>{Lrsn::from_clock(0, records.front().clock & ~unseen, 0),
                   Lrsn::from_clock(0, records.back().clock | unseen, static_cast<u8>(unseen))}));
  EXPECT_TRUE(summary.flaws.empty());
}

TEST(Db2z, UnseenDialectsAreReadAndCompressAsWellAsTheUsualOne) {
  const size_t usual = compressed(bank_log(Dialect::usual(), {}).bytes()).size();
  for (u64 seed = 1; seed <= 40; ++seed) {
    SCOPED_TRACE(seed);
    const Db2zWriter log = bank_log(Dialect::random(seed), {});
    const Buffer archive = compressed(log.bytes());
    expect_true_summary(log, 0, log.bytes().size(), summary_of(archive));
    EXPECT_TRUE(decompressed(archive) == log.bytes());
    // The logs differ in how many records a mebibyte holds.
    EXPECT_LT(archive.size(), usual * 110 / 100);
  }
}

TEST(Db2z, RecordsThatSpanBlocksAndArchivesCountWhereTheyStart) {
  for (const Dialect& dialect : {Dialect::basic(), Dialect::usual(), Dialect::random(7)}) {
    const Db2zWriter log = bank_log(dialect, {});
    for (const size_t intervals : {2U, 5U, 37U, 85U}) {
      for (size_t start = 0; start + intervals * kInterval <= log.bytes().size();
           start += 85 * kInterval) {
        SCOPED_TRACE(testing::Message() << intervals << " intervals at " << start);
        const Bytes part = Bytes(log.bytes()).subspan(start, intervals * kInterval);
        const Buffer archive = compressed(part, {.block_log = 16});
        expect_true_summary(log, start, part.size(), summary_of(archive));
        EXPECT_TRUE(same_bytes(decompressed(archive), part));
      }
    }
  }
}

TEST(Db2z, LogsOfLongRecordsAloneAreRead) {
  for (const Dialect& dialect : {Dialect::basic(), Dialect::usual(), Dialect::random(3)}) {
    Random random(5);
    Db2zWriter log(dialect, kBankStartRba);
    const u64 urid = log.next_rba();
    for (u64 last = 0, clock = 0xE3D2'0000'0000'0000; log.bytes().size() < kMiB;
         clock += 0x123456) {
      last = log.write(0x0600'0001, random.bytes(random.between(9000, 35000)), clock, urid, last,
                       last);
    }
    log.force();
    expect_true_summary(log, 0, log.bytes().size(), summary_of(compressed(log.bytes())));
  }
}

TEST(Db2z, ManyUnitsAtOnceStillGoThroughTheModel) {
  const Db2zWriter log = bank_log(Dialect::usual(), {.size = 2 * kMiB, .tellers = 900});
  const Buffer archive = compressed(log.bytes());
  EXPECT_TRUE(all_modelled(archive));
  EXPECT_TRUE(decompressed(archive) == log.bytes());
}

TEST(Db2z, ADamagedIntervalCostsAboutItsOwnSizeAndIsNamed) {
  const Db2zWriter log = bank_log(Dialect::random(2), {});
  const size_t clean = compressed(log.bytes()).size();
  for (const size_t interval : {0U, 1U, 100U}) {
    Buffer bytes = log.bytes();
    std::ranges::copy(Random(interval).bytes(kInterval), &bytes[interval * kInterval]);
    const Buffer archive = compressed(bytes);
    EXPECT_LT(archive.size(), clean + kInterval * 3 / 2) << interval;
    EXPECT_TRUE(decompressed(archive) == bytes);
    EXPECT_EQ(summary_of(archive).flaws,
              (std::vector<Range<u64>>{{interval * kInterval, (interval + 1) * kInterval - 1}}));
  }
}

TEST(Db2z, ALostOrRepeatedIntervalDoesNotCostTheRatio) {
  const Buffer whole = bank_log(Dialect::usual(), {}).bytes();
  const size_t clean = compressed(whole).size();
  for (const std::ptrdiff_t at : {2 * 4096, 100 * 4096}) {
    for (const std::ptrdiff_t shift : {4096, -4096}) {
      const Buffer bytes =
          join({{whole.begin(), whole.begin() + at}, {whole.begin() + at + shift, whole.end()}});
      const Buffer archive = compressed(bytes);
      EXPECT_LT(archive.size(), clean + kInterval) << at << " " << shift;
      EXPECT_EQ(summary_of(archive).extent.positions,
                (Range<Rba>{{0, kBankStartRba}, {0, kBankStartRba + static_cast<u64>(at) - 1}}));
      EXPECT_TRUE(decompressed(archive) == bytes);
    }
  }
}

TEST(Db2z, NeighbouringArchivesAgreeOnTheRecordBetweenThem) {
  const Buffer whole = bank_log(Dialect::usual(), {}).bytes();
  size_t spanning = 0;
  for (size_t edge = 100 * kInterval; edge < 130 * kInterval; edge += kInterval) {
    const Seams before =
        summary_of(compressed(Bytes(whole).first(edge), {.codec = Codec::lz4})).seams;
    const Seams after =
        summary_of(compressed(Bytes(whole).subspan(edge), {.codec = Codec::lz4})).seams;
    EXPECT_EQ(before.missing.value_or(0), after.leading) << edge;
    spanning += after.leading != 0 ? 1 : 0;
  }
  EXPECT_GT(spanning, 5U);
}

TEST(Db2z, TheRangeEndsWhereTheLogDoes) {
  const Db2zWriter log = bank_log(Dialect::usual(), {});
  const Buffer padded = join({log.bytes(), Buffer(50 * kInterval)});
  expect_true_summary(log, 0, log.bytes().size(),
                      summary_of(compressed(padded, {.block_log = 16})));

  const Summary twice = summary_of(compressed(join({log.bytes(), log.bytes()}), {.block_log = 17}));
  EXPECT_EQ(twice.extent.records, log.records().size());
  EXPECT_EQ(twice.flaws,
            (std::vector<Range<u64>>{{log.bytes().size(), 2 * log.bytes().size() - 1}}));
}

TEST(Db2z, TheSummaryTalliesTypesAndObjects) {
  const Db2zWriter log = bank_log(Dialect::usual(), {});
  for (const Codec codec : {Codec::record, Codec::lz4}) {
    const Buffer archive = compressed(log.bytes(), {.codec = codec, .block_log = 18});
    const Summary summary = summary_of(archive);
    std::map<u32, i64> missing;
    for (const WrittenRecord& record : log.records()) {
      missing[record.type] += record.length;
    }
    u64 stored = 0;
    for (const Tally& tally : summary.tallies) {
      missing[tally.type] -= static_cast<i64>(tally.bytes);
      stored += tally.stored;
      EXPECT_EQ(tally.object >> 16, tally.type >> 24 == 6 || tally.type >> 16 == 2 ? kBankDbid : 0);
    }
    EXPECT_EQ(std::erase_if(missing, [](auto entry) { return entry.second != 0; }), 0U);
    EXPECT_NEAR(static_cast<double>(stored) / static_cast<double>(archive.size()), 0.95, 0.05);
    EXPECT_EQ(summary.names.size(), 3U);
    const container::ObjectFilter filter =
        summary.blocks[0].log.value_or(container::BlockLog{}).objects;
    EXPECT_TRUE(filter.may_contain(kBankDbid << 16 | 2));
    EXPECT_FALSE(filter.may_contain(kBankDbid << 16 | 99));
  }
}

TEST(Db2z, TheSummaryListsCheckpointsAndUnitsThatCrossTheEdges) {
  const Db2zWriter log = bank_log(Dialect::basic(), {});
  constexpr size_t kStart = 40 * kInterval;
  constexpr size_t kSize = 150 * kInterval;
  std::vector<Rba> checkpoints;
  std::map<u64, container::EdgeUnit> units;
  for (const WrittenRecord& record : log.records()) {
    if (record.offset < kStart || record.offset >= kStart + kSize) {
      continue;
    }
    if (record.type >> 16 == 0x10) {
      checkpoints.push_back({0, log.start_rba() + record.offset});
    } else if (record.urid != 0) {
      units.try_emplace(record.urid, record.urid, record.offset - kStart,
                        record.type == 0x0020'0001, false);
      units[record.urid].ends = record.type == 0x0020'0010 || record.type == 0x0020'0040;
    }
  }
  std::erase_if(units, [](const auto& unit) { return unit.second.begins && unit.second.ends; });

  const Summary summary =
      summary_of(compressed(Bytes(log.bytes()).subspan(kStart, kSize), {.block_log = 16}));
  ASSERT_EQ(checkpoints.size(), 2U);
  EXPECT_TRUE(std::ranges::equal(summary.landmarks, checkpoints, {}, &Landmark::position));
  ASSERT_GT(units.size(), 10U);
  EXPECT_TRUE(std::ranges::equal(summary.units, units, {}, {},
                                 [](const auto& unit) { return unit.second; }));
}

TEST(Db2z, AnImplausibleClockGivesNoLrsn) {
  Db2zWriter log(Dialect::usual(), kBankStartRba);
  for (u64 clock = 0; log.bytes().size() < 20 * kInterval; ++clock) {
    log.write(0x0020'0001, Buffer(30), clock, log.next_rba());
  }
  const Summary summary = summary_of(compressed(log.bytes()));
  EXPECT_EQ(summary.base, (Rba{0, kBankStartRba}));
  EXPECT_FALSE(summary.extent.lrsns.has_value());
}

TEST(Db2z, TheSampleIsAsHardForZstdAsLogsAre) {
  const Buffer bytes = bank_log(Dialect::usual(), {.size = 8 * kMiB}).bytes();
  const size_t zstd = compressed(bytes, {.codec = Codec::zstd}).size();
  EXPECT_NEAR(static_cast<double>(bytes.size()) / static_cast<double>(zstd), 4.5, 0.5);
  EXPECT_LT(compressed(bytes).size(), zstd / 2);
}

TEST(Db2z, TextInsideALongRecordIsNotTakenForRecords) {
  Db2zWriter log(Dialect::usual(), 0x1000'0000);
  Buffer text(30'000);
  Random random(1);
  std::ranges::generate(text, [&] { return static_cast<u8>(0xC1 + random.below(9)); });
  log.write(0x0600'0001, text, 0xE3D2'4A11'0000'0000);
  log.force();
  const Bytes inside = Bytes(log.bytes()).subspan(4096, 3 * size_t{4096});
  const container::Summary summary = summary_of(compressed(inside));
  EXPECT_EQ(summary.extent.records, 0);
  EXPECT_FALSE(summary.extent.lrsns);
}

}  // namespace
}  // namespace arclog::test
