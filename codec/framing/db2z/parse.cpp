#include "codec/framing/db2z/parse.h"

#include <set>

#include "codec/framing/split_builder.h"

namespace arclog::db2z {
namespace {

enum FormIndex : u8 { kHeaderOnly = 1, kWithPointer = 2 };

class Parser {
 public:
  Parser(const Knowledge& known, const Window& window, Arena& arena)
      : layout_(known.layout),
        form_(layout_.form()),
        window_(window),
        base_(known.base.value_or(Rba{})),
        object_at_(known.object_at),
        pointer_(layout_.pointer.value_or(PagePointer{})),
        pointer_end_(layout_.pointer_end()),
        builder_(window.block(), layout_.header_size, kInterval, arena),
        pages_(arena),
        copies_(pointer_.at.at < 0 ? arena.take(window.size).data() : nullptr) {
    builder_.records().base = base_.low;
    builder_.survey().base = known.base;
    builder_.survey().stream = {
        .format = layout_.extended ? LogFormat::db2z_extended : LogFormat::db2z_basic,
        .member = known.member};
    set_masks();
  }

  static bool wants_more() { return true; }
  void gap() { gap_ = true; }

  void broken(u32 offset) {
    gap_ = true;
    builder_.flaw(offset, kInterval);
  }

  void orphan(u32 offset, u32 size) {
    gap_ = true;
    if (offset == leading_intervals_ * kInterval && !builder_.survey().first_record) {
      builder_.survey().seams.leading += size;
      ++leading_intervals_;
    }
  }

  void interval(u32 offset, bool valid, u64 shift) {
    builder_.jump_to(shift);
    if (valid && shift == 0) {
      builder_.cover(offset, offset + kInterval - 1);
    } else {
      builder_.skip_page(offset, kInterval);
    }
  }

  void record(const FoundRecord& found) {
    Shape shape{.type = load_big<u32>(found.data + form_.type_at),
                .length = found.length,
                .form = kHeaderOnly};
    shape.closes = shape.type == kEndCommit || shape.type == kEndAbort;
    if ((shape.type & kUndoOrRedo) != 0) {
      shape.object = found.length >= object_at_.least_length(4, layout_.header_size)
                         ? load_big<u32>(found.data + object_at_.in(found.length))
                         : 0;
      shape.form = found.length >= pointer_end_ ? kWithPointer : kHeaderOnly;
    } else if (shape.type >> 16 <= kEndCheckpoint >> 16 && !builder_.astray()) {
      describe(found, shape);
    }
    if (!builder_.astray()) [[likely]] {
      note(found);
    }
    if (found.end == record_end(layout_, found.offset, found.length) && found.end <= window_.size)
        [[likely]] {
      add(found, shape);
      return;
    }
    gap_ = true;
    const u64 urid = layout_.value(found.data + layout_.urid_at);
    builder_.count_loose(shape,
                         {urid, found.offset, urid == base_.low + found.offset, shape.closes});
  }

  Parsed finish() {
    if (const u32 end = builder_.content_end(); end != builder_.end()) {
      add_loose(end);
    }
    const auto size = static_cast<u32>(window_.size);
    builder_.skip_page(size / kInterval * kInterval, size % kInterval);
    Survey& survey = builder_.survey();
    if (first_ != nullptr) {
      survey.lrsns = {layout_.lrsn_of(first_, 0), layout_.lrsn_of(last_, 0xFF)};
      widen(survey.times, layout_.lrsn_of(first_, 0).time());
      widen(survey.times, layout_.lrsn_of(last_, 0).time());
    }
    Parsed parsed =
        builder_.finish(~0U, [&](u64 id, u32 offset) { return id == base_.low + offset; });
    // A key that is not where the one real record has it groups records well, but may be no DBID.
    if (object_at_ != usual_page_key(layout_)) {
      for (Tally& tally : parsed.survey.tallies) {
        tally.object = 0;
      }
    }
    return parsed;
  }

 private:
  void set_masks() {
    Buffer mask(layout_.header_size, 0xFF);
    std::fill_n(mask.begin(), form_.lengths_end(), 0);
    for (const u8 at : {layout_.urid_at, layout_.link_at, layout_.undo_next_at, layout_.time_at}) {
      std::fill_n(&mask[at], form_.value_size, 0);
    }
    builder_.split().forms[kHeaderOnly] = mask;
    if (layout_.pointer && pointer_.at.at >= 0) {
      mask.resize(pointer_end_, 0xFF);
      std::fill_n(&mask[pointer_.at.in(0)], form_.value_size, 0);
    }
    builder_.split().forms[kWithPointer] = mask;
  }

  /// The length that an interval's trailer gives for the record that starts there and goes on.
  [[nodiscard]] u32 stated_length(u32 offset) const {
    const auto rule = std::ranges::find(layout_.trailer, kBegins + 1, &TrailerByte::fact);
    const auto at = static_cast<u32>(rule - layout_.trailer.begin());
    const bool mapped = rule != layout_.trailer.end() && at != 0 && (rule - 1)->fact == kBegins;
    return mapped ? load_big<u16>(
                        &window_.bytes[offset / kInterval * kInterval + form_.room() + at - 1])
                  : 0;
  }

