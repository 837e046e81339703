#include "tests/support/db2z_writer.h"

namespace arclog::test {
namespace {

using enum TrailerField;

void place(Buffer& into, size_t at, const Buffer& value) { std::ranges::copy(value, &into[at]); }

}  // namespace

Buffer big(u64 value, size_t size) {
  Buffer bytes(size);
  for (size_t i = 0; i < std::min<size_t>(size, 8); ++i) {
    bytes[size - 1 - i] = static_cast<u8>(value >> (8 * i));
  }
  return bytes;
}

Buffer ebcdic(const std::string& text, size_t width) {
  Buffer bytes(std::max(text.size(), width), 0x40);
  std::ranges::transform(text, bytes.begin(), [](char c) {
    return static_cast<u8>(c == ' '   ? 0x40
                           : c <= '9' ? 0xF0 + c - '0'
                           : c <= 'I' ? 0xC1 + c - 'A'
                           : c <= 'R' ? 0xD1 + c - 'J'
                                      : 0xE2 + c - 'S');
  });
  return bytes;
}

Buffer packed(u64 value, size_t size) {
  Buffer bytes(size);
  for (size_t at = size; at-- != 0; value /= 100) {
    bytes[at] = static_cast<u8>(value / 10 % 10 * 16 + value % 10);
  }
  return bytes;
}

Buffer join(std::initializer_list<Buffer> parts) {
  Buffer whole;
  for (const Buffer& part : parts) {
    whole.append_range(part);
  }
  return whole;
}

Dialect Dialect::basic() {
  return {.extended = false,
          .header = 38,
          .prefix = 4,
          .mark_at = 2,
          .marks = {0x00, 0x40, 0xC0, 0x80},
          .trailer = {full, begins, ends, last, rba, lrsn, member_id}};
}

Dialect Dialect::usual() {
  return {.trailer = {last, full, pad, begins, ends, pad, pad, rba, lrsn, member_id, pad}};
}

Dialect Dialect::random(u64 seed) {
  Random random(seed);
  Dialect dialect = usual();
  dialect.header = random.between(74, 96);
  dialect.prefix = random.between(6, 8);
  dialect.mark_at = std::array{0U, 4U, 6U, 6U}[random.below(dialect.prefix > 6 ? 4 : 2)];
  const u32 shift = random.between(dialect.mark_at == 4 ? 4 : 0, 6);
  Buffer marks{0, 1, 2, 3};
  random.shuffle(marks);
  std::ranges::transform(marks, dialect.marks.begin(),
                         [&](u8 mark) { return static_cast<u8>(mark << shift); });
  dialect.rba_lead = random.below(7);
  dialect.time_lead = random.below(3);
  random.shuffle(dialect.trailer);
  dialect.stale = random.one_in(2) ? random.between(1, 20) : 0;
  dialect.body_lead = random.one_in(3) ? random.between(1, 12) : 0;
  dialect.member = static_cast<u16>(random.one_in(2) ? random.between(1, 32) : 0);
  dialect.header_last = random.one_in(5);
  return dialect;
}

Buffer Db2zWriter::rba_bytes(u64 value) const { return big(value, dialect_.extended ? 10 : 6); }

Buffer Db2zWriter::lrsn_bytes(u64 clock) const {
  return dialect_.extended ? join({big(clock, 9), {0}}) : big(clock >> 16, 6);
}

u64 Db2zWriter::next_rba() {
  if (room() - open_.size() <= dialect_.header) {
    force();
  }
  return start_rba_ + bytes_.size() + open_.size();
}

Buffer Db2zWriter::header(u32 type, u64 urid, u64 link, u64 undo_next) const {
  const Buffer owner{static_cast<u8>((type & 0x06000000) != 0 ? 14 : 3), 0x80};
  if (!dialect_.extended) {
    return join({Buffer(4),
                 big(type, 4),
                 owner,
                 rba_bytes(urid),
                 rba_bytes(link),
                 {0x06, 0x26},
                 rba_bytes(undo_next),
                 lrsn_bytes(clock_),
                 big(dialect_.member, 2)});
  }
  Buffer bytes(dialect_.header);
  place(bytes, 0x07, join({{0x0A}, owner}));
  place(bytes, 0x0A + dialect_.rba_lead, rba_bytes(urid));
  place(bytes, 0x1A + dialect_.rba_lead, rba_bytes(link));
  place(bytes, 0x2A, join({big(dialect_.header, 1), {0}, big(type, 4)}));
  place(bytes, 0x30 + dialect_.time_lead, rba_bytes(undo_next));
  place(bytes, 0x3C + dialect_.time_lead, lrsn_bytes(clock_));
  place(bytes, 0x48, big(dialect_.member, 2));
  return bytes;
}

u64 Db2zWriter::write(u32 type, Bytes body, u64 clock, u64 urid, u64 link, u64 undo_next) {
  const u64 at = next_rba();
  clock_ = clock;
  const Buffer record = join({header(type, urid, link, undo_next), {body.begin(), body.end()}});
  records_.push_back({at - start_rba_, type, static_cast<u32>(record.size()), clock, urid});
  for (Bytes rest = record; !rest.empty();) {
    const bool first = rest.size() == record.size();
    const size_t prefix = first ? 0 : dialect_.prefix;
    const Bytes part = rest.first(std::min(rest.size(), room() - open_.size() - prefix));
    rest = rest.subspan(part.size());
    put(join({Buffer(prefix), {part.begin(), part.end()}}),
        first ? (rest.empty() ? 0 : 1) : (rest.empty() ? 3 : 2));
    if (!rest.empty()) {
      begins_ = first ? record.size() : 0;
      force();
    } else if (!first) {
      ends_ = record.size();
    }
  }
  return at;
}

void Db2zWriter::put(Buffer segment, size_t part) {
  place(segment, 0,
        join({big(segment.size(), dialect_.extended ? 4 : 2), big(open_.size() - last_, 2)}));
  segment[dialect_.mark_at] |= dialect_.marks[part];
  last_ = open_.size();
  open_.append_range(segment);
}

void Db2zWriter::force() {
  if (open_.empty()) {
    return;
  }
  const bool is_full = room() - open_.size() <= dialect_.header;
  const size_t back = size_t{dialect_.stale} * 4096;
  while (open_.size() < room()) {
    open_.push_back(back != 0 && back <= bytes_.size() ? bytes_[bytes_.size() - back + open_.size()]
                                                       : 0);
  }
  const size_t wide = dialect_.extended ? 4 : 2;
  const std::array values{big(is_full ? 0xFF : 0, 1),
                          big(begins_, wide),
                          big(ends_, wide),
                          big(last_, 2),
                          rba_bytes(start_rba_ + bytes_.size()),
                          lrsn_bytes(clock_),
                          big(dialect_.member, 2),
                          Buffer(1)};
  bytes_.append_range(open_);
  for (const TrailerField field : dialect_.trailer) {
    const Buffer& value = values[static_cast<size_t>(field)];
    bytes_.append_range(value);
  }
  open_.clear();
  last_ = begins_ = ends_ = 0;
}

}  // namespace arclog::test
