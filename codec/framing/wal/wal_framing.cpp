#include "codec/framing/wal/wal_framing.h"

#include <fmt/format.h>

#include "codec/framing/wal/parse.h"
#include "codec/framing/wal/rebuild.h"
#include "codec/framing/wal/scan.h"

namespace arclog::wal {
namespace {

constexpr u32 kUsualPage = 8192;
/// The magic number rises with each release. Records have had today's form since 9.5.
constexpr u16 kOldestMagic = 0xD087;
constexpr u16 kNewestMagic = 0xD1FF;
constexpr u16 kKnownInfo = 0x0F;

bool sizes_possible(const Layout& layout) {
  return std::has_single_bit(layout.page_size) && layout.page_size >= kLeastPage &&
         layout.page_size <= kLargestPage &&
         (layout.segment_size == 0 ||
          (std::has_single_bit(layout.segment_size) && layout.segment_size >= layout.page_size));
}

/// `known`, brought up to date by the page at `offset`, if that is a page.
std::optional<Layout> read_page(Bytes block, size_t offset, Layout known) {
  if (offset + kLongHeader > block.size()) {
    return std::nullopt;
  }
  const u8* page = &block[offset];
  const auto info = load_little<u16>(page + kInfo);
  const auto address = load_little<u64>(page + kAddress);
  known.magic = load_little<u16>(page + kMagic);
  known.info = info & static_cast<u16>(~(kContinues | kLong));
  known.timeline = load_little<u32>(page + kTimeline);
  known.base = address - offset;
  if ((info & kLong) != 0) {
    known.system = load_little<u64>(page + kSystem);
    known.segment_size = load_little<u32>(page + kSegmentSize);
    known.page_size = load_little<u32>(page + kPageSize);
  }
  const bool sound = known.magic >= kOldestMagic && known.magic <= kNewestMagic &&
                     info <= kKnownInfo && known.timeline != 0 && sizes_possible(known) &&
                     address >= offset && known.in_page(address) == 0 &&
                     known.in_page(offset) == 0 &&
                     ((info & kLong) != 0) == (known.header_size(offset) == kLongHeader);
  return sound ? std::optional(known) : std::nullopt;
}

/// The page at `offset`, if the next one agrees with it.
std::optional<Layout> read_pair(Bytes block, size_t offset, const Layout& known) {
  const std::optional<Layout> page = read_page(block, offset, known);
  if (!page) {
    return std::nullopt;
  }
  const auto agrees = [&](u32 page_size) {
    Layout sized = *page;
    sized.page_size = page_size;
    const std::optional<Layout> next = read_page(block, offset + page_size, sized);
    return next && next->base == page->base && next->magic == page->magic;
  };
  // Pages also agree at twice their true distance.
  return agrees(page->page_size) && !agrees(page->page_size / 2) ? page : std::nullopt;
}

/// The layout on which the first two neighbouring pages agree. The first page alone will do if it
/// starts a segment or is where `known` expects it, and the log ends in it.
std::optional<Layout> find_layout(Bytes block, const Layout& known) {
  std::optional<Layout> pair;
  for (size_t offset = 0; offset < block.size() && !pair; offset += known.page_size) {
    pair = read_pair(block, offset, known);
  }
  const std::optional<Layout> first = read_page(block, 0, known);
  if (!first || (first->header_size(0) != kLongHeader && first->base != known.base) ||
      (pair && pair->base == first->base)) {
    return pair;
  }
  // Other pages after it are those of an older segment if the file is reused, or else it is
  // damaged.
  const Bytes end =
      block.first(std::min<size_t>(block.size(), first->page_size)).last(kRecordHeader);
  return !pair || (end[0] == 0 && uniform(end)) || first->base == known.base ? first : pair;
}

class WalFraming final : public Framing {
 public:
  /// `offset` is that of its block in the input.
  WalFraming(const Layout& layout, u64 offset) : layout_(layout), offset_(offset) {}

  static std::unique_ptr<Framing> find(const Window& window, const Layout& known) {
    const std::optional<Layout> layout = find_layout(window.block(), known);
    return layout ? std::make_unique<WalFraming>(*layout, window.offset) : nullptr;
  }

  void save(Writer& out) const override {
    out.byte(static_cast<u8>(LogFormat::postgresql_wal));
    out.little<u16>(layout_.magic);
    out.little<u16>(layout_.info);
    out.little<u32>(layout_.timeline);
    out.little<u64>(layout_.system);
    out.little<u32>(layout_.segment_size);
    out.little<u32>(layout_.page_size);
  }

  [[nodiscard]] u64 base() const override { return layout_.base; }
  [[nodiscard]] unsigned doubt() const override { return 0; }
  [[nodiscard]] std::unique_ptr<Framing> follow(const Window& window) const override {
    Layout expected = layout_;
    expected.base += window.offset - offset_;
    return find(window, expected);
  }
  [[nodiscard]] Parsed parse(const Window& window, const ParseOptions& options,
                             Arena& arena) const override {
    return wal::parse(layout_, window, options, arena);
  }
  void place(Records& records, size_t size) const override { wal::place(layout_, records, size); }
  void finish(const Records& records, MutableBytes block, Arena& arena) const override {
    wal::finish(layout_, records, block, arena);
  }

  [[nodiscard]] u32 page_size() const override { return layout_.page_size; }
  [[nodiscard]] Scan scan(Bytes bytes, u64 base, Arena& arena) const override {
    Layout layout = layout_;
    layout.base = base;
    return wal::scan(layout, bytes, arena);
  }
  bool describe(LogRecord& record) const override {
    if (record.bytes.size() >= kRecordHeader) {
      wal::describe(layout_, record);
    }
    return record.bytes.size() >= kRecordHeader;
  }
  [[nodiscard]] Findings explain() const override {
    return {{"magic number", fmt::format("{:04X}", layout_.magic)},
            {"page size", std::to_string(layout_.page_size)},
            {"segment size", std::to_string(layout_.segment_size)}};
  }

 private:
  Layout layout_;
  u64 offset_;
};

}  // namespace

std::unique_ptr<Framing> learn_framing(const Window& window) {
  return WalFraming::find(window, Layout{.page_size = kUsualPage});
}

std::unique_ptr<Framing> load_framing(Cursor& in, u64 base) {
  const Layout layout{in.little<u16>(),
                      in.little<u16>(),
                      in.little<u32>(),
                      in.little<u64>(),
                      in.little<u32>(),
                      in.little<u32>(),
                      base};
  require(sizes_possible(layout), "a WAL layout has an impossible page or segment size");
  return std::make_unique<WalFraming>(layout, 0);
}

}  // namespace arclog::wal
