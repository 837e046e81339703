#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "tests/support/bank.h"
#include "tests/support/memory.h"
#include "tests/support/wal_writer.h"

namespace arclog::test {
namespace {

using container::Codec;

/// Checks a property on the same cases in every run.
void expect_property(int cases, const auto& property) {
  const rc::detail::TestParams params{.seed = 20270102, .maxSuccess = cases, .maxSize = 100};
  const rc::detail::TestResult result =
      rc::detail::checkTestable(property, rc::detail::TestMetadata{}, params);
  std::ostringstream message;
  rc::detail::printResultMessage(result, message);
  EXPECT_TRUE(result.is<rc::detail::SuccessResult>()) << message.str();
}

template <class T>
T pick(T low, T end) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(low, end));
}

Buffer any_log() {
  const u64 seed = pick<u64>(0, 1'000'000);
  const size_t size = pick<size_t>(1, 600 * kKiB);
  switch (pick(0, 3)) {
    case 0:
      return wal_log({.seed = seed,
                      .size = size,
                      .page_size = 1024U << pick(0, 5),
                      .switch_one_in = pick(0U, 2U) * 4000})
          .bytes;
    case 1:
      return bank_log(Dialect::basic(), {seed, size, pick<size_t>(1, 400)}).bytes();
    default:
      return bank_log(Dialect::random(seed), {seed, size, pick<size_t>(1, 40)}).bytes();
  }
}

/// Flips, overwrites, blanks, repeats, inserts and cuts.
void spoil(Buffer& bytes) {
  for (int left = pick(0, 8); left != 0 && !bytes.empty(); --left) {
    const size_t at = pick<size_t>(0, bytes.size());
    const size_t size = std::min(pick<size_t>(1, 9000), bytes.size() - at);
    const auto start = bytes.begin() + static_cast<std::ptrdiff_t>(at);
    switch (pick(0, 9)) {
      case 0:
        std::ranges::copy(Random(at).bytes(size), start);
        break;
      case 1:
        std::fill_n(start, size, 0);
        break;
      case 2:
        std::memmove(&bytes[at], &bytes[at % 4096], size);
        break;
      case 3:
        bytes.insert(start, pick(0, 2) == 0 ? 4096 : 1, 0x40);
        break;
      case 4:
        bytes.resize(at);
        break;
      default:
        bytes[at] ^= pick<u8>(1, 255);
    }
  }
}

container::CompressOptions any_options() {
  return {
      .codec = *rc::gen::element(Codec::record, Codec::record, Codec::max, Codec::zstd, Codec::lz4),
      .block_log = pick(16U, 21U)};
}

TEST(RoundTrip, HoldsForSpoiledLogs) {
  expect_property(200, [] {
    Buffer bytes = any_log();
    spoil(bytes);
    RC_ASSERT(
        same_bytes(decompressed(compressed(bytes, any_options()), pick<size_t>(1, 4)), bytes));
  });
}

TEST(RoundTrip, HoldsForAnyBytes) {
  expect_property(100, [](const Buffer& bytes) {
    RC_ASSERT(decompressed(compressed(bytes, any_options())) == bytes);
  });
}

TEST(RoundTrip, GivesTheSameArchiveAtAnyThreadCount) {
  expect_property(40, [] {
    Buffer bytes = any_log();
    spoil(bytes);
    const container::CompressOptions options = any_options();
    RC_ASSERT(
        same_bytes(compressed(bytes, options, 1), compressed(bytes, options, pick<size_t>(2, 6))));
  });
}

TEST(RoundTrip, ReadsAnyRange) {
  expect_property(60, [] {
    const Buffer bytes = any_log();
    const Buffer archive = compressed(bytes, {.block_log = 16});
    const size_t offset = pick<size_t>(0, bytes.size() + 1);
    const size_t length = pick<size_t>(0, 200 * kKiB);
    const MemoryRanges ranges(archive);
    MemorySink out;
    container::Archive(ranges, workers().pool).read(offset, length, out, workers(2));
    RC_ASSERT(same_bytes(out.bytes,
                         Bytes(bytes).subspan(offset, std::min(length, bytes.size() - offset))));
  });
}

}  // namespace
}  // namespace arclog::test
