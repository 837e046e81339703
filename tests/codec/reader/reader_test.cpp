#include <arclog/reader.h>

#include "tests/support/memory.h"
#include "tests/support/vault_fixture.h"

namespace arclog::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

u64 low(const arclog_point& point) { return load_big<u64>(point.bytes + 2); }
arclog_limit at(u64 rba) { return api::rba(api::point(fmt::format("{:X}", rba))); }
arclog_limit clock_at(u64 clock) { return api::lrsn(api::point(fmt::format("{:016X}00", clock))); }

struct Seen {
  std::vector<std::pair<u64, size_t>> records;  ///< RBA and length.
  std::vector<std::tuple<arclog_status, u64, u64>> problems;
};

Seen read_all(const arclog_range& range = {}, const api::Options& options = {}) {
  api::Reader reader({"logs"}, range, options);
  Seen seen;
  while (const api::Result result = reader.get()) {
    if (result.status == ARCLOG_OK) {
      seen.records.emplace_back(low(result.rba), result.length);
    } else if (result.status != ARCLOG_CUT) {
      seen.problems.emplace_back(result.status, low(result.rba), low(result.end_rba));
    }
  }
  if ((range.flags & ARCLOG_BACKWARD) != 0) {
    std::ranges::reverse(seen.records);
    std::ranges::reverse(seen.problems);
  }
  return seen;
}

class Reader : public VaultTest {
 protected:
  static constexpr size_t kBlock = 64 * kKiB;

  /// Every other archive is compressed, in small blocks.
  static void write(const Subsystem& written, unsigned copy = 1) {
    fs::create_directory("logs");
    for (size_t index = 0; index < written.archives.size(); ++index) {
      const Buffer& bytes = written.archives[index].bytes;
      write_file(path(written, index, copy),
                 index % 2 == 0
                     ? bytes
                     : compressed(bytes, {.name = written.dsname(index, copy), .block_log = 16}));
    }
  }
  static Path path(const Subsystem& written, size_t index, unsigned copy = 1) {
    return "logs/" + written.dsname(index, copy) + (index % 2 == 0 ? "" : ".arcz");
  }

  static std::vector<std::pair<u64, size_t>> records(const Db2zWriter& of, auto wanted) {
    std::vector<std::pair<u64, size_t>> all;
    for (const WrittenRecord& record : of.records()) {
      if (wanted(record)) {
        all.emplace_back(of.start_rba() + record.offset, record.length);
      }
    }
    return all;
  }

  /// Both directions must agree.
  static Seen both_ways(arclog_range range = {}, const api::Options& options = {}) {
    Seen forward = read_all(range, options);
    range.flags |= ARCLOG_BACKWARD;
    const Seen backward = read_all(range, options);
    EXPECT_TRUE(forward.records == backward.records);
    EXPECT_EQ(forward.problems, backward.problems);
    return forward;
  }

  const BankOptions bank{.size = 1200 * kKiB};
  const Db2zWriter log = bank_log(Dialect::usual(), bank);
  const Subsystem system = Subsystem::of("DB2P", Dialect::usual(), bank, 4);
};

TEST_F(Reader, RecordsAreJoinedAcrossBlocksAndArchivesInAnyDialect) {
  for (u64 seed = 0; seed < 8; ++seed) {
    const Dialect dialect = seed == 0 ? Dialect::basic() : Dialect::random(seed);
    const BankOptions options{.seed = seed, .size = 700 * kKiB};
    fs::remove_all("logs");
    write(Subsystem::of("DB2P", dialect, options, seed % 2 == 0 ? 4 : 14));
    const Seen seen = both_ways({}, {.threads = static_cast<unsigned>(seed % 3 + 1)});
    EXPECT_TRUE(seen.records ==
                records(bank_log(dialect, options), [](const auto&) { return true; }))
        << seed;
    EXPECT_THAT(seen.problems, IsEmpty()) << seed;
  }
}

TEST_F(Reader, ARangeHoldsJustItsRecords) {
  write(system);
  Random random(1);
  for (int round = 0; round < 20; ++round) {
    const size_t first = random.below(log.records().size() - 3000);
    const WrittenRecord& start = log.records()[first];
    const WrittenRecord& end = log.records()[first + random.below(3000)];
    const auto wanted = records(
        log, [&](const auto& it) { return it.offset >= start.offset && it.offset <= end.offset; });
    EXPECT_TRUE(
        both_ways({at(log.start_rba() + start.offset - 1), at(log.start_rba() + end.offset)})
            .records == wanted);
    EXPECT_TRUE(both_ways({clock_at(start.clock), clock_at(end.clock)}).records == wanted);
  }
}

