#include "codec/reader/content.h"

#include <fmt/format.h>

#include "codec/base/cache.h"
#include "codec/container/writer.h"
#include "codec/transfer/mishap.h"

namespace arclog {
namespace {

class Decoded final : public RangeSource {
 public:
  Decoded(const container::Archive& archive, WorkspacePool& pool)
      : archive_(archive),
        blocks_(
            [&](size_t index) {
              auto block = std::make_shared<DecodedBlock>(pool);
              block->bytes = archive.read_block(index, *block->workspace);
              return block;
            },
            2, 0) {}

  [[nodiscard]] u64 size() const override { return archive_.summary().size; }
  void read_at(u64 offset, MutableBytes into) const override {
    require(offset <= size() && into.size() <= size() - offset, "the file ends too early");
    while (!into.empty()) {
      const auto block = blocks_.get(offset / archive_.block_size());
      const Bytes rest = block->bytes.subspan(offset % archive_.block_size());
      const size_t part = std::min(rest.size(), into.size());
      std::ranges::copy(rest.first(part), into.begin());
      into = into.subspan(part);
      offset += part;
    }
  }

 private:
  const container::Archive& archive_;
  mutable Cache<size_t, DecodedBlock> blocks_;
};

Buffer part_of(const RangeSource& file, u64 offset, size_t size) {
  Buffer part(std::min<u64>(size, file.size() - offset));
  file.read_at(offset, part);
  return part;
}

}  // namespace

bool looks_like_log(Bytes part) {
  Buffer padded(part.size() + Arena::kSlack);
  std::ranges::copy(part, padded.begin());
  return detect_framing({Bytes(padded).first(part.size()), part.size()}, nullptr) != nullptr;
}

bool looks_like_log(const RangeSource& file) {
  // Most logs show at once. The other looks are for one that starts with damage or a long record.
  if (looks_like_log(part_of(file, 0, 16 * kKiB)) || looks_like_log(part_of(file, 0, kMiB))) {
    return true;
  }
  constexpr u64 kLooks = 16;
  constexpr size_t kLook = 64 * kKiB;
  for (u64 look = 1; file.size() > kMiB && look <= kLooks; ++look) {
    if (looks_like_log(
            part_of(file, (file.size() - kLook) / kLooks * look / kLook * kLook, kLook))) {
      return true;
    }
  }
  return false;
}

Content::Content(const RangeSource& file, bool compressed, WorkspacePool& pool) : file_(file) {
  if (compressed) {
    decoded_ = std::make_unique<Decoded>(archive_.emplace(file, pool), pool);
  }
}

transfer::Wrapper Content::wrapper() const {
  return transfer::wrapper_of(part_of(original(), 0, transfer::kTelling));
}

std::vector<transfer::DataSet> Content::data_sets() const {
  return is_wrapper() ? transfer::list_data_sets(original(), wrapper())
                      : std::vector<transfer::DataSet>{};
}

const transfer::Unwrapped* Content::unwrap() {
  if (const container::Summary* summary = archive_ ? &archive_->summary() : nullptr;
      unwrapped_ || (summary != nullptr && !summary->inner &&
                     summary->stream.format != LogFormat::other && summary->flaws.empty())) {
    return unwrapped_ ? &*unwrapped_ : nullptr;
  }
  std::vector<transfer::DataSet> logs = data_sets();
  std::erase_if(logs, [&](const transfer::DataSet& it) {
    return !looks_like_log(transfer::Unwrapped(original(), it));
  });
  if (logs.size() > 1) {
    throw Error(
        Fault::usage,
        fmt::format("it holds {} archive logs. Take them out with 'arclog unwrap'", logs.size()));
  }
  return logs.empty() ? nullptr : &unwrapped_.emplace(original(), std::move(logs[0]));
}

Bytes Content::read(u64 offset, size_t size, Workspace& workspace) const {
  if (archive_ && !unwrapped_ && offset % archive_->block_size() + size <= archive_->block_size() &&
      offset + size <= original().size()) {
    return archive_->read_block(offset / archive_->block_size(), workspace)
        .subspan(offset % archive_->block_size(), size);
  }
  const MutableBytes bytes = workspace.arena.take(size);
  log().read_at(offset, bytes);
  return bytes;
}

bool Content::is_ruined_log() const {
  return transfer::is_ruined_log(part_of(original(), 0, transfer::kMishapSample));
}

std::string Content::mishap() const {
  return transfer::find_mishap(part_of(original(), 0, transfer::kMishapSample));
}

container::Summary summarise_inside(const transfer::Unwrapped& log, const ParseOptions& options,
                                    const Workers& workers) {
  RangeReader in(log);
  container::Summary summary = container::summarise(in, "", options, workers);
  summary.inner = {log.label(), summary.size, summary.digest};
  return summary;
}

}  // namespace arclog
