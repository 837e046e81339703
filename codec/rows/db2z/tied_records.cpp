#include "codec/rows/db2z/tied_records.h"

namespace arclog::rows {
namespace {

/// Whether a change can come next for a row that is so.
bool fits(const RowChange& change, Bytes row) {
  if (change.operation == Operation::insert || row.empty()) {
    return (change.operation == Operation::insert) == row.empty();
  }
  return change.offset + change.before.size() <= row.size() &&
         same_bytes(row.subspan(change.offset, change.before.size()), change.before);
}

}  // namespace

void TiedRecords::add(const LogRecord& record, const reader::Log& log, bool cut) {
  const auto own =
      std::ranges::find(queues_, &log, [](const Queue& queue) { return queue[0].log; });
  Item& item =
      (own != queues_.end() ? *own : queues_.emplace_back())
          .emplace_back(Item{record, &log, cut, {record.bytes.begin(), record.bytes.end()}});
  item.record.bytes = item.bytes;
}

bool TiedRecords::follows(const Item& item, const Entry& entry, const Item& rival,
                          const Entry& rivals, Bytes known) try {
  const RowChange own = history_.logged(entry);
  const RowChange other = history_.logged(rivals);
  if (!known.empty() && fits(own, known) != fits(other, known)) {
    return fits(other, known);
  }
  if (const bool first = history_.is_first_of_its_lrsn(rival.record);
      first != history_.is_first_of_its_lrsn(item.record)) {
    return first;
  }
  const auto leads_to = [](const RowChange& a, const RowChange& b) {
    return a.offset == b.offset && same_bytes(a.after, b.before);
  };
  return leads_to(other, own) != leads_to(own, other) ? leads_to(other, own)
                                                      : fits(other, known) && !fits(own, known);
} catch (const Error&) {
  return false;  // Applying the record reports it.
}

bool TiedRecords::must_wait(const Item& item, const Queue& other) {
  const std::optional<Entry> entry = bodies_.entry(item.record);
  if (!entry) {
    return false;
  }
  const RowImages::Image last = history_.last_image(item.record, *entry);
  if (last.member == item.record.member && is_open_(*item.log, last.unit)) {
    return false;
  }
  if (last.member == other[0].record.member && is_open_(*other[0].log, last.unit)) {
    return true;
  }
  for (const Item& rival : other) {
    const bool same_page =
        rival.record.object == item.record.object && rival.record.page == item.record.page;
    if (const auto rivals = same_page ? bodies_.entry(rival.record) : std::nullopt;
        rivals && rivals->row == entry->row) {
      return follows(item, *entry, rival, *rivals, last.bytes);
    }
  }
  return false;
}

TiedRecords::Item TiedRecords::take() {
  auto chosen = std::ranges::find_if(queues_, [&](const Queue& own) {
    return std::ranges::none_of(
        queues_, [&](const Queue& other) { return &other != &own && must_wait(own[0], other); });
  });
  chosen = chosen != queues_.end() ? chosen : queues_.begin();
  Item item = std::move(chosen->front());
  chosen->pop_front();
  if (chosen->empty()) {
    queues_.erase(chosen);
  }
  return item;
}

}  // namespace arclog::rows
