#include "codec/reader/clock_search.h"

namespace arclog::reader {
namespace {

/// Calls `visit(position, clock)` until it returns true.
void for_clocks(const Chunk& chunk, auto visit) {
  LogRecord record;
  for (const Scanned& item : chunk.scan.items) {
    record.bytes = {item.data, item.kind == Scanned::Kind::flaw ? 0 : item.length};
    record.position = chunk.position_of(item);
    const bool known = item.kind != Scanned::Kind::flaw && chunk.framing->describe(record);
    if (visit(record.position, known, known ? record.lrsn : std::nullopt)) {
      return;
    }
  }
}

/// In a volume with no index and a clock that never falls: a position before which all is earlier.
Rba bisect(const Log& log, Rba low, Rba high, Lrsn clock) {
  while (log.chunk_range(low).last < high) {
    const Rba next = log.chunk_range(low).last + 1;
    const Range<Rba> middle = log.chunk_range(next + (high.low - next.low) / 2);
    std::optional<Lrsn> first;
    for_clocks(*log.chunk(middle.first),
               [&](Rba, bool, std::optional<Lrsn> own) { return (first = own).has_value(); });
    if (first && first < clock) {
      low = middle.first;
    } else {
      high = middle.first - 1;
    }
  }
  return low;
}

}  // namespace

Rba first_at(const Log& log, Lrsn clock) {
  // Where the stretch starts that could not be read since the last record that is too early.
  std::optional<Rba> unknown;
  const Volume* bisected = nullptr;
  for (Rba position = log.rbas().first; position <= log.rbas().last;) {
    const Volume* volume = log.volume_at(position);
    if (volume != nullptr &&
        (volume->clockless || (volume->clocks && volume->clocks->last < clock))) {
      unknown = volume->clockless ? unknown : std::nullopt;
      position = volume->rbas.last + 1;
      continue;
    }
    const std::optional<container::BlockLog> block = log.indexed(position);
    if (const auto clocks = block ? block->extent.clocks() : std::nullopt;
        block && (!clocks || clocks->last < clock)) {
      unknown = clocks ? std::nullopt : unknown;
      position = log.chunk_range(position).last + 1;
      continue;
    }
    if (volume != nullptr && !block && volume != bisected && volume->clocks &&
        volume->clocks->first < clock && is_db2z(log.format())) {
      position = bisect(log, position, volume->rbas.last, clock);
      bisected = volume;
    }
    const std::shared_ptr<const Chunk> chunk = log.chunk(position);
    if (chunk->problem && !log.plan().unused.covers(chunk->rbas)) {
      unknown = unknown.value_or(position);
    }
    std::optional<Rba> found;
    for_clocks(*chunk, [&](Rba at, bool known, std::optional<Lrsn> own) {
      if (at >= position && own && own >= clock) {
        found = at;
      } else if (at >= position) {
        unknown = !known ? unknown.value_or(at) : own ? std::nullopt : unknown;
      }
      return found.has_value();
    });
    if (found) {
      return unknown.value_or(*found);
    }
    position = log.chunk_range(position).last + 1;
  }
  return unknown.value_or(log.rbas().last + 1);
}

}  // namespace arclog::reader