TEST_F(Reader, AUnitIsFollowedByItsChain) {
  write(system);
  const auto spanning = std::ranges::find_if(log.records(), [&](const WrittenRecord& it) {
    return log.start_rba() + it.offset > system.archives[1].start && it.urid != 0 &&
           it.urid < system.archives[1].start;
  });
  const Seen seen = both_ways({.flags = ARCLOG_ONE_UNIT, .urid = at(spanning->urid).point});
  EXPECT_EQ(seen.records, records(log, [&](const auto& it) { return it.urid == spanning->urid; }));
}

TEST_F(Reader, AChainThatLeavesTheArchivesIsAGap) {
  write(system);
  fs::remove(path(system, 0));
  const u64 start = system.archives[1].start;
  const u64 unit = std::ranges::find_if(log.records(), [&](const WrittenRecord& it) {
                     return log.start_rba() + it.offset > start && it.urid != 0 && it.urid < start;
                   })->urid;
  EXPECT_THAT(both_ways({.flags = ARCLOG_ONE_UNIT, .urid = at(unit).point}).problems,
              ElementsAre(std::tuple(ARCLOG_GAP, unit, start - 1)));
}

TEST_F(Reader, ARangeThatReachesPastTheArchivesIsAGap) {
  write(system);
  const u64 first = system.archives[0].start;
  const u64 last = system.archives[3].end;
  EXPECT_THAT(both_ways({at(first - 9), at(last + 9)}).problems,
              ElementsAre(std::tuple(ARCLOG_GAP, first - 9, first - 1),
                          std::tuple(ARCLOG_GAP, last + 1, last + 9)));
  const u64 early = log.records().front().clock - (1 << 20);
  const u64 late = log.records().back().clock + (1 << 20);
  const std::tuple before(ARCLOG_GAP, u64{0}, first - 1);
  const std::tuple after(ARCLOG_GAP, last + 1, ~u64{0});
  EXPECT_THAT(both_ways({clock_at(early), clock_at(late)}).problems, ElementsAre(before, after));
  EXPECT_THAT(both_ways({.end = clock_at(early)}).problems, ElementsAre(before));
  EXPECT_THAT(both_ways({clock_at(late)}).problems, ElementsAre(after));
  EXPECT_THAT(both_ways({at(0), at(0xFFFF'FFFF'FFFF)}).problems, IsEmpty());
  EXPECT_THAT(
      both_ways({clock_at(log.records().front().clock), clock_at(log.records().back().clock)})
          .problems,
      IsEmpty());
}

TEST_F(Reader, ALastArchiveThatIsCutOrZeroedIsAGap) {
  write(system);
  fs::remove(path(system, 3));
  const u64 end = system.archives[2].start + 40960;
  fs::resize_file(path(system, 2), 41000);
  EXPECT_THAT(both_ways().problems, ElementsAre(std::tuple(ARCLOG_GAP, end, end + 4095)));
  fs::resize_file(path(system, 2), 40960);
  fs::resize_file(path(system, 2), 81920);
  EXPECT_THAT(both_ways().problems, ElementsAre(std::tuple(ARCLOG_GAP, end, end + 40959)));
}

TEST_F(Reader, CopiesAreMendedAndComparedByInterval) {
  write(system);
  write(system, 2);
  for (const unsigned copy : {1U, 2U}) {
    Buffer bytes = system.archives[0].bytes;
    std::fill_n(&bytes[size_t{copy} * 20480], 4096, 0);
    write_file(path(system, 0, copy), bytes);
  }
  EXPECT_EQ(both_ways().records.size(), log.records().size());
  api::Reader reader({"logs"});
  EXPECT_EQ(reader.get().status, ARCLOG_OK);
  EXPECT_THAT(reader.notes(), HasSubstr("stands in"));
  spoil(path(system, 0, 2), log.records()[log.records().size() / 8].offset + 85);
  EXPECT_THROW(read_all(), api::Failure);
}

