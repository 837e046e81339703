#include "codec/framing/db2z/layout.h"

namespace arclog::db2z {
namespace {

constexpr u16 kMaxPointerOffset = 384;

void put_optional(Writer& out, std::optional<u8> value) {
  out.byte(value ? static_cast<u8>(*value + 1) : 0);
}

std::optional<u8> get_optional(Cursor& in, size_t limit) {
  const u8 stored = in.bounded<u8>(limit + 1);
  return stored != 0 ? std::optional<u8>(stored - 1) : std::nullopt;
}

Place get_place(Cursor& in, int size) {
  const Place place{static_cast<std::int16_t>(unzigzag(in.bounded(2 * kMaxPointerOffset)))};
  require(place.at >= 0 || place.at + size <= 0, "a Db2 layout has a field past a record's end");
  return place;
}

}  // namespace

void Layout::save(Writer& out) const {
  out.append(std::array{header_size, mark_at, mark_mask});
  out.append(marks);
  out.sized(std::span(prefix_bytes).first(prefix));
  out.append(std::array{urid_at, link_at, undo_next_at, time_at});
  out.flag(clock_proved);
  for (const TrailerByte& byte : std::span(trailer).first(form().trailer)) {
    out.append(std::array{byte.constant, byte.fact, byte.mask});
  }
  put_optional(out, trailer_rba_at);
  put_optional(out, trailer_last_at);
  out.varint(stale_distance);
  out.byte(filler);
  out.flag(pointer.has_value());
  if (pointer) {
    out.varint(zigzag(static_cast<u64>(pointer->key_at.at)));
    out.varint(zigzag(static_cast<u64>(pointer->at.at)));
    out.flag(pointer->is_time);
  }
}

Layout Layout::load(bool extended, Cursor& in) {
  Layout layout{
      .extended = extended, .header_size = in.byte(), .mark_at = in.byte(), .mark_mask = in.byte()};
  const Form& form = layout.form();
  std::ranges::copy(in.take(layout.marks.size()), layout.marks.begin());
  const Bytes prefix = in.sized();
  require(layout.header_size >= form.least_header && prefix.size() >= form.lengths_end() &&
              prefix.size() <= kMaxPrefix && layout.mark_at < prefix.size(),
          "a Db2 layout has an impossible header");
  layout.prefix = static_cast<u8>(prefix.size());
  std::ranges::copy(prefix, layout.prefix_bytes.begin());
  for (u8* at : {&layout.urid_at, &layout.link_at, &layout.undo_next_at, &layout.time_at}) {
    *at = in.byte();
    require(*at >= form.urid.at && *at + form.value_size <= layout.header_size,
            "a Db2 layout has a field outside its header");
  }
  layout.clock_proved = in.flag();
  for (TrailerByte& byte : std::span(layout.trailer).first(form.trailer)) {
    byte = {in.byte(), in.bounded<u8>(kFactBytes - 1), in.byte()};
  }
  layout.trailer_rba_at = get_optional(in, form.trailer - form.value_size);
  layout.trailer_last_at = get_optional(in, form.trailer - 2);
  layout.stale_distance = in.bounded<u16>();
  layout.filler = in.byte();
  if (in.flag()) {
    layout.pointer = {get_place(in, kPageKeySize), get_place(in, form.value_size), in.flag()};
  }
  return layout;
}

}  // namespace arclog::db2z