  /// Adds to the survey a record that is part of the log.
  void note(const FoundRecord& found) {
    Survey& survey = builder_.survey();
    survey.first_record = survey.first_record.value_or(found.offset);
    const u8* clock = found.data + layout_.time_at;
    const bool timed =
        layout_.clock_proved && (!layout_.extended || clock[0] >= kYear1989 || clock[-1] == 1);
    if (timed) [[likely]] {
      first_ = first_ != nullptr ? first_ : found.data;
      last_ = found.data;
    } else if (layout_.clock_proved) {
      builder_.flaw(found.offset / kInterval * kInterval, kInterval);
    }
    if (found.end == 0) [[unlikely]] {
      survey.seams.missing = std::max(stated_length(found.offset), found.length) - found.length;
    } else {
      survey.seams.missing.reset();
    }
  }

  void describe(const FoundRecord& found, Shape& shape) {
    Survey& survey = builder_.survey();
    const Bytes body = Bytes(found.data, found.length).subspan(layout_.header_size);
    if (shape.type >> 16 == kPageSetControl >> 16 && body.size() >= kPageSetNames.end()) {
      shape.object = load_big<u32>(body.data());
      if (named_.insert(shape.object).second) {
        const Bytes names = body.subspan(kPageSetNames.at, kPageSetNames.size);
        survey.names.push_back({shape.object, {names.begin(), names.end()}});
      }
    }
    const auto mark = [&](Landmark::Kind kind) {
      const auto lrsn =
          layout_.clock_proved ? std::optional(layout_.lrsn_of(found.data, 0)) : std::nullopt;
      survey.landmarks.push_back({kind, base_ + found.offset, lrsn, shape.object, std::nullopt});
    };
    if (shape.type == kBeginCheckpoint) {
      mark(Landmark::Kind::begin_checkpoint);
    } else if (shape.type == kEndCheckpoint) {
      mark(Landmark::Kind::end_checkpoint);
    } else if (shape.type == kDictionary) {
      mark(Landmark::Kind::dictionary);
    }
  }

  void add_loose(u32 end) {
    builder_.add_loose(end, time_,
                       [&] { numbers(kUnitNumbers).push_back(builder_.position(builder_.end())); });
  }

  std::vector<u64>& numbers(Numbers list) { return builder_.records().numbers[list]; }

  unsigned guess(u64 actual, u64 expected, u64 origin, Numbers list) {
    if (actual == expected) [[likely]] {
      return kExpected;
    }
    if (actual == 0) {
      return kZero;
    }
    numbers(list).push_back(origin - actual);
    return kDistance;
  }

  void add(const FoundRecord& found, const Shape& shape) {
    const u64 time = layout_.value(found.data + layout_.time_at);
    if (builder_.jump_is_due() || (found.offset != builder_.end() &&
                                   (gap_ || found.offset != round_up(builder_.end(), kInterval))))
        [[unlikely]] {
      time_ = builder_.end() == 0 ? time : time_;
      add_loose(found.offset);
    }
    gap_ = false;
    time_ = time;
    unsigned flags =
        lacks_room(layout_, builder_.end()) == (found.offset == builder_.end()) ? kOddStart : 0;

    const u64 rba = builder_.position(found.offset);
    const u64 urid = layout_.value(found.data + layout_.urid_at);
    const u32 unit = builder_.unit_number(urid, found.offset,
                                          [&] { numbers(kUnitNumbers).push_back(rba - urid); });
    const u64 link = layout_.value(found.data + layout_.link_at);
    const u64 expected = std::exchange(builder_.unit(unit).last_position, urid != 0 ? rba : 0);
    flags |= guess(link, expected, rba, kLinkNumbers) << kLinkShift;
    flags |= guess(layout_.value(found.data + layout_.undo_next_at), link, rba, kLinkNumbers)
             << kUndoNextShift;
    unsigned pointer = kAbsent;
    const u8* data = found.data;
    if (shape.form == kWithPointer) {
      const u64 point = pointer_.is_time ? time : rba;
      const u64 earlier =
          std::exchange(pages_.of(found.data + pointer_.key_at.in(found.length)), point);
      const u64 actual = layout_.value(found.data + pointer_.at.in(found.length));
      pointer = guess(actual, earlier, point, kPointerNumbers);
      if (copies_ != nullptr) [[unlikely]] {
        data = copies_;
        layout_.set_value(std::copy_n(found.data, found.length, copies_) + pointer_.at.at, 0);
        copies_ += found.length;
      }
    }
    builder_.add(data, found.offset, found.end, shape, unit, time,
                 static_cast<u8>(flags | pointer << kPointerShift));
  }

  const Layout layout_;
  const Form form_;
  const Window& window_;

  Rba base_;
  Place object_at_;
  PagePointer pointer_;
  u32 pointer_end_;
  SplitBuilder builder_;
  PagePoints pages_;
  u8* copies_;  ///< A mask cannot reach a pointer near the end, so that is cleared in a copy.
  std::set<u64> named_;
  const u8* first_ = nullptr;  ///< Of the records with a proved clock.
  const u8* last_ = nullptr;
  u32 leading_intervals_ = 0;
  u64 time_ = 0;
  bool gap_ = false;
};

}  // namespace

Parsed parse(const Knowledge& known, const Window& window, Arena& arena) {
  Parser parser(known, window, arena);
  const auto base = known.base ? std::optional(known.base->low) : std::nullopt;
  const MutableBytes joined = arena.take(window.bytes.size());
  arena.trim(joined, Walker(known.layout, window, base, joined.data(), parser).run());
  return parser.finish();
}

}  // namespace arclog::db2z
