#include "codec/framing/wal/parse.h"

#include "codec/framing/split_builder.h"
#include "codec/framing/wal/image_splitter.h"
#include "codec/framing/wal/pages.h"
#include "codec/framing/wal/record.h"

namespace arclog::wal {
namespace {

/// In a shape's type, outside kTypeMask.
constexpr u32 kLacksBodies = 1U << 24;
constexpr u8 kItemForm = 2;
constexpr size_t kLeastItem = 16;
/// A shorter record has no page image that is worth taking apart.
constexpr u32 kLeastWithImage = 512;

class Parser {
 public:
  Parser(const Layout& layout, const Window& window, const ParseOptions& options, Arena& arena)
      : layout_(layout),
        own_base_(layout.base),
        options_(options),
        bytes_(window.bytes),
        size_(static_cast<u32>(window.size)),
        builder_(window.block(), Records::kLeastMeanLength, layout.page_size, arena),
        splitter_(builder_.records().numbers[kPlaceNumbers], arena),
        arena_(arena),
        join_room_(arena.take(bytes_.size())),
        joined_(join_room_.data()) {
    builder_.records().base = layout.base;
    builder_.records().order = std::endian::little;
    Buffer& mask = builder_.split().forms[1] = Buffer(kRecordHeader, 0);
    std::fill(&mask[kOperation], &mask[kCrc], 0xFF);
    builder_.split().forms[kItemForm] = Buffer(kLeastItem, 0xFF);
    builder_.split().typeless_form = kItemForm;
  }

  Parsed run() {
    survey_pages();
    for (u32 offset = first_record_from(0); offset + kAlignment <= size_;) {
      offset = take_record(offset);
    }
    if (const u32 end = builder_.content_end(); end != builder_.end()) {
      add_loose(end);
    }
    arena_.trim(join_room_, joined_);
    // No record marks the start of a transaction, so the first one seen stands for it.
    return builder_.finish(kTypeMask, [](u64, u32) { return true; });
  }

 private:
  [[nodiscard]] const u8* page_at(size_t offset) const {
    return wal::page_at(layout_, bytes_, offset);
  }

  /// Gives up a page whose records do not chain, and returns where they go on. `ends_well` says
  /// that the log may simply end at `offset`.
  u32 resume(u32 offset, u32 page, bool ends_well) {
    const bool expected = switched_ || builder_.astray();
    const u32 next = first_record_from(page);
    if (!expected && next < size_ && !builder_.astray()) {
      builder_.flaw(offset, next - offset);
    } else if (!expected && !ends_well) {
      builder_.flaw(offset, std::min(page, size_) - offset);
    } else if (!expected) {
      builder_.survey().stop = offset;
    }
    return next;
  }

  /// Follows a jump in the addresses, if it leads back to the block's own or the next page confirms
  /// it.
  void follow_jump(u32 start) {
    if (start + kShortHeader > size_ || page_at(start) != nullptr) {
      return;
    }
    const u64 before =
        std::exchange(layout_.base, load_little<u64>(&bytes_[start + kAddress]) - start);
    const bool confirmed =
        layout_.in_page(layout_.base) == 0 && page_at(start) != nullptr &&
        (layout_.base == own_base_ || page_at(start + layout_.page_size) != nullptr);
    layout_.base = confirmed ? layout_.base : before;
    builder_.jump_to(layout_.base - own_base_);
  }

  void survey_pages() {
    Survey& survey = builder_.survey();
    survey.base = Rba{0, layout_.base};
    survey.stream = {LogFormat::postgresql_wal, layout_.system, layout_.timeline,
                     layout_.segment_size};
    const u64 unit = std::max(layout_.segment_size, layout_.page_size);
    for (u32 offset = 0; offset < size_; offset += layout_.page_size) {
      if (const u8* page = page_at(offset)) {
        // A switched segment is blank after its last page, but its addresses are spent.
        builder_.cover(offset, ((layout_.base + offset) | (unit - 1)) - layout_.base);
        survey.stream.member = load_little<u32>(page + kTimeline);
      } else if (!is_stale(layout_, bytes_.first(size_), offset)) {
        builder_.skip_page(offset, std::min(layout_.page_size, size_ - offset));
      }
    }
  }

  /// Where the first record in or after the page at `start` begins.
  u32 first_record_from(u32 start) {
    chained_ = false;
    for (; start < size_; start += layout_.page_size) {
      follow_jump(start);
      if (const u8* page = page_at(start)) {
        const u64 first = layout_.header_size(start) + round_up(continued(page), kAlignment);
        if (first < layout_.page_size) {
          return start + static_cast<u32>(first);
        }
      }
    }
    return size_;
  }

  [[nodiscard]] bool follows(u64 previous, u64 position) const {
    return chained_
               ? previous == last_position_
               : previous < position && (position - previous < 2 * kLongestRecord || previous == 0);
  }

