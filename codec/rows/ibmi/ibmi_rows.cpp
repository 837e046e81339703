#include "codec/rows/ibmi/ibmi_rows.h"

#include <fmt/format.h>

#include "codec/base/error.h"
#include "codec/rows/values.h"

namespace arclog::rows {
namespace {

using State = Row::State;

enum Indicator : u8 { kValue = 0xF0, kNull = 0xF1, kNotRecorded = 0xF9 };

/// Turns digits between separators into two a byte. `pattern` has a 9 for each digit.
bool pack_digits(Bytes text, std::string_view pattern, Buffer& packed, size_t& count) {
  for (size_t at = 0; at < text.size(); ++at) {
    const bool is_digit = text[at] >= 0xF0 && text[at] <= 0xF9;
    if (at >= pattern.size() || is_digit != (pattern[at] == '9')) {
      return false;
    }
    if (is_digit) {
      packed.resize(count / 2 + 1);
      packed.back() |= static_cast<u8>((text[at] & 0xF) << (count++ % 2 == 0 ? 4 : 0));
    }
  }
  return true;
}

char* write_ibmi(const Column& column, Bytes bytes, char* out) {
  Buffer packed;
  size_t count = 0;
  if (column.type == Type::date || column.type == Type::time || column.type == Type::timestamp) {
    return pack_digits(bytes,
                       column.type == Type::time ? "99.99.99" : "9999-99-99-99.99.99.999999999999",
                       packed, count)
               ? write_value(column, packed, out)
               : nullptr;
  }
  if (!column.zoned) {
    return write_native(column, bytes, std::endian::big, out);
  }
  // The last digit's zone is the sign.
  count = (bytes.size() + 1) % 2;
  const u8 last = bytes.back();
  const std::string pattern(bytes.size(), '9');
  if (!pack_digits(bytes.first(bytes.size() - 1), pattern, packed, count)) {
    return nullptr;
  }
  packed.push_back(static_cast<u8>(last << 4 | last >> 4));
  return write_native(column, packed, std::endian::big, out);
}

}  // namespace

void pack_ibmi_row(Bytes nulls, Bytes data, Buffer& packed) {
  packed.resize(data.empty() ? 0 : sizeof(u16) + nulls.size() + data.size());
  if (!data.empty()) {
    require(nulls.size() <= 0xFFFF, "the entry has too many null indicators");
    store_little<u16>(packed.data(), static_cast<u16>(nulls.size()));
    std::ranges::copy(data, std::ranges::copy(nulls, &packed[sizeof(u16)]).out);
  }
}

void decode_ibmi_row(const Table& table, Bytes packed, RowBuilder& builder, Row& row) {
  builder.start(row, packed.size());
  if (packed.empty()) {
    std::ranges::for_each(table.columns, [&](const Column&) { builder.add(State::unreadable); });
    return;
  }
  const Bytes nulls = packed.subspan(sizeof(u16), load_little<u16>(packed.data()));
  Bytes data = packed.subspan(sizeof(u16) + nulls.size());
  size_t size = 0;
  for (const Column& column : table.columns) {
    size += column.size + (column.varying ? sizeof(u16) : 0);
  }
  if (size != data.size() || (!nulls.empty() && nulls.size() < table.columns.size())) {
    throw Error(
        Fault::damaged,
        fmt::format("the entry has {} bytes and {} null indicators, but the catalog's {} columns "
                    "take {} bytes. DSPJRN cuts both unless ENTDTALEN and NULLINDLEN are *CALC",
                    data.size(), nulls.size(), table.columns.size(), size));
  }
  for (size_t at = 0; at < table.columns.size(); ++at) {
    const Column& column = table.columns[at];
    const size_t start = column.varying ? sizeof(u16) : 0;
    const size_t length =
        column.varying ? size_t{load_big<u16>(data.data())} * column.unit : column.size;
    // A null column holds a default that looks valid.
    const u8 indicator = nulls.empty() ? u8{kValue} : nulls[at];
    if (indicator == kNull || indicator == kNotRecorded) {
      builder.add(indicator == kNull ? State::null : State::absent);
    } else if (indicator != kValue || length > column.size) {
      builder.fail();
    } else {
      column.type == Type::opaque ? builder.add(State::unreadable)
                                  : builder.add(data.subspan(start, length), write_ibmi);
    }
    data = data.subspan(start + column.size);
  }
}

}  // namespace arclog::rows
