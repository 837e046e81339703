#pragma once

#include "codec/reader/log.h"

namespace arclog::reader {

/// Reads the records that start in a range of one log, in either direction.
class LogCursor {
 public:
  /// With `objects`, chunks that concern none of them are passed over. `log` must outlive this.
  LogCursor(const Log& log, const Range<Rba>& rbas, bool backward, ObjectTest objects = {});

  Status next() {
    if (items_.empty() || waiting_ || peek().kind != Scanned::Kind::whole) [[unlikely]] {
      return next_slowly();
    }
    pop();
    return take_whole();
  }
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

  [[nodiscard]] const Scanned& peek() const { return backward_ ? items_.back() : items_.front(); }

  const Scanned& pop() {
    constexpr size_t kAhead = 12;
    const Scanned& item = peek();
    items_ = backward_ ? items_.first(items_.size() - 1) : items_.subspan(1);
    // The chunk was decoded by another core, or long ago.
    if (const u8* later = items_.size() > kAhead
                              ? items_[backward_ ? items_.size() - kAhead : kAhead].data
                              : nullptr) {
      __builtin_prefetch(later);
      __builtin_prefetch(later + 88);
    }
    record_.position = chunk_->position_of(item);
    record_.bytes = {item.data, item.length};
    return item;
  }

  Status take_whole() {
    chunk_->framing->describe(record_);
    return record_.format == LogFormat::postgresql_wal ? check_link() : Status::record;
  }

  Status next_slowly();
  std::optional<Status> enter_chunk();
  void look_ahead(Range<Rba> from) const;
  /// Whether its segment may stop anywhere.
  [[nodiscard]] bool is_unfinished(Rba position) const;
  /// Whether the log should go on at a chunk that starts blank.
  [[nodiscard]] bool stops_early(Rba blank) const;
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
