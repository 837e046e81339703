#include "codec/rows/db2z/bodies.h"

#include <fmt/ranges.h>

#include "codec/base/code_page.h"
#include "codec/framing/db2z/layout.h"

namespace arclog::rows {
namespace {

constexpr u8 kBlank = 0x40;

size_t rba_size(const LogRecord& record) { return record.format == LogFormat::db2z_basic ? 6 : 10; }

}  // namespace

Bodies::Bodies(const BodyLayout& layout)
    : layout_(layout), page_header_(layout.least_page_header), ascii_(ebcdic_as_ascii()) {}

std::string Bodies::text(Bytes bytes) const {
  while (!bytes.empty() && (bytes.back() == kBlank || bytes.back() == 0)) {
    bytes = bytes.first(bytes.size() - 1);
  }
  std::string shown(bytes.size(), 0);
  std::ranges::transform(bytes, shown.begin(), [&](u8 byte) { return character(byte); });
  return shown;
}

std::optional<Identity> Bodies::identity(const LogRecord& record) const {
  if (!is_db2z(record.format)) {
    return identity_of(record);
  }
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

std::string Bodies::page_set_name(const LogRecord& record) const {
  if (!is_db2z(record.format) || record.type != db2z::kPageSetControl >> 16 ||
      record.body().size() < db2z::kPageSetNames.end()) {
    return "";
  }
  const Bytes names = record.body().subspan(db2z::kPageSetNames.at, db2z::kPageSetNames.size);
  return text(names.first(names.size() / 2)) + "." + text(names.last(names.size() / 2));
}

std::optional<Operation> Bodies::operation(const LogRecord& record) const {
  constexpr std::array kOperations{Operation::insert, Operation::remove, Operation::update,
                                   Operation::update};
  if (states_positions(record.format)) {
    return operation_of(record);
  }
  const std::optional<Entry> found = entry(record);
  return found ? std::optional(kOperations.at(static_cast<size_t>(found->operation)))
               : std::nullopt;
}

std::optional<Entry> Bodies::entry_at(Bytes body, size_t at) const {
  if (at + layout_.entry_size > body.size() || load_big<u16>(&body[at]) != body.size() - at) {
    return std::nullopt;
  }
  const Bytes bytes = body.subspan(at);
  const u32 flags = bytes[layout_.entry_flags_at] & layout_.operation_mask;
  return Entry{bytes,
               flags == layout_.insert_flags   ? Entry::Operation::insert
               : flags == layout_.delete_flags ? Entry::Operation::remove
               : flags == layout_.moved_flags  ? Entry::Operation::update
                                               : Entry::Operation::update_in_place,
               bytes[layout_.entry_row_at], load_big<u16>(&bytes[layout_.entry_obid_at])};
}

bool Bodies::adds_up(const Entry& entry) const {
  const Bytes bytes = entry.bytes;
  if (entry.operation == Entry::Operation::insert || entry.operation == Entry::Operation::remove) {
    const Bytes row = bytes.subspan(layout_.entry_size);
    return row.size() >= layout_.row_header &&
           load_big<u16>(&row[layout_.row_length_at]) == row.size();
  }
  return bytes.size() >= layout_.update_images_at &&
         layout_.update_images_at + load_big<u16>(&bytes[layout_.update_redo_at]) +
                 load_big<u16>(&bytes[layout_.update_undo_at]) ==
             bytes.size();
}

std::optional<Entry> Bodies::entry(const LogRecord& record) const {
  const Bytes body = is_data_change(record) ? record.body() : Bytes();
  if (const std::optional<Entry> usual = entry_at(body, page_header_); usual && adds_up(*usual))
      [[likely]] {
    return usual;
  }
  // Two bytes of the page header may look like the length by chance.
  std::optional<Entry> first;
  for (size_t at = layout_.least_page_header; at <= layout_.most_page_header; ++at) {
    const std::optional<Entry> found = entry_at(body, at);
    if (found && adds_up(*found)) {
      page_header_ = at;
      return found;
    }
    first = first ? first : found;
  }
  return first;
}

}  // namespace arclog::rows
