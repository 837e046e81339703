#include "codec/reader/entries.h"

#include "codec/framing/entry_framing.h"

namespace arclog::reader {
namespace {

constexpr size_t kMostLookahead = 64 * kMiB;

std::vector<Walked> walk_part(const Volume& volume, const Part& part, const ReadOn& read_on,
                              Chunk& chunk, Arena& arena) {
  chunk.framing = load_framing(part.layout, 0);
  const auto& framing = dynamic_cast<const EntryFraming&>(*chunk.framing);
  for (size_t lookahead = Window::kLookahead;; lookahead *= 32) {
    Bytes bytes;
    const bool more = read_on(part.offset, part.size + lookahead, bytes, arena);
    require(bytes.size() >= part.size, "the file changed while it was read");
    std::vector<Walked> all = framing.walk({bytes, part.size, part.offset, !more}, arena);
    if (!more || lookahead >= kMostLookahead || all.empty() ||
        all.back().kind != Scanned::Kind::cut) {
      for (Walked& found : all) {
        found.position = volume.in_log(found.position);
      }
      return all;
    }
  }
}

}  // namespace

void load_entries(const Volume& volume, const ReadOn& read_on, Chunk& chunk, Arena& arena) {
  const auto add = [&](const Walked& found) {
    if (found.repeats || !chunk.rbas.contains(found.position)) {
      return;
    }
    if (!chunk.entries.empty() && chunk.entries.back().kind == Scanned::Kind::flaw) {
      if (found.kind == Scanned::Kind::flaw) {
        return;
      }
      const Rba start = chunk.positions.back();
      chunk.entries.back().length =
          start.high == found.position.high
              ? static_cast<u32>(std::clamp<u64>(found.position.low - start.low, 1, ~u32{0}))
              : 1;
    }
    const bool is_flaw = found.kind == Scanned::Kind::flaw;
    chunk.entries.push_back({is_flaw ? nullptr : found.bytes.data(), 0,
                             is_flaw ? 1 : static_cast<u32>(found.bytes.size()), found.kind});
    chunk.positions.push_back(found.position);
    if (is_flaw) {
      chunk.flaws.push_back({found.position, found.position});
    }
  };
  for (auto part = volume.part_at(chunk.rbas.first);
       part != volume.parts.end() && volume.range_of(part).first <= chunk.rbas.last; ++part) {
    const Range<Rba> own = volume.range_of(part);
    std::vector<Walked> all = walk_part(volume, *part, read_on, chunk, arena);
    if (part->flaw_beside) {
      all.push_back({.position = own.last, .kind = Scanned::Kind::flaw});
    }
    for (Walked& found : all) {
      found.position = found.kind == Scanned::Kind::flaw
                           ? std::clamp(found.position, own.first, own.last)
                           : found.position;
      add(found);
    }
  }
  chunk.scan.items = chunk.entries;
}

bool same_entries(const Chunk& a, const Chunk& b) {
  if (a.positions != b.positions) {
    return false;
  }
  std::array<LogRecord, 2> records;
  for (size_t at = 0; at < a.entries.size(); ++at) {
    records[0].bytes = {a.entries[at].data, a.entries[at].length};
    records[1].bytes = {b.entries[at].data, b.entries[at].length};
    const auto key = [](const LogRecord& it) {
      return std::tie(it.type, it.subtype, it.unit, it.object, it.lrsn);
    };
    if (a.entries[at].kind == Scanned::Kind::whole && b.entries[at].kind == Scanned::Kind::whole &&
        a.framing->describe(records[0]) && b.framing->describe(records[1]) &&
        (key(records[0]) != key(records[1]) || !same_bytes(records[0].body(), records[1].body()))) {
      return false;
    }
  }
  return true;
}

}  // namespace arclog::reader
