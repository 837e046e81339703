#include <gtest/gtest.h>

#include "codec/base/crc32c.h"
#include "codec/base/pipeline.h"
#include "tests/support/memory.h"
#include "tests/support/random.h"

namespace arclog::test {
namespace {

TEST(Arena, TrimsOnlyItsLastAllocation) {
  Arena arena;
  const MutableBytes first = arena.take(kMiB);
  arena.trim(first, &first[100]);
  const MutableBytes second = arena.take(kKiB);
  EXPECT_GE(second.data(), &first[100 + Arena::kSlack]);
  EXPECT_LT(second.data(), &first[kKiB]);
  arena.trim(first.first(100), first.data());
  EXPECT_GE(arena.take(1).data(), second.data() + kKiB + Arena::kSlack);
}

TEST(Cursor, ReadsWhatWriterWrote) {
  Writer out;
  out.varint(~u64{0});
  out.little<u32>(0x01020304);
  out.text("name");
  Cursor in(out.bytes());
  EXPECT_EQ(in.varint(), ~u64{0});
  EXPECT_EQ(in.rest()[0], 0x04);
  EXPECT_EQ(in.little<u32>(), 0x01020304U);
  EXPECT_EQ(in.text(), "name");
  EXPECT_TRUE(in.done());
}

TEST(Cursor, RefusesCountsPastTheirLimitOrTheData) {
  EXPECT_EQ(fault_of([] { Cursor(Buffer{9}).bounded(8); }), Fault::damaged);
  EXPECT_EQ(fault_of([] { Cursor(Buffer{3, 1, 2}).sized(); }), Fault::damaged);
  EXPECT_EQ(fault_of([] { Cursor(Buffer(11, 0xFF)).varint(); }), Fault::damaged);
}

TEST(LogPoint, AnLrsnIsAStoreClockSince1900) {
  // 36524 days of 86400 seconds lie between 1900 and 2000, and a microsecond is 4096 ticks.
  const Lrsn lrsn = Lrsn::from_clock(0, u64{36524} * 86400 * 1'000'000 * 4096, 0);
  EXPECT_EQ(to_string(lrsn), "00B361183F4800000000");
  EXPECT_EQ(to_string(lrsn.time()), "2000-01-01T00:00:00.000000Z");
  EXPECT_EQ(to_string(Lrsn::from_clock(1, 0, 0).time()), "2042-09-17T23:53:47.370496Z");
}

TEST(LogPoint, AnRbaCarriesIntoItsHighBytes) {
  EXPECT_EQ(to_string(Rba{0, ~u64{0}} + 2), "00010000000000000001");
}

TEST(Crc32c, GivesTheStandardCheckValue) {
  const Buffer digits{'1', '2', '3', '4', '5', '6', '7', '8', '9', 0, 0, 0, 0, 0, 0, 0, 0};
  EXPECT_EQ(~crc32c(~0U, Bytes(digits).first(9)), 0xE3069283);
}

TEST(Crc32c, IsTheSameWhereverTheBytesAreSplit) {
  const Buffer padded = Random(1).bytes(608);
  const Bytes bytes = Bytes(padded).first(600);
  for (size_t at = 0; at <= bytes.size(); ++at) {
    EXPECT_EQ(crc32c(crc32c(~0U, bytes.first(at)), bytes.subspan(at)), crc32c(~0U, bytes)) << at;
  }
}

struct NumberedJob {
  int number;
  int first_to_fail;
  std::vector<int>& finished;
  bool last = false;

  void work() const {
    std::this_thread::sleep_for(std::chrono::microseconds(number % 3 * 200));
    if (number >= first_to_fail) {
      throw std::runtime_error(std::to_string(number));
    }
  }
  void finish() const { finished.push_back(number); }
};

TEST(Pipeline, FinishesInOrderUpToTheEarliestFailure) {
  std::vector<int> finished;
  int made = 0;
  try {
    Pipeline(4, [&] {
      return std::make_unique<NumberedJob>(NumberedJob{made++, 50, finished});
    }).run();
    ADD_FAILURE();
  } catch (const std::runtime_error& error) {
    EXPECT_STREQ(error.what(), "50");
  }
  EXPECT_EQ(finished.size(), 50U);
  EXPECT_TRUE(std::ranges::is_sorted(finished));
}

}  // namespace
}  // namespace arclog::test
