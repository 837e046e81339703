#include "codec/reader/log_cursor.h"

namespace arclog::reader {
namespace {

constexpr const char* kStopsEarly =
    "the log stops with no switch record, so pages are missing from there on";

}  // namespace

LogCursor::LogCursor(const Log& log, const Range<Rba>& rbas, bool backward, ObjectTest objects)
    : log_(log), rbas_(rbas), backward_(backward), objects_(std::move(objects)) {
  record_.member = log.plan().member;
  jump(backward ? rbas.last : rbas.first);
}

void LogCursor::jump(Rba position) {
  (backward_ ? rbas_.last : rbas_.first) = position;
  ahead_ = rbas_.first <= rbas_.last ? std::optional(position) : std::nullopt;
  items_ = {};
  adjoining_ = false;
  chunks_ = 0;
  link_.reset();
  waiting_.reset();
}

Status LogCursor::report(Status status, const Range<Rba>& rbas, std::string text) {
  problem_ = {status, rbas, log_.plan().member, std::move(text)};
  link_.reset();
  return status;
}

Status LogCursor::next_slowly() {
  std::optional<Status> status;
  if (waiting_) [[unlikely]] {
    status = std::exchange(waiting_, std::nullopt);
  }
  while (!status) {
    status = items_.empty() ? enter_chunk() : take(pop());
  }
  return *status;
}

void LogCursor::look_ahead(Range<Rba> from) const {
  constexpr size_t kMostPassed = 64;
  for (size_t wanted = 0, seen = 0; wanted < log_.depth() && seen < kMostPassed; ++seen) {
    if (backward_ ? from.first <= rbas_.first : from.last >= rbas_.last) {
      return;
    }
    from = log_.chunk_range(backward_ ? from.first - 1 : from.last + 1);
    if (!objects_ || log_.may_concern(from.first, objects_)) {
      log_.want(from.first);
      ++wanted;
    }
  }
}

std::optional<Status> LogCursor::enter_chunk() {
  if (!ahead_) {
    return Status::end;
  }
  const Range<Rba> range = log_.chunk_range(*ahead_);
  const bool is_last = backward_ ? range.first <= rbas_.first : range.last >= rbas_.last;
  ahead_ = is_last ? std::nullopt : std::optional(backward_ ? range.first - 1 : range.last + 1);
  const bool adjoins = std::exchange(adjoining_, false);
  if ((objects_ && !log_.may_concern(range.first, objects_)) || log_.plan().unused.covers(range)) {
    link_.reset();
    return std::nullopt;
  }
  const Scan left = chunk_ ? chunk_->scan : Scan{};
  chunk_.reset();
  // One who reads a few records should not pay for the chunks after them.
  if (chunks_++ != 0) {
    look_ahead(range);
  }
  chunk_ = log_.chunk(range.first);
  if (const std::optional<Problem>& problem = chunk_->problem) {
    ahead_ = problem->status == Status::fork ? std::nullopt : ahead_;
    const Range<Rba> whole = problem->rbas.value_or(range);
    return report(problem->status,
                  {std::max(whole.first, rbas_.first), std::min(whole.last, rbas_.last)},
                  problem->text);
  }
  adjoining_ = true;
  const std::span<const Scanned> items = chunk_->scan.items;
  const auto first = std::ranges::partition_point(items, [&](const Scanned& item) {
    return chunk_->position_of(item) + (item.kind == Scanned::Kind::flaw ? item.length - 1 : 0) <
           rbas_.first;
  });
  items_ = {first, std::partition_point(first, items.end(), [&](const Scanned& item) {
              return chunk_->position_of(item) <= rbas_.last;
            })};
  const Rba seam = backward_ ? range.last + 1 : range.first;
  if (adjoins && (backward_ ? left : chunk_->scan).continues &&
      !(backward_ ? chunk_->scan : left).open && !log_.plan().restarts.contains(seam)) {
    return report(Status::broken, {seam, seam + (chunk_->framing->page_size() - 1)},
                  "it starts with the rest of a record whose start is not in the log before it");
  }
  const Scan& earlier = backward_ ? chunk_->scan : left;
  if (adjoins && (backward_ ? left : chunk_->scan).blank && !earlier.may_end && !earlier.open &&
      !is_unfinished(seam - 1)) {
    return report(Status::broken, log_.chunk_range(seam), kStopsEarly);
  }
  if (chunk_->scan.blank && range.contains(rbas_.first) && stops_early(range.first)) {
    return report(Status::broken, {rbas_.first, std::min(range.last, rbas_.last)}, kStopsEarly);
  }
  return std::nullopt;
}

bool LogCursor::is_unfinished(Rba position) const {
  return log_.volume_at(position)->name.ends_with(".partial");
}

bool LogCursor::stops_early(Rba blank) const {
  const Volume* volume = log_.volume_at(blank);
  while (blank > volume->rbas.first && !is_unfinished(blank)) {
    const std::shared_ptr<const Chunk> before = log_.chunk(blank - 1);
    if (before->problem || !before->scan.blank || !before->scan.items.empty()) {
      return !before->scan.may_end ||
             (!before->scan.items.empty() && before->scan.items.back().kind == Scanned::Kind::flaw);
    }
    blank = before->rbas.first;
  }
  return false;
}

std::optional<Status> LogCursor::take(const Scanned& item) {
  if (item.kind == Scanned::Kind::flaw && item.data != nullptr) {
    return is_unfinished(record_.position)
               ? std::nullopt
               : std::optional(report(Status::broken,
                                      {record_.position, record_.position + (item.length - 1)},
                                      kStopsEarly));
  }
  if (item.kind == Scanned::Kind::flaw) {
    return report(Status::broken, {record_.position, record_.position + (item.length - 1)},
                  log_.volume_at(record_.position)->path.string() + " does not parse as log there");
  }
  if (item.kind == Scanned::Kind::cut && states_positions(log_.format())) {
    return chunk_->framing->describe(record_) ? std::optional(Status::cut) : std::nullopt;
  }
  return item.kind == Scanned::Kind::cut ? join(item) : take_whole();
}

Status LogCursor::check_link() {
  const std::optional<Link> last = std::exchange(link_, Link{record_.position, record_.previous});
  if (!last || (backward_ ? last->previous == record_.position
                          : record_.previous == last->position)) [[likely]] {
    return Status::record;
  }
  problem_ = {Status::broken,
              Range<Rba>{std::min(last->position, record_.position),
                         std::max(last->position, record_.position)},
              log_.plan().member, "the records there do not link back to each other"};
  waiting_ = Status::record;
  return Status::broken;
}

std::optional<Status> LogCursor::join(const Scanned& item) {
  const u32 page = chunk_->framing->page_size();
  const Rba start = record_.position - item.offset % page;
  const auto restart = log_.plan().restarts.upper_bound(start);
  const u64 limit = restart != log_.plan().restarts.end() ? restart->low - start.low : ~u64{0};
  for (size_t size = round_up(item.length, page) + 4 * size_t{page};; size *= 4) {
    joined_.reset();
    joined_ = std::make_unique<WorkspacePool::Lease>(log_.pool());
    Arena& arena = (*joined_)->arena;
    const MutableBytes room = arena.take(std::min<u64>(size, limit));
    const Bytes bytes = room.first(log_.read(start, room));
    if (backward_) {
      std::ignore = log_.chunk(start);  // So that the cache keeps it for the next such record.
    }
    // A small archive may not have shown how its own segments are marked.
    const std::shared_ptr<const Framing> framing = log_.framing_of(bytes, start);
    const Scan scan = framing->scan(bytes, start.low, arena);
    const auto found = std::ranges::find(scan.items, item.offset % page, &Scanned::offset);
    const bool still_cut = found != scan.items.end() && found->kind == Scanned::Kind::cut;
    if (found != scan.items.end() && found->kind == Scanned::Kind::whole) {
      record_.bytes = {found->data, found->length};
      framing->describe(record_);
      return record_.format == LogFormat::postgresql_wal ? check_link() : Status::record;
    }
    const bool runs_on = still_cut && found + 1 == scan.items.end() && scan.open;
    if (runs_on && bytes.size() == size) {
      continue;
    }
    record_.bytes = still_cut ? Bytes(found->data, found->length) : record_.bytes;
    const bool described = chunk_->framing->describe(record_);
    const bool torn = log_.format() == LogFormat::postgresql_wal && found == scan.items.end();
    if (!described || torn) {
      return std::nullopt;
    }
    link_.reset();
    // If the record ends at a flaw, that has a report of its own.
    const bool at_flaw =
        still_cut && found + 1 != scan.items.end() && found[1].kind == Scanned::Kind::flaw;
    if (!runs_on && !at_flaw && !is_unfinished(record_.position)) {
      report(Status::broken, {record_.position, record_.position + (record_.bytes.size() - 1)},
             "the rest of this record does not follow it");
      waiting_ = Status::broken;
    }
    return Status::cut;
  }
}

}  // namespace arclog::reader
