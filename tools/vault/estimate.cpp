#include "tools/vault/estimate.h"

#include <cmath>
#include <random>

#include "codec/base/input_file.h"
#include "codec/base/pipeline.h"
#include "codec/container/writer.h"

namespace arclog::vault {
namespace {

constexpr size_t kRound = 24;  ///< The margin is looked at after each so many blocks.
constexpr size_t kMostBlocks = 100 * kRound;
constexpr double kWantedMargin = 0.04;

struct Block {
  const Path* path;
  u64 offset;
  u64 size;
  u64 stored = 0;
};

struct TrialJob {
  void work() const {
    concerning(*block.path, [&] {
      const InputFile input(files, *block.path);
      RangeReader in(input.regular(), std::min(block.offset, input.regular().size()), block.size);
      NullSink out;
      container::compress(in, out, {.codec = codec, .name = block.path->filename()}, {pool});
      block.stored = out.size;
    });
  }
  void finish() const {}

  FileSystem& files;
  WorkspacePool& pool;
  container::Codec codec;
  Block& block;
  bool last;
};

/// The ratio estimator, with the correction for a finite population.
void extrapolate(std::span<const Block> sample, size_t population, Estimate& result) {
  u64 stored = 0;
  result.sampled_size = 0;
  for (const Block& block : sample) {
    result.sampled_size += block.size;
    stored += block.stored;
  }
  const double ratio = static_cast<double>(stored) / static_cast<double>(result.sampled_size);
  double squares = 0;
  for (const Block& block : sample) {
    squares +=
        std::pow(static_cast<double>(block.stored) - ratio * static_cast<double>(block.size), 2);
  }
  const auto taken = static_cast<double>(sample.size());
  const auto all = static_cast<double>(population);
  result.stored_size = static_cast<u64>(std::llround(ratio * static_cast<double>(result.size)));
  result.margin = static_cast<u64>(
      2 * all * std::sqrt((1 - taken / all) * squares / std::max(taken - 1, 1.0) / taken));
}

}  // namespace

Estimate estimate(FileSystem& files, const std::vector<std::pair<Path, u64>>& sizes,
                  container::Codec codec, const Workers& workers) {
  Estimate result;
  std::vector<Block> blocks;
  for (const auto& [path, size] : sizes) {
    concerning(path, [bytes = size] { container::require_within_limit(bytes); });
    result.size += size;
    const u64 block_size =
        container::CompressOptions{.codec = codec, .size = size}.header().block_size();
    for (u64 offset = 0; offset < size; offset += block_size) {
      blocks.push_back({&path, offset, std::min(block_size, size - offset)});
    }
  }
  std::ranges::shuffle(blocks, std::mt19937_64(result.size));
  for (size_t done = 0; done < std::min(blocks.size(), kMostBlocks);) {
    const size_t end = std::min(done + kRound, blocks.size());
    Pipeline(workers.threads, [&] {
      Block& block = blocks[done++];
      return std::make_unique<TrialJob>(TrialJob{files, workers.pool, codec, block, done == end});
    }).run();
    extrapolate(std::span(blocks).first(done), blocks.size(), result);
    // A small sample can miss a rare kind of block altogether, and look steady.
    if (done >= std::min(blocks.size() / 50, 10 * kRound) &&
        static_cast<double>(result.margin) <=
            kWantedMargin * static_cast<double>(result.stored_size)) {
      break;
    }
  }
  return result;
}

}  // namespace arclog::vault
