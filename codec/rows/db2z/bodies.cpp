#include "codec/rows/db2z/bodies.h"

#include <fmt/format.h>

#include "codec/base/code_page.h"

namespace arclog::rows {
namespace {

constexpr u8 kBlank = 0x40;

size_t rba_size(const LogRecord& record) { return record.format == LogFormat::db2z_basic ? 6 : 10; }

}  // namespace

Bodies::Bodies(const BodyLayout& layout) : layout_(layout) {
  CodePage ebcdic("IBM037");
  for (unsigned code = 0; code < ascii_.size(); ++code) {
    const std::string text = ebcdic.decode(std::array{static_cast<u8>(code)}).value_or("");
    ascii_[code] = text.size() == 1 && text[0] >= ' ' && text[0] <= '~' ? text[0] : '\0';
  }
}

std::string Bodies::text(Bytes bytes) const {
  while (!bytes.empty() && (bytes.back() == kBlank || bytes.back() == 0)) {
    bytes = bytes.first(bytes.size() - 1);
  }
  std::string shown(bytes.size(), 0);
  std::ranges::transform(bytes, shown.begin(), [&](u8 byte) { return character(byte); });
  return shown;
}

std::optional<Identity> Bodies::identity(const LogRecord& record) const {
  // Assumed: a checkpoint's entry has the URID, and then what the Begin-UR has.
  const size_t skipped = record.role == Role::open_unit ? rba_size(record) : 0;
  const Bytes body = record.body().subspan(std::min(skipped, record.body().size()));
  if (body.size() < std::max({layout_.plan.end(), layout_.authid.end(), layout_.correlation.end(),
                              layout_.connection.end(), layout_.connection_type.end()})) {
    return std::nullopt;
  }
  Identity who{text(layout_.plan.in(body)), text(layout_.authid.in(body)),
               text(layout_.correlation.in(body)), text(layout_.connection.in(body)),
               text(layout_.connection_type.in(body))};
  const auto is_name = [](const std::string& name) {
    return std::ranges::none_of(name, [](char c) { return c == '.' || c == ' '; });
  };
  return is_name(who.plan) && is_name(who.authid) && !(who.plan.empty() && who.authid.empty())
             ? std::optional(std::move(who))
             : std::nullopt;
}

std::string Bodies::luwid(const LogRecord& record) const {
  constexpr size_t kSize = 24;
  if (layout_.luwid.size != kSize || record.body().size() < layout_.luwid.end()) {
    return "";
  }
  const Bytes id = layout_.luwid.in(record.body());
  return fmt::format("{}.{}.{:02X}.{:02X}", text(id.first(8)), text(id.subspan(8, 8)),
                     fmt::join(id.subspan(16, 6), ""), fmt::join(id.last(2), ""));
}

std::optional<Rba> Bodies::open_unit(const LogRecord& record) {
  const Bytes body = record.body();
  if (body.size() < rba_size(record)) {
    return std::nullopt;
  }
  Rba unit;
  for (const u8 byte : body.first(rba_size(record))) {
    unit = {static_cast<u16>(u64{unit.high} << 8 | unit.low >> 56), unit.low << 8 | byte};
  }
  // No unit has ever written a thousandth of this.
  constexpr u64 kFarthest = u64{1} << 44;
  return unit != Rba{} && unit < record.position && record.position < unit + kFarthest
             ? std::optional(unit)
             : std::nullopt;
}

std::optional<Entry> Bodies::entry(const LogRecord& record) const {
  const Bytes body = is_data_change(record) ? record.body() : Bytes();
  for (size_t at = layout_.least_page_header;
       at <= layout_.most_page_header && at + layout_.entry_size <= body.size(); ++at) {
    if (load_big<u16>(&body[at]) != body.size() - at) {
      continue;
    }
    const Bytes bytes = body.subspan(at);
    const u8 flags = bytes[layout_.entry_flags_at] & layout_.operation_mask;
    return Entry{bytes,
                 flags == layout_.insert_flags   ? Entry::Operation::insert
                 : flags == layout_.delete_flags ? Entry::Operation::remove
                 : flags == layout_.moved_flags  ? Entry::Operation::update
                                                 : Entry::Operation::update_in_place,
                 bytes[layout_.entry_row_at], load_big<u16>(&bytes[layout_.entry_obid_at])};
  }
  return std::nullopt;
}

}  // namespace arclog::rows
