#include <fmt/format.h>

#include <algorithm>

#include "codec/framing/luw/header_coder.h"
#include "codec/framing/luw/luw_framing.h"

namespace arclog::luw {
namespace {

using Kind = Scanned::Kind;

enum PrefixSize : u8 { kOldPrefix = 16, kNewPrefix = 56 };
/// The prefix's words that may repeat the header's, as the type-1 LRI is recalled to.
enum Echo : u8 { kEchoedFlush = 8, kEchoedLsn = 16 };

struct BufferLayout {
  Dialect dialect;
  u8 prefix = kNewPrefix;
  bool echoes = false;
  u64 skip = 0;  ///< To the first record of the block.
  u64 last = 0;  ///< The position of the record before that.
  bool unproved = false;

  [[nodiscard]] bool is_old() const { return dialect.header == kOldHeader; }
  [[nodiscard]] size_t least() const { return size_t{prefix} + dialect.header; }
  /// Up to 9.7 the LSN is a byte address, and only the prefix has it.
  [[nodiscard]] u64 position(const u8* at) const {
    return dialect.get<u64>(is_old() ? at : at + prefix + kLsn);
  }

  /// With its prefix. 0 if no record starts the bytes.
  [[nodiscard]] size_t size_of(Bytes rest) const {
    if (rest.size() < least()) {
      return 0;
    }
    const u8* record = &rest[prefix];
    const auto length = dialect.get<u32>(record + kLength);
    const auto type = dialect.get<u16>(record + kType);
    const bool placed =
        is_old() ? dialect.get<u64>(record + dialect.previous_at()) < position(rest.data())
                 : prefix < 24 || dialect.get<u64>(rest.data()) <= 2;
    return length >= dialect.header && length <= kLongestRecord && type != 0 && type <= 0xFF &&
                   placed && position(rest.data()) >> 60 == 0
               ? prefix + length
               : 0;
  }
};

/// Where two records follow each other again, or one ends the bytes.
size_t resume(const BufferLayout& layout, const Window& window, size_t at) {
  for (; at < window.size; ++at) {
    const size_t size = layout.size_of(window.bytes.subspan(at));
    if (size != 0 && at + size <= window.bytes.size() &&
        layout.dialect.credit(window.bytes.subspan(at + layout.prefix, size - layout.prefix)) > 0 &&
        (at + size == window.bytes.size() ||
         layout.size_of(window.bytes.subspan(at + size)) != 0)) {
      break;
    }
  }
  return at;
}

/// Returns the layout of the next block.
BufferLayout walk_block(BufferLayout layout, const Window& window, auto visit) {
  size_t at = layout.skip;
  Repeats order;
  while (at < window.size) {
    const Bytes rest = window.bytes.subspan(at);
    const size_t size = layout.size_of(rest);
    if (size != 0 && (size <= rest.size() || !window.reaches_end)) [[likely]] {
      const u64 position = layout.position(rest.data());
      const bool repeats = position < layout.last + (layout.is_old() ? 1 : 0) ||
                           (position == layout.last && layout.last != 0);
      const Repeats::Mark mark({0, position}, 0);
      const bool in_order =
          repeats ? order.admits_old(mark, {{0, layout.last}, 0},
                                     window.reaches_end && size == rest.size(), layout.unproved)
                  : order.admits_new(mark, layout.unproved);
      visit(in_order ? Walked{rest.first(std::min(size, rest.size())),
                              {0, position},
                              static_cast<u32>(at),
                              static_cast<u32>(size),
                              size <= rest.size() ? Kind::whole : Kind::cut,
                              repeats}
                     : Walked{{},
                              {0, layout.last},
                              static_cast<u32>(at),
                              static_cast<u32>(std::min(size, window.size - at)),
                              Kind::flaw});
      layout.last = std::max(layout.last, position);
      at += size;
      continue;
    }
    const size_t next = resume(layout, window, at + 1);
    if (rest[0] != 0 || !uniform(rest.first(next - at))) {
      visit(Walked{
          {}, {0, layout.last + 1}, static_cast<u32>(at), static_cast<u32>(next - at), Kind::flaw});
    }
    at = next;
  }
  layout.skip = at - window.size;
  return layout;
}

class BufferFraming final : public EntryFraming {
 public:
  BufferFraming(const BufferLayout& layout, const Window& window)
      : layout_(layout), next_(walk_block(layout, window, [](const Walked&) {})) {}

  void save(Writer& out) const override {
    out.byte(static_cast<u8>(LogFormat::luw_buffer));
    out.flag(layout_.dialect.order == std::endian::big);
    out.flag(layout_.is_old());
    out.byte(layout_.prefix);
    out.flag(layout_.echoes);
    out.varint(layout_.skip);
    out.varint(layout_.last);
    out.flag(layout_.unproved);
  }

  [[nodiscard]] std::unique_ptr<Framing> follow(const Window& window) const override {
    return std::make_unique<BufferFraming>(next_, window);
  }

  [[nodiscard]] std::vector<Walked> walk(const Window& window, Arena& /*arena*/) const override {
    std::vector<Walked> all;
    walk_block(layout_, window, [&](const Walked& found) { all.push_back(found); });
    return all;
  }

