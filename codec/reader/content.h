#pragma once

#include "codec/container/archive.h"
#include "codec/framing/framing.h"

namespace arclog {

/// Whether some of these bytes, from the start of a page on, parse as a log.
bool looks_like_log(Bytes part);
/// The same, by its start and by samples of the rest.
bool looks_like_log(const RangeSource& file);

/// One block of an original, which keeps its memory for as long as it lives.
struct DecodedBlock {
  explicit DecodedBlock(WorkspacePool& pool) : workspace(pool) {}
  WorkspacePool::Lease workspace;
  Bytes bytes;
};

/// What a file holds, by range: under its compression, and inside its wrapper. Any thread may read.
class Content {
 public:
  /// `file` must outlive this.
  Content(const RangeSource& file, bool compressed, WorkspacePool& pool);

  /// Null for a plain file.
  [[nodiscard]] const container::Archive* archive() const {
    return archive_ ? &*archive_ : nullptr;
  }
  [[nodiscard]] const RangeSource& original() const { return decoded_ ? *decoded_ : file_; }

  [[nodiscard]] bool is_wrapper() const { return wrapper() != transfer::Wrapper::none; }
  /// Reads a wrapper through. Empty if the original is none.
  [[nodiscard]] std::vector<transfer::DataSet> data_sets() const;
  /// Looks for a log in a wrapper, and returns it or null. Several are Fault::usage.
  const transfer::Unwrapped* unwrap();
  /// The log that `unwrap` found, or else the original.
  [[nodiscard]] const RangeSource& log() const { return unwrapped_ ? *unwrapped_ : original(); }

  /// Some of `log()`, in the workspace's arena.
  Bytes read(u64 offset, size_t size, Workspace& workspace) const;
  /// Why the original is no log, if it is a known mistake in transfer. Otherwise nothing.
  [[nodiscard]] std::string mishap() const;
  [[nodiscard]] bool is_ruined_log() const;

 private:
  [[nodiscard]] transfer::Wrapper wrapper() const;

  const RangeSource& file_;
  std::optional<container::Archive> archive_;
  std::unique_ptr<RangeSource> decoded_;
  std::optional<transfer::Unwrapped> unwrapped_;
};

/// Of the log in a wrapper, with its `inner`.
container::Summary summarise_inside(const transfer::Unwrapped& log, const ParseOptions& options,
                                    const Workers& workers);

}  // namespace arclog
