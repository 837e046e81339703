#pragma once

#include <utility>

#include "codec/container/archive.h"
#include "codec/container/stream_reader.h"
#include "codec/container/writer.h"

// The container on buffers.
namespace arclog::test {

class MemorySource final : public Source {
 public:
  explicit MemorySource(Bytes bytes) : rest_(bytes) {}

  size_t read(MutableBytes into) override {
    const size_t size = std::min(into.size(), rest_.size());
    std::ranges::copy(rest_.first(size), into.begin());
    rest_ = rest_.subspan(size);
    return size;
  }

 private:
  Bytes rest_;
};

class MemoryRanges final : public RangeSource {
 public:
  explicit MemoryRanges(Bytes bytes) : bytes_(bytes) {}

  [[nodiscard]] u64 size() const override { return bytes_.size(); }
  void read_at(u64 offset, MutableBytes into) const override {
    require(offset <= bytes_.size() && into.size() <= bytes_.size() - offset,
            "the file ends too early");
    std::ranges::copy(bytes_.subspan(offset, into.size()), into.begin());
  }

 private:
  Bytes bytes_;
};

class MemorySink final : public Sink {
 public:
  void write(Bytes more) override { bytes.append_range(more); }
  Buffer bytes;
};

inline Workers workers(size_t threads = 1) {
  static WorkspacePool pool;
  return {pool, threads};
}

inline Buffer compressed(Bytes input, const container::CompressOptions& options = {},
                         size_t threads = 1) {
  MemorySource in(input);
  MemorySink out;
  container::compress(in, out, options, workers(threads));
  return std::move(out.bytes);
}

inline Buffer decompressed(Bytes archive, size_t threads = 1) {
  MemorySource in(archive);
  MemorySink out;
  container::decompress(in, out, workers(threads));
  return std::move(out.bytes);
}

inline container::Summary summary_of(Bytes archive) {
  const MemoryRanges ranges(archive);
  return container::Archive(ranges, workers().pool).summary();
}

/// Whether every block of an archive went through the model, and none fell back to zstd.
inline bool all_modelled(Bytes archive) {
  size_t offset = container::FileHeader::kSize;
  return std::ranges::all_of(summary_of(archive).blocks, [&](const container::BlockEntry& block) {
    const Bytes frame = archive.subspan(std::exchange(offset, offset + block.frame_size));
    return container::FrameHeader::parse(frame, 16 * kMiB).coding == container::Coding::records;
  });
}

/// The kind of Error that `step` throws, if any.
inline std::optional<Fault> fault_of(auto step) {
  try {
    step();
    return std::nullopt;
  } catch (const Error& error) {
    return error.fault();
  }
}

}  // namespace arclog::test
