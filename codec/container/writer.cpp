#include "codec/container/writer.h"

#include <fmt/format.h>

#include "codec/base/pipeline.h"
#include "codec/container/summary_builder.h"

namespace arclog::container {
namespace {

/// What to do with each block. With no `out`, it is only surveyed.
struct Task {
  Sink* out = nullptr;
  Codec codec = Codec::record;
  ParseOptions parsing;
  SummaryBuilder summary;
  Hasher hasher;
  u64 written = 0;

  void write(Bytes bytes) {
    out->write(bytes);
    written += bytes.size();
  }
};

struct BlockJob {
  BlockJob(Task& owner, WorkspacePool& pool) : task(owner), workspace(pool) {}

  void work() {
    if (task.out != nullptr) {
      encoded = encode_block(window, framing.get(), task.codec, *workspace);
    } else if (framing) {
      encoded.survey = framing->parse(window, task.parsing, workspace->arena).survey;
    }
  }

  void finish() {
    task.summary.add(window.block(), encoded.frame.size(), framing.get(),
                     encoded.survey ? &*encoded.survey : nullptr);
    task.hasher.write(window.block());
    if (task.out != nullptr) {
      task.write(encoded.frame);
    }
  }

  Task& task;
  WorkspacePool::Lease workspace;
  Window window;
  bool last = false;
  std::shared_ptr<const Framing> framing;
  EncodedBlock encoded;
};

void run(Source& in, const FileHeader& header, Task& task, const Workers& workers) {
  const size_t block_size = header.block_size();
  Buffer ahead;
  bool ended = false;
  u64 offset = 0;
  std::shared_ptr<const Framing> latest;
  Pipeline(workers.threads, [&]() -> std::unique_ptr<BlockJob> {
    auto job = std::make_unique<BlockJob>(task, workers.pool);
    const MutableBytes room = job->workspace->arena.take(block_size + Window::kLookahead);
    std::ranges::copy(ahead, room.begin());
    const Bytes bytes =
        room.first(ahead.size() + (ended ? 0 : in.read(room.subspan(ahead.size()))));
    if (bytes.empty()) {
      return nullptr;
    }
    ended = bytes.size() < room.size();
    job->window = {bytes, std::min(bytes.size(), block_size), offset, ended};
    offset += job->window.size;
    // A survey stores no index, so its smaller blocks do not lower the limit.
    task.out != nullptr ? require_within_limit(offset, header) : require_within_limit(offset);
    ahead.assign(bytes.begin() + static_cast<std::ptrdiff_t>(job->window.size), bytes.end());
    job->last = ahead.empty();
    // Here, and not in the job, because a block's layout starts from that of the one before.
    job->framing = detect_framing(job->window, latest.get());
    latest = job->framing ? job->framing : latest;
    return job;
  }).run();
}

}  // namespace

FileHeader CompressOptions::header() const {
  // A file that would fit in one block, as a WAL segment does, is halved for two threads.
  const bool halved =
      codec != Codec::max && size && *size <= u64{1} << FileHeader::kLargestBlockLog;
  return {block_log != 0 ? block_log : FileHeader::kLargestBlockLog - (halved ? 1 : 0)};
}

void require_within_limit(u64 size, const FileHeader& header) {
  if (const u64 limit = u64{kMaxBlocks} * header.block_size(); size > limit) {
    throw Error(
        Fault::usage,
        fmt::format("the input is larger than the limit of {} GiB. Split it first", limit >> 30));
  }
}

Summary compress(Source& in, Sink& out, const CompressOptions& options, const Workers& workers) {
  Task task;
  task.out = &out;
  task.codec = options.codec;
  task.write(options.header().bytes());
  run(in, options.header(), task, workers);
  Summary summary = task.summary.finish(options.name, task.hasher.digest());
  if (options.inside) {
    summary.adopt(*options.inside);
  }
  const WorkspacePool::Lease workspace(workers.pool);
  const Buffer stored = serialise(summary);
  if (stored.size() > kMaxSummarySize || parse_summary(stored) != summary) {
    throw Error(Fault::io, "the archive's summary cannot be stored");
  }
  const Trailer trailer{task.written};
  task.write(encode_summary_frame(stored, summary.size, *workspace));
  task.write(trailer.bytes());
  return summary;
}

Summary summarise(Source& in, std::string name, const ParseOptions& options,
                  const Workers& workers) {
  Task task;
  task.parsing = options;
  run(in, kSurveyBlocks, task, workers);
  return task.summary.finish(std::move(name), task.hasher.digest());
}

}  // namespace arclog::container
