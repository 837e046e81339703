#pragma once

#include "codec/base/io.h"
#include "codec/base/workers.h"
#include "codec/container/damage.h"
#include "codec/container/frames.h"
#include "codec/container/summary.h"

namespace arclog::container {

/// An .arcz file that is read by range. Damage is thrown as DamageError.
class Archive {
 public:
  /// Reads only the header, the end marker and the summary. `source` must outlive this.
  Archive(const RangeSource& source, WorkspacePool& pool);

  [[nodiscard]] const Summary& summary() const { return summary_; }
  [[nodiscard]] size_t block_size() const { return header_.block_size(); }

  /// One block of the original, in the workspace's arena.
  Bytes read_block(size_t index, Workspace& workspace) const;
  /// Writes the part of the original that lies in a range, decoding only the blocks that hold it.
  void read(u64 offset, u64 length, Sink& out, const Workers& workers) const;
  /// Compares the checksums of the stored bytes, which is much quicker than decoding them.
  void check_frames() const;
  /// Describes every block that does not decode.
  [[nodiscard]] std::vector<std::string> find_damage(const Workers& workers) const;

  /// Throws the damage of the block whose frame starts at `frame_offset`, if the index is intact
  /// and that block is not.
  static void explain(const RangeSource& source, u64 frame_offset, WorkspacePool& pool);

 private:
  [[nodiscard]] Damage place_of(size_t index) const;
  void read_summary(u64 offset, u64 end, Workspace& workspace);

  const RangeSource& source_;
  FileHeader header_;
  Summary summary_;
  std::vector<u64> frame_offsets_;  ///< By block, and then the summary's.
};

/// Reads an archive's original from its start.
class ArchiveSource final : public Source {
 public:
  ArchiveSource(const Archive& archive, WorkspacePool& pool) : archive_(archive), pool_(pool) {}
  size_t read(MutableBytes into) override;

 private:
  const Archive& archive_;
  WorkspacePool& pool_;
  std::optional<WorkspacePool::Lease> workspace_;
  size_t next_block_ = 0;
  Bytes rest_;
};

/// Where each block's frame starts, and then where the summary's does. Checks that the index fits
/// the original's size.
std::vector<u64> frame_offsets(const Summary& summary, size_t block_size);

}  // namespace arclog::container
