#include <algorithm>

#include "codec/framing/luw/header_coder.h"
#include "codec/framing/luw/luw_framing.h"
#include "codec/framing/luw/pages.h"

// For the model, a block is put in another order: the joined payloads, the head and tail of each
// live page, and then all other bytes. docs/format.md has the rules.
namespace arclog::luw {
namespace {

constexpr u32 kFrame = kPageSize - kPayload;
constexpr size_t kPageNumbers = 3;
constexpr u8 kIsFrame = 0x04;

struct ExtentLayout {
  Dialect dialect;
  u32 seed = 0;
  u32 chain = 0;
  Progress start;
};

/// Calls `visit(offset, size)` for the bytes of a block that no live page uses.
void for_spare(std::span<const Page> live, size_t size, auto visit) {
  size_t end = 0;
  for (const Page& page : live) {
    visit(end, page.offset - end);
    visit(page.offset + kPageHead + page.used, kPayload - page.used);
    end = page.offset + kPageSize;
  }
  visit(end, size - end);
}

class ExtentFraming final : public EntryFraming {
 public:
  ExtentFraming(const ExtentLayout& layout, const Window& window)
      : layout_(layout), end_(Pages(layout.dialect, layout.start, window).end) {}

  void save(Writer& out) const override {
    out.byte(static_cast<u8>(LogFormat::luw_extent));
    out.flag(layout_.dialect.order == std::endian::big);
    out.flag(layout_.dialect.header == kOldHeader);
    out.varint(layout_.seed);
    out.varint(layout_.chain);
    out.varint(layout_.start.next);
    out.varint(layout_.start.skipped);
    out.flag(layout_.start.full);
  }

  [[nodiscard]] std::unique_ptr<Framing> follow(const Window& window) const override {
    return std::make_unique<ExtentFraming>(
        ExtentLayout{layout_.dialect, layout_.seed, layout_.chain, end_}, window);
  }

  [[nodiscard]] std::vector<Walked> walk(const Window& window, Arena& arena) const override {
    const Pages pages(layout_.dialect, layout_.start, window);
    const MutableBytes joined = arena.take(pages.joined_size);
    pages.join(window.bytes, joined.data());
    return pages.walk(layout_.dialect, joined);
  }

  [[nodiscard]] Parsed parse(const Window& window, const ParseOptions& /*options*/,
                             Arena& arena) const override {
    const Pages pages(layout_.dialect, layout_.start, window);
    const std::span<const Page> live = std::span(pages.live).first(pages.inside);
    const u32 own = live.empty() ? 0 : live.back().at + live.back().used;
    const MutableBytes moved = arena.take(window.bytes.size());
    pages.join(window.bytes, moved.data());
    RowOfRecords row(moved.first(window.size), {LogFormat::luw_extent, layout_.seed, layout_.chain},
                     arena);
    const u64 time =
        add_records(row, pages.walk(layout_.dialect, moved.first(pages.joined_size)), own);
    add_frames(row, live, window.block(), moved.subspan(own), time);
    Survey& survey = row.builder().survey();
    if (!live.empty()) {
      survey.positions = {survey.positions.value_or(Range<Rba>{{0, live[0].lso}}).first,
                          {0, pages.end.next - 1}};
      // A file that Db2 cut short may be followed from its next whole page on.
      survey.sequence = {.start = Rba{0, live[0].lso}, .next = Rba{0, live.back().lso + kPayload}};
    }
    survey.keeps_next = live.empty();
    return row.finish(time);
  }

  void place(Records& records, size_t size) const override {
    HeaderCoder(layout_.dialect, true).place(records, size, kFrame);
  }

  void finish(const Records& records, MutableBytes block, Arena& arena) const override {
    const Dialect& dialect = layout_.dialect;
    const u32 last = records.count - 1;
    std::ranges::fill(block.subspan(records.offsets[last] + records.lengths[last]), 0);
    std::vector<Page> live = read_frames(records, block);
    const size_t own = live.empty() ? 0 : live.back().at + live.back().used;
    require(own + live.size() * kFrame <= block.size(), "a block's pages do not fit it");
    HeaderCoder coder(dialect, true);
    auto page = live.begin();
    for (u32 record = 0; record < records.count && records.offsets[record] < own; ++record) {
      const u32 at = records.offsets[record];
      while (at >= page->at + page->used) {
        ++page;
      }
      // Bytes after the first record start one that the block cuts.
      if ((records.flags[record] & kLoose) == 0 || record != 0) {
        page->first_record = std::min(page->first_record, static_cast<u16>(at - page->at));
      }
      if ((records.flags[record] & kLoose) == 0) {
        coder.restore(records, record, block.subspan(at, records.lengths[record]),
                      page->lso + (at - page->at));
        if (dialect.header == kNewHeader) {
          dialect.put<u64>(&block[at + kLsn], records.times[record]);
        }
      }
    }
    const MutableBytes moved = arena.take(block.size());
    std::ranges::copy(block, moved.begin());
    const u8* rest = moved.data() + own;
    for (const Page& it : live) {
      u8* to = &block[it.offset];
      std::copy_n(rest, kPageHead, to);
      std::copy_n(&moved[it.at], it.used, to + kPageHead);
      std::copy_n(rest + kPageHead, kFrame - kPageHead, to + kPageHead + kPayload);
      dialect.put<u16>(to + kFirstRecord, it.first_record);
      dialect.put<u64>(to + kLastOffset, it.lso + it.used - 1);
      rest += kFrame;
    }
    for_spare(live, block.size(), [&](size_t offset, size_t size) {
      std::copy_n(std::exchange(rest, rest + size), size, block.data() + offset);
    });
  }