TEST_F(Reader, WalThatStopsWithNoSwitchIsBroken) {
  fs::create_directory("logs");
  fs::current_path("logs");
  const Path name = "logs/" + write_wal(1, 1)[0];
  fs::current_path("..");
  fs::resize_file(name, kSegment / 2);
  fs::resize_file(name, kSegment);
  ASSERT_EQ(both_ways().problems.size(), 1);
  EXPECT_EQ(both_ways({at(2 * kSegment - 9000)}).problems.size(), 1);
  fs::rename(name, name.string() + ".partial");
  EXPECT_THAT(both_ways().problems, IsEmpty());
}

TEST_F(Reader, IntervalsComeAsTheyAre) {
  write(system);
  api::Reader reader({"logs"}, {.flags = ARCLOG_INTERVALS});
  Buffer bytes;
  while (const api::Result result = reader.get()) {
    ASSERT_EQ(low(result.rba), log.start_rba() + bytes.size());
    bytes.append_range(result.bytes());
  }
  EXPECT_TRUE(bytes == log.bytes());
  bytes = system.archives[0].bytes;
  std::fill_n(&bytes[40960], 4096, 0x55);
  write_file(path(system, 0), bytes);
  EXPECT_THAT(
      both_ways({.flags = ARCLOG_INTERVALS}).problems,
      ElementsAre(std::tuple(ARCLOG_BROKEN, log.start_rba() + 40960, log.start_rba() + 45055)));
}

TEST_F(Reader, MembersAreMergedByLrsn) {
  write(subsystem("DB1A", 1));
  write(subsystem("DB2A", 2));
  api::Reader reader({"logs"});
  std::vector<std::string> lrsns;
  while (const api::Result result = reader.get()) {
    ASSERT_EQ(result.status, ARCLOG_OK);
    lrsns.push_back(api::to_string(result.lrsn));
  }
  EXPECT_TRUE(std::ranges::is_sorted(lrsns));
  EXPECT_EQ(lrsns.size(), both_ways({}, {.member = 1}).records.size() +
                              both_ways({}, {.member = 2}).records.size());
}

TEST_F(Reader, AGapABreakAndDamageEachHaveTheirRange) {
  write(system);
  fs::remove(path(system, 2));
  Buffer first = system.archives[0].bytes;
  std::fill_n(&first[40960], 4096, 0x55);
  write_file(path(system, 0), first);
  const Buffer second = read_file(path(system, 1));
  spoil(path(system, 1), container::frame_offsets(summary_of(second), kBlock)[2] + 100);
  const u64 start = system.archives[0].start;
  const u64 block = system.archives[1].start + 2 * kBlock;
  const Seen seen = both_ways();
  EXPECT_THAT(seen.problems, ElementsAre(std::tuple(ARCLOG_BROKEN, start + 40960, start + 45055),
                                         std::tuple(ARCLOG_DAMAGED, block, block + kBlock - 1),
                                         std::tuple(ARCLOG_GAP, system.archives[2].start,
                                                    system.archives[2].end)));
  EXPECT_TRUE(std::ranges::includes(records(log, [](const auto&) { return true; }), seen.records));
  EXPECT_THAT(both_ways({clock_at(system.archives[2].first_clock + 9000),
                         clock_at(system.archives[2].last_clock - 9000)})
                  .problems,
              ElementsAre(seen.problems.back()));

  write(system, 2);
  EXPECT_THAT(both_ways().problems, IsEmpty());
  EXPECT_EQ(both_ways().records.size(), log.records().size());
}

TEST_F(Reader, BlocksThatCannotMatchAreNotDecoded) {
  write_file("log.arcz", compressed(log.bytes(), {.block_log = 16}));
  spoil("log.arcz", container::frame_offsets(summary_of(read_file("log.arcz")), kBlock)[2] + 100);
  expect(3, {"print", "log.arcz", "--count"});
  expect(0, {"print", "log.arcz", "--count", "--from", time_of(system.archives[2].first_clock)});
  expect(0, {"print", "log.arcz", "--count", "--obid", "77"});
  expect(3, {"print", "log.arcz", "--count", "--obid", "2"});
}

TEST_F(Reader, CopiesThatDifferAreAFork) {
  write(system);
  write(system, 2);
  spoil(path(system, 2, 2), log.records()[log.records().size() * 5 / 8].offset -
                                (system.archives[2].start - log.start_rba()) + 85);
  try {
    read_all();
    ADD_FAILURE() << "no fork was found";
  } catch (const api::Failure& failure) {
    EXPECT_EQ(failure.status(), ARCLOG_FORK);
    EXPECT_THAT(failure.what(), HasSubstr(system.rba(system.archives[2].start)));
  }
}