  [[nodiscard]] Parsed parse(const Window& window, const ParseOptions& /*options*/,
                             Arena& arena) const override {
    RowOfRecords row(window.block(), {LogFormat::luw_buffer}, arena);
    HeaderCoder coder(layout_.dialect, layout_.is_old());
    row.builder().records().order = layout_.dialect.order;
    row.builder().split().forms[1] = mask(coder);
    LogRecord record;
    u64 time = 0;
    u64 lengths = 0;
    walk_block(layout_, window, [&](const Walked& found) {
      record.bytes = found.bytes;
      record.position = found.position;
      if (found.kind == Kind::flaw || !describe(record)) {
        return row.builder().flaw(found.offset, found.size);
      }
      const u32 length = found.size - layout_.prefix;
      if (!found.repeats) {
        row.count(record, found.offset, found.position + (layout_.is_old() ? length - 1 : 0));
      }
      if (row.fits(found, HeaderCoder::shape_of(record, found.size), record)) {
        // What is left of a byte address is the log that the filter passed over.
        time =
            found.position.low - std::exchange(lengths, lengths + (layout_.is_old() ? length : 0));
        coder.add(row, found, record, time);
      }
    });
    return row.finish(time);
  }

  void place(Records& records, size_t size) const override {
    HeaderCoder(layout_.dialect, layout_.is_old()).place(records, size, layout_.least());
  }

  void finish(const Records& records, MutableBytes block, Arena& /*arena*/) const override {
    const Dialect& dialect = layout_.dialect;
    HeaderCoder coder(dialect, layout_.is_old());
    u64 lengths = 0;
    size_t end = 0;
    for (u32 record = 0; record < records.count; ++record) {
      const MutableBytes bytes = block.subspan(records.offsets[record], records.lengths[record]);
      end += bytes.size();
      if ((records.flags[record] & kLoose) != 0) {
        continue;
      }
      const MutableBytes header = bytes.subspan(layout_.prefix);
      const u64 position = records.times[record] +
                           std::exchange(lengths, lengths + (layout_.is_old() ? header.size() : 0));
      coder.restore(records, record, header, position);
      dialect.put<u64>(layout_.is_old() ? bytes.data() : &header[kLsn], position);
      if (layout_.echoes) {
        dialect.put<u64>(&bytes[kEchoedFlush], dialect.get<u64>(&header[kFlush]));
        dialect.put<u64>(&bytes[kEchoedLsn], position);
      }
    }
    std::ranges::fill(block.subspan(end), 0);
  }

  bool describe(LogRecord& record) const override {
    if (record.bytes.size() < layout_.least()) {
      return false;
    }
    const bool has_code = layout_.prefix == kOldPrefix || layout_.prefix == kNewPrefix;
    record.sqlcode = has_code ? static_cast<int>(layout_.dialect.get<u32>(
                                    &record.bytes[layout_.prefix - sizeof(u32)]))
                              : 0;
    record.bytes = record.bytes.subspan(layout_.prefix);
    record.format = LogFormat::luw_buffer;
    record.counts_records = !layout_.is_old();
    return layout_.dialect.describe(record);
  }

  [[nodiscard]] Findings explain() const override {
    return {
        {"byte order", layout_.dialect.order == std::endian::big ? "big-endian" : "little-endian"},
        {"header size", std::to_string(layout_.dialect.header)},
        {"prefix size", std::to_string(layout_.prefix)}};
  }

 private:
  [[nodiscard]] Buffer mask(const HeaderCoder& coder) const {
    Buffer all(layout_.prefix, 0xFF);
    std::fill_n(&all[layout_.echoes ? kEchoedFlush : 0],
                layout_.echoes     ? 2 * sizeof(u64)
                : layout_.is_old() ? sizeof(u64)
                                   : 0,
                0);
    std::ranges::copy(coder.mask(), std::back_inserter(all));
    return all;
  }

  BufferLayout layout_;
  BufferLayout next_;
};

/// How well the first records bear a layout out. They must follow each other from the first byte.
int credit(BufferLayout& layout, Bytes bytes) {
  constexpr size_t kEnough = 12;
  int total = 0;
  size_t count = 0;
  layout.echoes = layout.prefix > kEchoedLsn;
  for (size_t size = 0;
       count < kEnough && (size = layout.size_of(bytes)) != 0 && size <= bytes.size();
       ++count, bytes = bytes.subspan(size)) {
    const Bytes record = bytes.subspan(layout.prefix, size - layout.prefix);
    total += layout.dialect.credit(record);
    layout.echoes = layout.echoes &&
                    same_bytes(bytes.subspan(kEchoedFlush, 8), record.subspan(kFlush, 8)) &&
                    same_bytes(bytes.subspan(kEchoedLsn, 8), record.subspan(kLsn, 8));
  }
  return count >= 3 || uniform(bytes) ? total : 0;
}

}  // namespace

std::unique_ptr<Framing> learn_buffer(const Window& window) {
  BufferLayout best;
  int most = 0;
  for (const std::endian order : {std::endian::little, std::endian::big}) {
    // The last three are those of IBM's samples, with the filter off.
    for (const auto& [prefix, header] :
         std::initializer_list<std::pair<u8, u8>>{{kNewPrefix, kNewHeader},
                                                  {kOldPrefix, kOldHeader},
                                                  {48, kNewHeader},
                                                  {8, kNewHeader},
                                                  {8, kOldHeader}}) {
      BufferLayout layout{{order, header}, prefix};
      if (const int own = credit(layout, window.bytes); own > most) {
        most = own;
        best = layout;
      }
    }
  }
  return most != 0 ? std::make_unique<BufferFraming>(best, window) : nullptr;
}

std::unique_ptr<Framing> load_buffer(Cursor& in) {
  const BufferLayout layout{
      {in.flag() ? std::endian::big : std::endian::little, in.flag() ? kOldHeader : kNewHeader},
      in.byte(),
      in.flag(),
      in.bounded<u64>(2 * u64{kLongestRecord}),
      in.varint(),
      in.flag()};
  require(layout.prefix >= (layout.echoes ? kEchoedLsn + sizeof(u64) : sizeof(u64)),
          "a db2ReadLog layout has an impossible prefix");
  return std::make_unique<BufferFraming>(layout, Window{});
}

}  // namespace arclog::luw