  bool describe(LogRecord& record) const override {
    record.format = LogFormat::luw_extent;
    return layout_.dialect.describe(record);
  }

  [[nodiscard]] Findings explain() const override {
    return {
        {"byte order", layout_.dialect.order == std::endian::big ? "big-endian" : "little-endian"},
        {"header size", std::to_string(layout_.dialect.header)}};
  }

 private:
  /// Returns the last record's time.
  u64 add_records(RowOfRecords& row, const std::vector<Walked>& all, u32 own) const {
    HeaderCoder coder(layout_.dialect, true);
    row.builder().records().order = layout_.dialect.order;
    row.builder().split().forms[1] = coder.mask();
    LogRecord record;
    u64 time = 0;
    for (Walked found : all) {
      record.bytes = found.bytes;
      record.position = found.position;
      if (found.kind == Scanned::Kind::flaw) {
        row.builder().flaw(found.offset, found.size);
      } else if (describe(record)) {
        row.count(record, found.offset, found.position + (found.size - 1));
        found.kind = found.offset + found.size <= own ? found.kind : Scanned::Kind::cut;
        if (row.fits(found, HeaderCoder::shape_of(record, found.size), record)) {
          time = layout_.dialect.header == kNewHeader ? layout_.dialect.get<u64>(&found.bytes[kLsn])
                                                      : 0;
          coder.add(row, found, record, time);
        }
      } else {
        // The file ends in its header.
        row.count({.position = found.position}, found.offset, found.position);
        row.builder().count_loose({.length = found.size, .form = 1}, {});
      }
    }
    row.add_loose(own, time);
    return time;
  }

  void add_frames(RowOfRecords& row, std::span<const Page> live, Bytes block, MutableBytes rest,
                  u64 time) const {
    SplitBuilder& builder = row.builder();
    Buffer& mask = builder.split().forms[2] = Buffer(kFrame, 0xFF);
    std::fill_n(&mask[kFirstRecord], sizeof(u16), 0);
    std::fill_n(&mask[kLastOffset], sizeof(u64), 0);
    u8* to = rest.data();
    Page before{.offset = 0 - kPageSize, .lso = layout_.start.next};
    for (const Page& page : live) {
      std::copy_n(&block[page.offset], kPageHead, to);
      std::copy_n(&block[page.offset + kPageHead + kPayload], kFrame - kPageHead, to + kPageHead);
      std::vector<u64>& numbers = builder.records().numbers[kPageNumbers];
      numbers.push_back((page.offset - before.offset) / kPageSize - 1);
      numbers.push_back(page.lso - before.lso - before.used);
      const u32 unit = builder.unit_number(
          0, 0, [&] { builder.records().numbers[RowOfRecords::kIdNumbers].push_back(0); });
      builder.add_piece(std::exchange(to, to + kFrame), builder.end(), builder.end() + kFrame,
                        {.length = kFrame, .form = 2}, unit, time, kIsFrame);
      before = page;
    }
    for_spare(live, block.size(), [&](size_t offset, size_t size) {
      to = std::copy_n(block.data() + offset, size, to);
    });
  }

  [[nodiscard]] std::vector<Page> read_frames(const Records& records, Bytes block) const {
    NumberQueue numbers(records.numbers[kPageNumbers]);
    std::vector<Page> live;
    Page page{.lso = layout_.start.next};
    u64 number = 0;
    for (u32 record = 0; record < records.count; ++record) {
      if (records.flags[record] == kIsFrame) {
        number += std::min<u64>(numbers.next(), block.size()) + 1;
        page = {static_cast<u32>((number - 1) * kPageSize),
                layout_.dialect.get<u16>(&block[records.offsets[record] + kUsed]),
                page.at + page.used, kNoRecord, page.lso + page.used + numbers.next()};
        require(number * kPageSize <= block.size() && page.used <= kPayload,
                "a page lies outside its block");
        live.push_back(page);
      }
    }
    return live;
  }

  ExtentLayout layout_;
  Progress end_;
};

}  // namespace

std::unique_ptr<Framing> learn_extent(const Window& window) {
  constexpr size_t kSample = size_t{32} * kPageSize;
  const Bytes start = window.bytes.first(std::min(window.bytes.size(), kSample));
  const Bytes header =
      is_extent_header(start) ? start : start.subspan(std::min<size_t>(kPageSize, start.size()));
  if (!is_extent_header(header)) {
    return nullptr;
  }
  std::optional<std::pair<i64, Dialect>> best;
  for (const Dialect& dialect : {Dialect{},
                                 {std::endian::little, kOldHeader},
                                 {std::endian::big},
                                 {std::endian::big, kOldHeader}}) {
    const Pages pages(dialect, {}, {start, start.size()});
    Buffer joined(pages.joined_size);
    pages.join(start, joined.data());
    auto credit = std::ssize(pages.live);
    for (const Walked& found : pages.walk(dialect, joined)) {
      credit += found.kind == Scanned::Kind::whole ? dialect.credit(found.bytes) : 0;
    }
    best = !best || credit > best->first ? std::pair(credit, dialect) : best;
  }
  const Dialect dialect = best.value_or(std::pair(0, Dialect{})).second;
  return std::make_unique<ExtentFraming>(ExtentLayout{dialect, dialect.get<u32>(&header[kSeed]),
                                                      dialect.get<u32>(&header[kChainTime])},
                                         window);
}

std::unique_ptr<Framing> load_extent(Cursor& in) {
  const ExtentLayout layout{
      {in.flag() ? std::endian::big : std::endian::little, in.flag() ? kOldHeader : kNewHeader},
      in.bounded(),
      in.bounded(),
      {in.varint(), in.bounded(), in.flag()}};
  return std::make_unique<ExtentFraming>(layout, Window{});
}

}  // namespace arclog::luw
