#include "codec/framing/wal/scan.h"

#include "codec/framing/wal/pages.h"
#include "codec/framing/wal/record.h"

namespace arclog::wal {
namespace {

class Scanner {
 public:
  Scanner(const Layout& layout, Bytes bytes, Arena& arena)
      : layout_(layout),
        bytes_(bytes),
        size_(static_cast<u32>(bytes.size())),
        items_(arena.take<Scanned>(bytes.size() / kRecordHeader + 1)),
        joined_(arena.take(bytes.size()).data()) {}

  Scan run() {
    const u8* first = page_at(layout_, bytes_, 0);
    for (u32 offset = first_record_from(0); offset + kAlignment <= size_;) {
      offset = take_record(offset);
    }
    // Whether a record goes on from the bytes before shows in the next record's link.
    return {items_.first(count_), false, open_ || (first != nullptr && count_ == 0),
            first == nullptr && is_blank(0), may_end()};
  }

 private:
  [[nodiscard]] bool is_blank(u32 start) const {
    const Bytes page = bytes_.subspan(start, std::min(layout_.page_size, size_ - start));
    return is_stale(layout_, bytes_, start) || (page[0] == 0 && uniform(page));
  }

  /// Only a switch record ends a segment early.
  [[nodiscard]] bool may_end() const {
    const Scanned* last = count_ != 0 ? &items_[count_ - 1] : nullptr;
    return last == nullptr || last->kind == Scanned::Kind::flaw ||
           (last->kind == Scanned::Kind::whole &&
            (shape_of({last->data, last->length}, layout_.magic).type & kTypeMask) == kSwitch);
  }

  void flaw(u32 offset, u32 end) {
    if (Scanned* last = count_ != 0 ? &items_[count_ - 1] : nullptr;
        last != nullptr && last->kind == Scanned::Kind::flaw) {
      last->length = end - last->offset;
    } else {
      items_[count_++] = {nullptr, offset, end - offset, Scanned::Kind::flaw};
    }
  }

  void blank(u32 offset, u32 end) {
    if (count_ != 0 && items_[count_ - 1].kind == Scanned::Kind::flaw) {
      flaw(offset, end);
    } else if (!may_end()) {
      items_[count_++] = {&bytes_[offset], offset, end - offset, Scanned::Kind::flaw};
    }
  }

  u32 first_record_from(u32 start) {
    for (; start < size_; start += layout_.page_size) {
      const u32 end = std::min(start + layout_.page_size, size_);
      if (const u8* page = page_at(layout_, bytes_, start)) {
        const u64 first = layout_.header_size(start) + round_up(continued(page), kAlignment);
        if (first < layout_.page_size) {
          return start + static_cast<u32>(first);
        }
      } else {
        is_blank(start) ? blank(start, end) : flaw(start, end);
      }
    }
    return size_;
  }

  /// Returns the offset of the next record.
  u32 take_record(u32 offset) {
    __builtin_prefetch(&bytes_[offset] + 2 * kKiB);
    const auto length = load_little<u32>(&bytes_[offset]);
    const u32 page_end = std::min(offset - layout_.in_page(offset) + layout_.page_size, size_);
    if (length < kRecordHeader || length > kLongestRecord) [[unlikely]] {
      if (length != 0 || !uniform(bytes_.subspan(offset, page_end - offset))) {
        flaw(offset, page_end);
      } else {
        blank(offset, page_end);
      }
      return first_record_from(page_end);
    }
    const Found found = offset + length <= page_end
                            ? Found{bytes_.subspan(offset, length),
                                    static_cast<u32>(round_up(offset + length, kAlignment))}
                            : join(layout_, bytes_, offset, length, joined_);
    const auto size = static_cast<u32>(found.bytes.size());
    if (size < length) [[unlikely]] {
      // Inside the bytes, that is a record that a crash tore. The server passes over it too.
      open_ = found.end + kShortHeader > size_;
      if (open_) {
        items_[count_++] = {found.bytes.data(), offset, size, Scanned::Kind::cut};
      } else if (is_blank(found.end)) {
        items_[count_++] = {&bytes_[offset], offset, found.end - offset, Scanned::Kind::flaw};
      }
      return first_record_from(found.end);
    }
    if (record_crc(found.bytes) != load_little<u32>(&found.bytes[kCrc])) [[unlikely]] {
      const u32 end = std::min(static_cast<u32>(round_up(found.end, layout_.page_size)), size_);
      flaw(offset, end);
      return first_record_from(end);
    }
    items_[count_++] = {found.bytes.data(), offset, length, Scanned::Kind::whole};
    return layout_.in_page(found.end) != 0 ? found.end : first_record_from(found.end);
  }

  const Layout& layout_;
  Bytes bytes_;
  u32 size_;
  std::span<Scanned> items_;
  size_t count_ = 0;
  u8* joined_;
  bool open_ = false;
};

}  // namespace

Scan scan(const Layout& layout, Bytes bytes, Arena& arena) {
  return Scanner(layout, bytes, arena).run();
}

void describe(const Layout& layout, LogRecord& record) {
  constexpr u32 kTransactionManager = kCommit >> 8;
  record.format = LogFormat::postgresql_wal;
  record.header_size = kRecordHeader;
  const Shape shape = shape_of(record.bytes, layout.magic);
  const u32 type = shape.type & kTypeMask;
  record.type = static_cast<u16>(type >> 8);
  record.subtype = static_cast<u16>(type & 0xFF);
  record.unit = {0, load_little<u32>(&record.bytes[kXid])};
  record.previous = {0, load_little<u64>(&record.bytes[kPrevious])};
  record.object = shape.object;
  record.ends_unit = shape.closes;
  record.lrsn.reset();
  record.role = type <= kOnlineCheckpoint ? Role::end_checkpoint
                : shape.object != 0       ? Role::change
                                          : Role::other;
  if (record.type != kTransactionManager) {
    return;
  }
  const u32 kind = transaction_type(type);
  record.role = kind == kCommit || kind == kCommitPrepared ? Role::commit
                : kind == kAbort || kind == kAbortPrepared ? Role::rollback
                : kind == kPrepare                         ? Role::prepare
                                                           : Role::other;
  if (record.role == Role::commit || record.role == Role::rollback) {
    const std::optional<Outcome> outcome = outcome_of(record.bytes);
    record.lrsn = outcome ? std::optional(Lrsn::at(outcome->time)) : std::nullopt;
  }
}

}  // namespace arclog::wal
