#include <gtest/gtest.h>

#include "codec/model/numbers.h"
#include "codec/model/slots.h"
#include "codec/model/stride.h"
#include "codec/model/transpose.h"
#include "tests/support/memory.h"
#include "tests/support/random.h"

namespace arclog::test {
namespace {

using namespace model;

/// Stores what `put` writes, and hands a reader of it to `get`. Returns the stored size.
size_t through_columns(bool mixes, auto put, auto get) {
  Workspace workspace;
  ColumnWriter writer(mixes ? kMaxEffort : kDefaultEffort, kMiB, workspace);
  put(writer, workspace.arena);
  Writer out;
  writer.finish({}, out);
  const size_t size = out.size();
  out.append(Buffer(Arena::kSlack));
  Cursor in(out.bytes().first(size));
  ColumnReader reader(in, kMiB, workspace);
  get(reader);
  return size;
}

TEST(Columns, RoundTripAtEverySizeAndSkew) {
  Random random(1);
  std::vector<Buffer> columns;
  for (const size_t rows : {0U, 1U, 7U, 47U, 48U, 500U, 1025U, 20000U}) {
    for (const u32 values : {1U, 2U, 17U, 256U}) {
      for (const u32 rarity : {1U, 5U, 100U}) {
        Buffer& column = columns.emplace_back(rows);
        std::ranges::generate(column, [&] {
          return static_cast<u8>(random.one_in(rarity) ? random.below(values) : 0xF0);
        });
      }
    }
  }
  for (const bool mixes : {false, true}) {
    through_columns(
        mixes,
        [&](ColumnWriter& out, Arena&) {
          std::ranges::for_each(columns, [&](Bytes column) { out.put(column); });
        },
        [&](ColumnReader& in) {
          for (const Buffer& column : columns) {
            Buffer back(column.size());
            in.get_into(back);
            EXPECT_EQ(back, column);
          }
        });
  }
}

TEST(Columns, CostLittleMoreThanTheirEntropy) {
  Random random(2);
  Buffer column(40000);
  std::ranges::generate(column, [&] { return static_cast<u8>(random.below(4) * 9); });
  EXPECT_LT(through_columns(
                false, [&](ColumnWriter& out, Arena&) { out.put(column); }, [](ColumnReader&) {}),
            10100U);
}

TEST(Columns, MixingFindsTheEarlierColumnThatForetellsOne) {
  Random random(3);
  const Buffer table = random.bytes(256);
  const Buffer first = random.bytes(20000);
  const Buffer between = random.bytes(first.size());
  Buffer last;
  std::ranges::transform(first, std::back_inserter(last), [&](u8 byte) { return table[byte]; });
  const size_t size = through_columns(
      true,
      [&](ColumnWriter& out, Arena&) {
        for (const Buffer& column : {first, between, last}) {
          out.put(column);
        }
      },
      [&](ColumnReader& in) {
        for (const Buffer& column : {first, between, last}) {
          Buffer back(column.size());
          in.get_into(back);
          EXPECT_EQ(back, column);
        }
      });
  EXPECT_LT(size, 43000U);
}

TEST(Numbers, RoundTripAtEveryMagnitude) {
  Random random(3);
  std::vector<u64> numbers{~u64{0}};
  for (unsigned bits = 0; bits < 64; ++bits) {
    numbers.insert(numbers.end(), {u64{1} << bits, (u64{1} << bits) - 1, random.next() >> bits});
  }
  through_columns(
      false, [&](ColumnWriter& out, Arena& arena) { put_numbers(numbers, out, arena); },
      [&](ColumnReader& in) { EXPECT_EQ(get_numbers(numbers.size(), in), numbers); });
}

TEST(Slots, BehaveAsAMoveToFrontList) {
  Arena arena;
  Slots slots(arena);
  Buffer list(Slots::kCount);
  std::iota(list.begin(), list.end(), 0);
  Random random(4);
  for (int step = 0; step < 5000; ++step) {
    const u32 rank = random.below(step % 2 == 0 ? 20 : Slots::kCount);
    ASSERT_EQ(slots.at(rank), list[rank]);
    ASSERT_EQ(slots.rank_of(list[rank]), rank);
    slots.bring_forward(rank, list[rank]);
    std::rotate(list.begin(), list.begin() + rank, list.begin() + rank + 1);
  }
}

TEST(Transpose, TurnsRowsIntoColumnsAndBackWithoutTouchingNeighbours) {
  constexpr size_t kPitch = 80;
  Arena arena;
  for (const size_t width : {16U, 17U, 31U, 64U}) {
    for (const size_t rows : {1U, 16U, 33U, 70U}) {
      Buffer data = Random(width).bytes(rows * kPitch);
      Buffer copy(data.size());
      std::vector<const u8*> from;
      std::vector<u8*> to;
      for (size_t row = 0; row < rows; ++row) {
        data[row * kPitch + 3] = 0x55;
        std::fill(data.data() + row * kPitch + width, data.data() + (row + 1) * kPitch, 0);
        from.push_back(&data[row * kPitch + width]);
        to.push_back(&copy[row * kPitch + width]);
      }
      std::vector<Column> columns(width);
      rows_to_columns({from, false}, {}, columns, arena);
      EXPECT_TRUE(columns[3].constant());
      EXPECT_EQ(columns[5][rows - 1], data[(rows - 1) * kPitch + 5]);
      columns_to_rows(columns, {to, false});
      EXPECT_EQ(copy, data) << width << " by " << rows;
    }
  }
}

TEST(Stride, LeavesLittleOfRowsThatCountUp) {
  for (const size_t stride : {12U, 37U, 128U, 255U}) {
    Writer page;
    for (u32 row = 0; page.size() < 8000; ++row) {
      page.little<u32>(row * 3);
      page.append(Random(stride).bytes(stride - 4));
    }
    StrideEncoder encoder;
    Buffer residues(page.size());
    residues.resize(
        static_cast<size_t>(encoder.put(page.bytes(), residues.data()) - residues.data()));
    EXPECT_LT(residues.size(), page.size() / 4) << stride;
    Buffer back(page.size());
    Cursor runs(encoder.runs());
    Cursor rest(residues);
    get_strided(runs, rest, back);
    EXPECT_TRUE(same_bytes(back, page.bytes()));
  }
}

}  // namespace
}  // namespace arclog::test
