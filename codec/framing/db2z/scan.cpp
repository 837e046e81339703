#include "codec/framing/db2z/scan.h"

#include <fmt/ranges.h>

namespace arclog::db2z {
namespace {

class Scanner {
 public:
  Scanner(const Layout& layout, size_t size, Arena& arena)
      : items_(arena.take<Scanned>(size / layout.header_size + 2 * (size / kInterval) + 1)) {}

  static bool wants_more() { return true; }
  static void gap() {}

  void interval(u32 offset, bool valid, u64 shift) {
    // The walker reports an unfinished record only after the interval that should have ended it.
    flush();
    astray_ = shift != 0;
    if (!valid || astray_) {
      flaw(offset, offset + kInterval);
    }
  }

  void broken(u32 offset) { flaw(std::max(offset, end_), offset + kInterval); }

  void orphan(u32 offset, u32 size) {
    if (offset == leading_) {
      leading_ += kInterval;
      end_ = offset + size;
    } else if (!after_flaw_) {
      flaw(offset, offset + std::max(size, 1U));
    }
  }

  void record(const FoundRecord& found) {
    if (astray_ && found.offset >= pending_.first) {
      return;
    }
    items_[count_++] = {found.data, found.offset, found.length,
                        found.end != 0 ? Scanned::Kind::whole : Scanned::Kind::cut};
    end_ = std::max(found.end, found.offset + 1);
    after_flaw_ = flawed_;
  }

  Scan finish(const Layout& layout, size_t size) {
    flush();
    const bool open = count_ != 0 ? items_[count_ - 1].kind == Scanned::Kind::cut
                                  : end_ + layout.prefix + layout.form().trailer >= size;
    return {items_.first(count_), leading_ != 0, open};
  }

 private:
  void flaw(u32 first, u32 end) {
    pending_ = {flawed_ ? pending_.first : first, end - 1};
    flawed_ = after_flaw_ = true;
  }

  void flush() {
    if (!std::exchange(flawed_, false)) {
      return;
    }
    // Records that follow an orphan in its interval are in the list already.
    size_t at = count_;
    while (at != 0 && items_[at - 1].offset > pending_.first) {
      --at;
    }
    if (Scanned* before = at != 0 ? &items_[at - 1] : nullptr;
        before != nullptr && before->kind == Scanned::Kind::flaw &&
        before->offset + before->length == pending_.first) {
      before->length = pending_.last + 1 - before->offset;
      return;
    }
    std::shift_right(items_.begin() + static_cast<std::ptrdiff_t>(at),
                     items_.begin() + static_cast<std::ptrdiff_t>(++count_), 1);
    items_[at] = {nullptr, pending_.first, pending_.last + 1 - pending_.first, Scanned::Kind::flaw};
  }

