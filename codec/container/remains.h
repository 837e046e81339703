#pragma once

#include "codec/container/archive.h"

// What is left of a damaged .arcz file, and an original pieced together from several such.
namespace arclog::container {

/// Reads as zeros what the disk cannot read, and what lies past the end of the file.
class ForgivingRanges final : public RangeSource {
 public:
  explicit ForgivingRanges(const RangeSource& source) : source_(source) {}
  [[nodiscard]] u64 size() const override { return source_.size(); }
  void read_at(u64 offset, MutableBytes into) const override;

 private:
  const RangeSource& source_;
};

/// The parts of an original that a file still gives. It needs neither the header nor the index.
class Remains {
 public:
  /// `source` must outlive this. A plain file gives all of itself.
  Remains(const RangeSource& source, bool compressed, WorkspacePool& pool);

  /// If its frame is intact.
  [[nodiscard]] const std::optional<Summary>& summary() const { return summary_; }
  [[nodiscard]] size_t blocks() const { return frames_.size(); }
  /// The original's size, if the file still shows it.
  [[nodiscard]] std::optional<u64> size() const;
  /// Where the last intact byte of the original ends.
  [[nodiscard]] u64 end() const;
  /// The first offset from `offset` on that is intact, or else the largest number.
  [[nodiscard]] u64 next_intact(u64 offset) const;

  /// Reads from `offset` on as far as one block goes. Returns 0 if that is lost.
  size_t read(u64 offset, MutableBytes into);

  /// Whether `original` has each intact block's bytes at its place, and the whole if that is known.
  /// It may go on after them.
  [[nodiscard]] bool leads(Source& original) const;

 private:
  struct Frame {
    FrameHeader header;
    u64 at = 0;
    [[nodiscard]] u64 end() const { return header.offset + header.size; }
  };

  /// The header at `at`, if it is a possible one.
  [[nodiscard]] std::optional<FrameHeader> header_at(u64 at) const;
  [[nodiscard]] u64 next_marker(u64 from) const;
  [[nodiscard]] Bytes load(const Frame& frame, Arena& arena) const;
  /// False if it is damaged.
  bool take(const Frame& frame);
  [[nodiscard]] std::vector<Frame>::const_iterator reaching(u64 offset) const;

  ForgivingRanges source_;
  const RangeSource* plain_;
  WorkspacePool& pool_;
  std::vector<Frame> frames_;
  std::optional<Summary> summary_;
  std::optional<WorkspacePool::Lease> workspace_;
  const Frame* decoded_ = nullptr;
  Bytes content_;
};

/// Takes each byte of an original from the first of its sources that has it, or else gives a zero.
class Patchwork final : public Source {
 public:
  Patchwork(std::vector<Remains*> sources, u64 size) : sources_(std::move(sources)), size_(size) {}

  size_t read(MutableBytes into) override;
  /// The offsets read so far that no source had.
  [[nodiscard]] const std::vector<Range<u64>>& lost() const { return lost_; }

 private:
  size_t read_some(MutableBytes into);

  std::vector<Remains*> sources_;
  u64 size_;
  u64 offset_ = 0;
  std::vector<Range<u64>> lost_;
};

}  // namespace arclog::container