TEST_F(Reader, AnInventoryChoosesTheArchivesAndSettlesAFork) {
  Subsystem listed = system;
  Db2zWriter restarted(Dialect::usual(), system.archives[2].start);
  const u64 clock = system.archives[3].last_clock + (u64{1} << 40);
  for (u64 step = 0; step < 900; ++step) {
    restarted.write(0x0020'0001, Buffer(90 + step % 50), clock + step * 9000, restarted.next_rba());
  }
  restarted.force();
  listed.archives.push_back({4715, restarted.start_rba(),
                             restarted.start_rba() + restarted.bytes().size() - 1, clock,
                             restarted.records().back().clock, restarted.bytes()});
  write(listed);
  write(subsystem("OTHER"));
  expect(5, {"print", "logs", "--count"});
  listed.archives.push_back({4716, listed.archives[4].end + 1, listed.archives[4].end + 4096,
                             2 * clock - system.archives[3].last_clock,
                             2 * clock - system.archives[3].last_clock});
  listed.sections = fmt::format(
      " CONDITIONAL RESTART CONTROL RECORD\n CRCR IDENTIFIER 0001\n USE COUNT 1\n RECORD STATUS\n "
      "CRCR NOT ACTIVE\n ENDRBA {}\n",
      system.rba(restarted.start_rba()));
  write_text("map.txt", listed.listing());
  const Seen seen = both_ways({}, {.bsds = {"map.txt"}});
  EXPECT_THAT(seen.problems, IsEmpty());
  EXPECT_EQ(seen.records.back().first, restarted.start_rba() + restarted.records().back().offset);
  EXPECT_EQ(std::ranges::count_if(
                seen.records, [&](const auto& it) { return it.first >= restarted.start_rba(); }),
            900);

  write(system, 2);
  fs::resize_file(path(system, 1), 100);
  EXPECT_THAT(expect(0, {"print", "logs", "--count", "--bsds", "map.txt"}).errors,
              HasSubstr("stands in"));
  fs::copy(path(system, 1), "logs/newest.arcz");
  expect(3, {"print", "logs", "--count", "--bsds", "map.txt"});
}

TEST_F(Reader, WalIsReadAcrossSegmentsAndTimelines) {
  const WalOptions options{
      .size = size_t{6} * kSegment, .segment_size = kSegment, .start = kSegment, .timeline = 1};
  fs::create_directory("logs");
  fs::current_path("logs");
  const Words names = write_wal(1, 6);
  expect(0, {"compress", "--rm", names[1], names[2]});
  fs::current_path("..");
  const Seen seen = both_ways();
  EXPECT_THAT(seen.problems, IsEmpty());
  EXPECT_GE(seen.records.size() + 1, wal_log(options).starts.size());
  spoil("logs/" + names[3], 30'000);
  EXPECT_EQ(both_ways().problems.size(), 1);
  fs::current_path("logs");
  write_wal(4, 1, {.seed = 2, .timeline = 2});
  fs::current_path("..");
  const Seen forked = both_ways();
  EXPECT_LT(forked.records.back().first, 5 * kSegment);
  ASSERT_EQ(forked.problems.size(), 1);
  EXPECT_EQ(std::get<0>(forked.problems[0]), ARCLOG_BROKEN);
}

TEST_F(Reader, MisuseHasAStatusAndAMessage) {
  arclog_reader* reader = nullptr;
  arclog_result result{};
  EXPECT_EQ(arclog_open(nullptr, &reader), ARCLOG_MISUSE);
  EXPECT_EQ(arclog_get(reader, &result), ARCLOG_MISUSE);
  arclog_close(reader);
  const char* absent = "absent";
  const arclog_request request{&absent, 1};
  EXPECT_EQ(arclog_open(&request, &reader), ARCLOG_ABSENT);
  EXPECT_THAT(arclog_message(reader), HasSubstr("absent: no such file"));
  arclog_close(reader);
  write(system);
  EXPECT_THROW(read_all({at(2), at(1)}), api::Failure);
}

}  // namespace
}  // namespace arclog::test
