#pragma once

#include "codec/reader/log.h"

namespace arclog::reader {

/// Reads the records that start in a range of one log, in either direction.
class LogCursor {
 public:
  /// With `objects`, chunks that concern none of them are passed over. `log` must outlive this.
  LogCursor(const Log& log, const Range<Rba>& rbas, bool backward, ObjectTest objects = {});

  Status next();
  /// After `record` or `cut`, until the next call.
  [[nodiscard]] const LogRecord& record() const { return record_; }
  /// After any other status but `end`.
  [[nodiscard]] const Problem& problem() const { return problem_; }
  /// Of the chunk that the record is in.
  [[nodiscard]] const Framing& framing() const { return *chunk_->framing; }

  /// Goes on from another position, in the same direction and up to the same end.
  void jump(Rba position);

 private:
  struct Link {
    Rba position;
    Rba previous;
  };

  std::optional<Status> enter_chunk();
  void look_ahead(Range<Rba> from) const;
  std::optional<Status> take(const Scanned& item);
  std::optional<Status> join(const Scanned& item);
  Status check_link();
  Status report(Status status, const Range<Rba>& rbas, std::string text);

  const Log& log_;
  Range<Rba> rbas_;
  bool backward_;
  ObjectTest objects_;
  std::optional<Rba> ahead_;  ///< A position in the next chunk.
  std::shared_ptr<const Chunk> chunk_;
  std::span<const Scanned> items_;  ///< Those of it that are still to come.
  bool adjoining_ = false;          ///< Whether the next chunk is reached with nothing in between.
  size_t chunks_ = 0;
  std::unique_ptr<WorkspacePool::Lease> joined_;
  LogRecord record_;
  Problem problem_;
  std::optional<Status> waiting_;  ///< For the next call.
  std::optional<Link> link_;       ///< Of the last record, in a log whose records all link back.
};

}  // namespace arclog::reader