  std::span<Scanned> items_;
  size_t count_ = 0;
  u32 leading_ = 0;  ///< Where the next segment of a record from before the bytes would be.
  u32 end_ = 0;
  bool astray_ = false;
  bool flawed_ = false;  ///< Whether `pending_` is still to be listed.
  bool after_flaw_ = false;
  Range<u32> pending_;
};

Role role_of(u32 type) {
  switch (type) {
    case kBeginUnit:
      return Role::begin;
    case kEndPhase1:
      return Role::prepare;
    case kBeginPhase2:
    case kPhaseTransition:
    case kEndCommit:
      return Role::commit;
    case kBeginAbort:
    case kEndAbort:
      return Role::rollback;
    case kBeginCheckpoint:
      return Role::begin_checkpoint;
    case kUnitEntry:
    case kRestartUnitEntry:
      return Role::open_unit;
    case kEndCheckpoint:
      return Role::end_checkpoint;
    default:
      return Role::other;
  }
}

std::string trailer_fields(const Layout& layout) {
  constexpr std::array<std::pair<Fact, const char*>, 12> kNames{
      {{kRba, "RBA"},
       {kLastTime, "last LRSN"},
       {kFirstTime, "first LRSN"},
       {kLastOffset, "last segment"},
       {kUsed, "bytes used"},
       {kFree, "bytes free"},
       {kBegins, "span that begins"},
       {kEnds, "span that ends"},
       {kBeginsWithPrefixes, "span that begins, with prefixes"},
       {kEndsWithPrefixes, "span that ends, with prefixes"},
       {kSegments, "segments"},
       {kFull, "full"}}};
  std::vector<std::string> fields;
  const char* previous = nullptr;
  for (size_t at = 0; at < layout.form().trailer; ++at) {
    const TrailerByte& byte = layout.trailer[at];
    const char* name =
        byte.mask == 0 ? nullptr
                       : (std::ranges::upper_bound(kNames, byte.fact, {},
                                                   [](const auto& it) { return u8{it.first}; }) -
                          1)
                             ->second;
    if (name != nullptr && name != previous) {
      fields.push_back(fmt::format("{} at {}", name, at));
    }
    previous = name;
  }
  return fields.empty() ? "none found" : fmt::format("{}", fmt::join(fields, "; "));
}

}  // namespace

Scan scan(const Layout& layout, Bytes bytes, u64 base, Arena& arena) {
  Scanner scanner(layout, bytes.size(), arena);
  const Window window{bytes, bytes.size()};
  Walker(layout, window, base, arena.take(bytes.size()).data(), scanner).run();
  return scanner.finish(layout, bytes.size());
}

void describe(const Knowledge& known, LogRecord& record) {
  const Layout& layout = known.layout;
  const u8* data = record.bytes.data();
  // A link lies before its record, so it has the same high bytes unless the low ones have wrapped.
  const auto link_at = [&](u8 at) {
    const u64 low = layout.value(data + at);
    const bool wrapped = record.position.high != 0 && low > record.position.low;
    return Rba{static_cast<u16>(low == 0 ? 0 : record.position.high - (wrapped ? 1 : 0)), low};
  };
  const u32 type = load_big<u32>(data + layout.form().type_at);
  record.format = layout.extended ? LogFormat::db2z_extended : LogFormat::db2z_basic;
  record.header_size = layout.header_size;
  record.type = static_cast<u16>(type >> 16);
  record.subtype = static_cast<u16>(type);
  record.lrsn.reset();
  if (layout.clock_proved) {
    record.lrsn.emplace(layout.lrsn_of(data, 0));
  }
  record.unit = link_at(layout.urid_at);
  record.previous = link_at(layout.link_at);
  record.undo_next = link_at(layout.undo_next_at);
  record.ends_unit = type == kEndCommit || type == kEndAbort;
  record.object = 0;
  record.page.reset();
  const Bytes body = record.body();
  if ((type & kUndoOrRedo) == 0) {
    record.role = role_of(type);
    if (type >> 16 == kPageSetControl >> 16 && body.size() >= kPageSetNames.end()) {
      record.object = load_big<u32>(body.data());
    }
    return;
  }
  record.role = record.undo_next != record.previous ? Role::compensation : Role::change;
  if (known.object_at != usual_page_key(layout)) {
    record.object.reset();
  } else if (body.size() >= kUsualPageKey + kPageKeySize) {
    record.object = load_big<u32>(&body[kUsualPageKey]);
    record.page = load_big<u32>(&body[kUsualPageKey + sizeof(u32)]);
  }
}

Findings explain(const Knowledge& known) {
  const Layout& layout = known.layout;
  const auto how = [&](unsigned guess) { return (known.doubt & guess) != 0 ? " (a guess)" : ""; };
  const std::optional<PagePointer>& pointer = layout.pointer;
  return {
      {"header size", fmt::format("{}", layout.header_size)},
      {"segment marks", fmt::format("byte {}, mask {:02X}; whole, first, middle, last: {:02X}{}",
                                    layout.mark_at, layout.mark_mask, fmt::join(layout.marks, " "),
                                    how(kNoMarks | kNoWholeRecords))},
      {"continuation prefix", fmt::format("{} bytes{}", layout.prefix, how(kFewSpans))},
      {"low bytes of links",
       fmt::format("URID at {}, previous record at {}, undo next at {}{}", layout.urid_at,
                   layout.link_at, layout.undo_next_at, how(kNoLinks))},
      {"store clock", fmt::format("at {}{}", layout.time_at, how(kNoClock))},
      {"RBA in the trailer", layout.trailer_rba_at
                                 ? fmt::format("low bytes at {}", *layout.trailer_rba_at)
                                 : "not found"},
      {"trailer fields", trailer_fields(layout)},
      {"free space", layout.stale_distance != 0
                         ? fmt::format("repeats the interval {} back", layout.stale_distance)
                         : fmt::format("filled with {:02X}", layout.filler)},
      {"page pointer",
       pointer ? fmt::format("an {} at {}, for the page key at {}",
                             pointer->is_time ? "LRSN" : "RBA", pointer->at.at, pointer->key_at.at)
               : "not found"},
      {"DBID and PSID", known.object_at == usual_page_key(layout)
                            ? fmt::format("assumed at {}", known.object_at.at)
                            : "not where the one real record has them, so unknown"}};
}

}  // namespace arclog::db2z