  /// Returns the offset of the next record.
  u32 take_record(u32 offset) {
    __builtin_prefetch(&bytes_[offset] + 2 * kKiB);
    const auto length = load_little<u32>(&bytes_[offset]);
    const u32 page_end = offset - layout_.in_page(offset) + layout_.page_size;
    if (length < kRecordHeader || length > kLongestRecord) [[unlikely]] {
      return resume(
          offset, page_end,
          uniform(bytes_.subspan(offset, std::min(page_end, size_) - offset)) && length == 0);
    }
    const Found found = offset + length <= std::min(page_end, size_)
                            ? Found{bytes_.subspan(offset, length),
                                    static_cast<u32>(round_up(offset + length, kAlignment))}
                            : join(layout_, bytes_, offset, length, joined_);
    const bool whole = found.bytes.size() == length;
    const bool cut_by_window = !whole && found.end + kLongHeader > bytes_.size();
    if (found.bytes.size() < kRecordHeader) [[unlikely]] {
      if (cut_by_window && chained_) {
        builder_.count_loose({.type = kUnknownType, .length = length, .form = 1},
                             {load_little<u32>(&found.bytes[kXid]), offset, true, false});
      }
      return cut_by_window ? size_ : resume(offset, page_end, true);
    }
    const u64 position = layout_.base + offset;
    if (!follows(load_little<u64>(&found.bytes[kPrevious]), position) || !(whole || cut_by_window))
        [[unlikely]] {
      return resume(offset, std::max(page_end, found.end - layout_.in_page(found.end)), !whole);
    }
    const Shape shape = shape_of(found.bytes, layout_.magic);
    if (!builder_.astray()) [[likely]] {
      describe(found, shape, offset);
    }
    if (whole && found.end <= size_) [[likely]] {
      add(found, shape, offset);
    } else {
      builder_.count_loose(shape,
                           {load_little<u32>(&found.bytes[kXid]), offset, true, shape.closes});
      return size_;
    }
    last_position_ = position;
    chained_ = true;
    switched_ = (shape.type & kTypeMask) == kSwitch;
    if (layout_.in_page(found.end) != 0) [[likely]] {
      return found.end;
    }
    if (const u8* page = page_at(found.end); page != nullptr && continued(page) == 0) {
      return layout_.start_after(found.end);
    }
    return found.end < bytes_.size() ? resume(found.end, found.end, true) : size_;
  }

  void describe(const Found& found, const Shape& shape, u32 offset) {
    const Bytes record = found.bytes;
    Survey& survey = builder_.survey();
    survey.first_record = survey.first_record.value_or(offset);
    if (options_.check && record.size() == shape.length &&
        record_crc(record) != load_little<u32>(&record[kCrc])) {
      builder_.flaw(offset, found.end - offset);
    }
    if ((shape.type & kTypeMask) > (kAbortPrepared | kHasTransactionInfo)) {
      return;
    }
    const u32 type = transaction_type(shape.type);
    if (shape.closes || type == kCommitPrepared || type == kAbortPrepared) {
      if (const std::optional<Outcome> outcome = outcome_of(record)) {
        widen(survey.times, outcome->time);
        for (size_t at = 0; at < outcome->subtransactions.size(); at += 4) {
          builder_.end_unit(load_little<u32>(&outcome->subtransactions[at]));
        }
      }
    } else if ((shape.type & kTypeMask) <= kOnlineCheckpoint && main_data(record).size() >= 8) {
      survey.landmarks.push_back({.kind = Landmark::Kind::end_checkpoint,
                                  .position = Rba{0, layout_.base + offset},
                                  .redo = Rba{0, load_little<u64>(main_data(record).data())}});
    }
  }

  void add_loose(u32 end) {
    builder_.add_loose(
        end, 0, [&] { builder_.records().numbers[kUnitNumbers].push_back(xids_.encode(0)); });
  }

  void add(const Found& found, const Shape& shape, u32 offset) {
    auto& numbers = builder_.records().numbers;
    u8 flags = 0;
    if (!chained_) [[unlikely]] {
      add_loose(offset);
      flags = kOddPrevious;
      numbers[kPreviousNumbers].push_back(layout_.base + offset -
                                          load_little<u64>(&found.bytes[kPrevious]));
    }
    const u64 xid = load_little<u32>(&found.bytes[kXid]);
    const u32 unit = builder_.unit_number(
        xid, offset, [&] { numbers[kUnitNumbers].push_back(xids_.encode(xid)); });
    if (shape.length < kLeastWithImage || !options_.for_model ||
        !add_pieces(found, shape, offset, unit, flags)) [[likely]] {
      builder_.add(found.bytes.data(), offset, found.end, shape, unit, 0, flags);
    }
  }

  [[gnu::noinline]] bool add_pieces(const Found& found, const Shape& whole, u32 offset, u32 unit,
                                    u8 flags) {
    const std::span<const ImageSplitter::Piece> pieces =
        splitter_.split(found.bytes, layout_.magic);
    if (pieces.empty()) {
      return false;
    }
    builder_.count_loose(whole, {});
    builder_.records().numbers[kJumpNumbers].push_back(whole.length - pieces[0].bytes.size());
    for (const ImageSplitter::Piece& piece : pieces) {
      Shape shape{.object = whole.object,
                  .type = whole.type | kLacksBodies,
                  .length = static_cast<u32>(piece.bytes.size()),
                  .form = whole.form};
      if (piece.flags != kHasBodies) {
        shape.type &= kTypeMask;
        shape.form = piece.flags == kItem && shape.length >= kLeastItem ? kItemForm : 0;
      }
      builder_.add_piece(piece.bytes.data(), offset, found.end, shape, unit, 0,
                         piece.flags | std::exchange(flags, 0));
      offset += shape.length;
    }
    return true;
  }

  Layout layout_;  ///< Its base follows the jumps.
  u64 own_base_;
  const ParseOptions& options_;
  Bytes bytes_;
  u32 size_;
  SplitBuilder builder_;
  ImageSplitter splitter_;
  Arena& arena_;
  MutableBytes join_room_;
  u8* joined_;
  XidCoder xids_;
  bool chained_ = false;   ///< The next record should link back to `last_position_`.
  bool switched_ = false;  ///< The last record ended its segment.
  u64 last_position_ = 0;
};

}  // namespace

Parsed parse(const Layout& layout, const Window& window, const ParseOptions& options,
             Arena& arena) {
  return Parser(layout, window, options, arena).run();
}

}  // namespace arclog::wal
