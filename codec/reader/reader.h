#pragma once

#include <deque>
#include <list>

#include "codec/reader/log_cursor.h"

namespace arclog::reader {

/// What to read. Each limit belongs to the range.
struct Selection {
  std::optional<Rba> from;  ///< These apply to each log.
  std::optional<Rba> to;
  std::optional<Lrsn> from_clock;  ///< In WAL, these find the commits that the range lies between.
  std::optional<Lrsn> to_clock;
  std::optional<Rba> unit;  ///< Only its records. Backward, it follows their links.
  bool backward = false;
  bool pages = false;  ///< Control intervals or pages as they are, one log after the other.
  std::map<u32, Rba> starts{};  ///< By member. They take the place of `from`.
  ObjectTest objects;           ///< A hint: records of other objects may be left out.

  [[nodiscard]] bool inverted() const {
    return (to && from > to) || (to_clock && from_clock > to_clock);
  }
};

/// The positions in which the selected records start. It is inverted if there are none, and
/// reaches past the archives if the selection does.
Range<Rba> range_in(const Log& log, const Selection& selection);

inline constexpr std::string_view kNoLog = "found no archive log";

/// Archives as one log for each member, which any number of readers can share.
class Logs {
 public:
  /// No plan at all is the fault of the first unusable file, or Fault::absent with `kNoLog`.
  Logs(std::vector<LogPlan> plans, std::vector<Unusable> unusable, FileSystem& files,
       const Workers& workers);

  [[nodiscard]] const std::list<Log>& all() const { return logs_; }
  [[nodiscard]] const std::vector<Unusable>& unusable() const { return unusable_; }
  [[nodiscard]] std::vector<std::string> take_notes() const;

 private:
  std::list<Log> logs_;
  std::vector<Unusable> unusable_;
};

/// Reads records in log order, with the members of a group merged by LRSN. Nothing is left out
/// silently: each gap, break and damaged block is a result, and reading goes on after it.
class Reader {
 public:
  /// `logs` must outlive this.
  Reader(const Logs& logs, Selection selection);

  Status next() {
    if (alone_ != nullptr) [[likely]] {
      const Status status = alone_->next();
      return status < Status::end ? status : interrupted(status);
    }
    return merge();
  }
  /// After `record` or `cut`, until the next call. Of a page it has the bytes and the position.
  [[nodiscard]] const LogRecord& record() const { return *record_; }
  [[nodiscard]] const Log& log() const { return *current_->log; }
  /// Whether another member's next record has the same LRSN.
  [[nodiscard]] bool is_tied() const {
    return std::ranges::any_of(
        ready_, [&](const Member* it) { return it->cursor.record().lrsn == record_->lrsn; });
  }
  /// After any other status but `end`.
  [[nodiscard]] const Problem& problem() const { return problem_; }

 private:
  struct Member {
    const Log* log;
    Range<Rba> rbas;
    LogCursor cursor;
    Status status = Status::end;
    std::optional<Rba> linked{};  ///< Of the unit's record before, which is the next if backward.
    std::optional<Status> waiting{};
    bool done = false;
  };

  Status merge();
  Status interrupted(Status status);
  Status advance(Member& member);
  [[nodiscard]] bool leaves_archives(const Member& member, Rba link) const;
  Status follow_unit(Member& member, Rba unit);
  Status next_page(Member& member);
  [[nodiscard]] Member* first() const;

  Selection selection_;
  std::span<const Unusable> unusable_;
  std::deque<Member> members_;
  std::vector<Member*> stale_;  ///< Those whose next result is still to be read.
  std::vector<Member*> ready_;
  Member* current_ = nullptr;
  LogCursor* alone_ = nullptr;  ///< That of the only log that is left, if it gives all records.
  const LogRecord* record_ = nullptr;
  Problem problem_;
  LogRecord page_;
  std::shared_ptr<const Chunk> page_chunk_;
};

/// Tells `visit` of each record of one archive, the last one even if it is cut. A problem is
/// thrown as Fault::damaged.
void scan_archive(FileSystem& files, const Path& path, const Workers& workers,
                  const std::function<void(const LogRecord&)>& visit);

/// The range and the cause, in words.
std::string describe(const Problem& problem);

}  // namespace arclog::reader
