#include "codec/container/archive.h"

#include <functional>

#include "codec/base/pipeline.h"
#include "codec/container/block_codec.h"

namespace arclog::container {
namespace {

struct DecodedFrame {
  FrameHeader header;
  Bytes content;
};

/// Decodes the frame that fills a range of the file.
DecodedFrame read_frame(const RangeSource& source, u64 offset, u64 end, size_t block_size,
                        Workspace& workspace) {
  std::array<u8, FrameHeader::kSize> start{};
  source.read_at(offset, start);
  const FrameHeader header = FrameHeader::parse(start, block_size);
  require(end - offset == FrameHeader::kSize + header.stored_size,
          "a frame does not have its expected size");
  const MutableBytes frame = workspace.arena.take(end - offset);
  source.read_at(offset, frame);
  return {header, decode_frame(header, frame, workspace)};
}

/// Calls `work(index, workspace)` for blocks in parallel, and `finish(index, result)` in order.
void for_blocks(size_t first, size_t end, const Workers& workers, auto work, auto finish) {
  using Work = decltype(work);
  using Finish = decltype(finish);
  struct Job {
    void work() { result = do_work(index, *workspace); }
    void finish() { do_finish(index, result); }

    Work& do_work;
    Finish& do_finish;
    size_t index;
    bool last;
    WorkspacePool::Lease workspace;
    std::invoke_result_t<Work, size_t, Workspace&> result{};
  };
  Pipeline(workers.threads, [&, index = first]() mutable {
    const size_t own = index++;
    return std::unique_ptr<Job>(
        own < end ? new Job{work, finish, own, index == end, WorkspacePool::Lease(workers.pool)}
                  : nullptr);
  }).run();
}

}  // namespace

std::vector<u64> frame_offsets(const Summary& summary, size_t block_size) {
  require(summary.size <= u64{kMaxBlocks} * block_size &&
              summary.blocks.size() == round_up(summary.size, block_size) / block_size,
          "the index does not fit the original's size");
  std::vector<u64> offsets{FileHeader::kSize};
  for (const BlockEntry& block : summary.blocks) {
    offsets.push_back(offsets.back() + block.frame_size);
  }
  return offsets;
}

Archive::Archive(const RangeSource& source, WorkspacePool& pool) : source_(source) {
  const u64 size = source.size();
  const auto at = [](u64 first, u64 end) {
    return [=] { return Damage{.stored = {first, std::max(end, first + 1) - 1}}; };
  };
  Buffer start(std::min<u64>(size, FileHeader::kSize));
  locating(at(0, FileHeader::kSize), [&] { source.read_at(0, start); });
  FileHeader::refuse_newer(start);
  header_ = locating(at(0, FileHeader::kSize), [&] { return FileHeader::parse(start); });
  const u64 end = size - Trailer::kSize;
  const u64 offset = locating(at(end, size), [&] {
    std::array<u8, Trailer::kSize> bytes{};
    source.read_at(end, bytes);
    const u64 found = Trailer::parse(bytes).summary_offset;
    require(found >= FileHeader::kSize && found < end, "the end marker points outside the file");
    return found;
  });
  locating(at(offset, size), [&] { read_summary(offset, end, *WorkspacePool::Lease(pool)); });
}

void Archive::read_summary(u64 offset, u64 end, Workspace& workspace) {
  const DecodedFrame frame = read_frame(source_, offset, end, block_size(), workspace);
  require(frame.header.coding == Coding::summary, "the end marker does not point to the summary");
  summary_ = parse_summary(frame.content);
  frame_offsets_ = frame_offsets(summary_, block_size());
  require(frame_offsets_.back() == offset && frame.header.offset == summary_.size,
          "the index does not fit the file");
}

Damage Archive::place_of(size_t index) const {
  const std::optional<BlockLog>& log = summary_.blocks[index].log;
  return {.stored = {frame_offsets_[index], frame_offsets_[index + 1] - 1},
          .first_lost = index * block_size(),
          .last_lost = std::min<u64>((index + 1) * block_size(), summary_.size) - 1,
          .positions = log ? log->extent.positions : std::nullopt};
}

Bytes Archive::read_block(size_t index, Workspace& workspace) const {
  return locating(
      [&] { return place_of(index); },
      [&] {
        const DecodedFrame frame = read_frame(source_, frame_offsets_[index],
                                              frame_offsets_[index + 1], block_size(), workspace);
        const u64 offset = index * block_size();
        require(frame.header.coding != Coding::summary && frame.header.offset == offset &&
                    frame.header.size == std::min<u64>(block_size(), summary_.size - offset),
                "a block is out of its place");
        return frame.content;
      });
}

void Archive::check_frames() const {
  Buffer frame;
  for (size_t index = 0; index < summary_.blocks.size(); ++index) {
    locating([&] { return place_of(index); },
             [&] {
               const u64 size = frame_offsets_[index + 1] - frame_offsets_[index];
               require(size >= FrameHeader::kSize && size <= 2 * block_size(),
                       "a frame does not have its expected size");
               frame.resize(size);
               source_.read_at(frame_offsets_[index], frame);
               FrameHeader::check(frame);
             });
  }
}

void Archive::read(u64 offset, u64 length, Sink& out, const Workers& workers) const {
  if (offset >= summary_.size || length == 0) {
    return;
  }
  const u64 end = offset + std::min(length, summary_.size - offset);
  for_blocks(
      offset / block_size(), (end - 1) / block_size() + 1, workers,
      [&](size_t index, Workspace& workspace) { return read_block(index, workspace); },
      [&](size_t index, Bytes block) {
        const u64 start = index * block_size();
        out.write(block.first(std::min<u64>(block.size(), end - start))
                      .subspan(std::max(offset, start) - start));
      });
}

size_t ArchiveSource::read(MutableBytes into) {
  size_t done = 0;
  while (done < into.size() && (!rest_.empty() || next_block_ < archive_.summary().blocks.size())) {
    if (rest_.empty()) {
      rest_ = archive_.read_block(next_block_++, *workspace_.emplace(pool_));
    }
    const size_t size = std::min(rest_.size(), into.size() - done);
    std::ranges::copy(rest_.first(size), &into[done]);
    rest_ = rest_.subspan(size);
    done += size;
  }
  return done;
}

void Archive::explain(const RangeSource& source, u64 frame_offset, WorkspacePool& pool) {
  std::optional<Archive> archive;
  try {
    archive.emplace(source, pool);
  } catch (const DamageError&) {
    return;
  }
  const std::vector<u64>& offsets = archive->frame_offsets_;
  const auto index =
      static_cast<size_t>(std::ranges::find(offsets, frame_offset) - offsets.begin());
  if (index + 1 < offsets.size()) {
    archive->read_block(index, *WorkspacePool::Lease(pool));
  }
}

std::vector<std::string> Archive::find_damage(const Workers& workers) const {
  std::vector<std::string> found;
  for_blocks(
      0, summary_.blocks.size(), workers,
      [&](size_t index, Workspace& workspace) -> std::string {
        try {
          read_block(index, workspace);
          return {};
        } catch (const DamageError& error) {
          return error.what();
        }
      },
      [&](size_t, const std::string& problem) {
        if (!problem.empty()) {
          found.push_back(problem);
        }
      });
  return found;
}

}  // namespace arclog::container
