#include "codec/rows/luw/luw_rows.h"

#include "codec/framing/luw/record.h"
#include "codec/rows/values.h"

namespace arclog::rows {
namespace {

using State = Row::State;

constexpr u16 kElsewhere = 0x8000;
constexpr u8 kValueCompression = 0x02;
constexpr size_t kDescriptor = 4;

class Decoder {
 public:
  Decoder(const Table& table, Bytes logged, std::endian order, RowBuilder& builder)
      : table_(table),
        logged_(logged),
        data_(logged.subspan(luw::kRowData)),
        order_(order),
        builder_(builder) {}

  void read_standard() {
    const size_t fixed = number(logged_, luw::kFixedLength);
    check(fixed <= data_.size());
    size_t at = 0;
    size_t varying = 0;
    for (const Column& column : table_.columns) {
      const size_t width = column.varying ? kDescriptor : column.size;
      // A row from before ADD COLUMN ends early, and the log does not give the default.
      if (at == fixed) {
        builder_.add(State::unreadable);
        continue;
      }
      const Bytes field = data_.subspan(at);
      at += width + (column.nullable ? 1 : 0);
      check(at <= fixed);
      if (column.nullable && field[width] != 0) {
        field[width] == 1 ? builder_.add(State::null) : builder_.fail();
      } else if (!column.varying) {
        add(column, field.first(width));
      } else if (const size_t offset = number(field, 0), size = number(field, 2);
                 (offset & kElsewhere) != 0) {
        builder_.add(State::unreadable);
      } else {
        check(size == 0 || (offset >= fixed && offset + size <= data_.size() &&
                            (varying += size) <= data_.size()));
        add(column, data_.subspan(size != 0 ? offset : 0, size));
      }
    }
    check(at == fixed);
  }

  void read_compressed() {
    const size_t count = number(logged_, luw::kFixedLength);
    check(count <= table_.columns.size() && 2 * (count + 1) <= data_.size());
    // Offsets count from their own start or from that of the values. The first one shows which.
    const size_t base = 2 * (count + 1) - (number(data_, 0) & ~size_t{kElsewhere});
    check(base == 0 || base == 2 * (count + 1));
    for (size_t at = 0; at < table_.columns.size(); ++at) {
      if (at >= count) {
        builder_.add(State::unreadable);
        continue;
      }
      const size_t start = base + (number(data_, 2 * at) & ~size_t{kElsewhere});
      const size_t end = base + (number(data_, 2 * at + 2) & ~size_t{kElsewhere});
      check(start <= end && end <= data_.size());
      const Bytes value = data_.subspan(start, end - start);
      (number(data_, 2 * at) & kElsewhere) != 0 ? add_attribute(table_.columns[at], value)
                                                : add(table_.columns[at], value);
    }
  }

 private:
  [[nodiscard]] size_t number(Bytes bytes, size_t at) const {
    return load_in<u16>(order_, &bytes[at]);
  }

  void check(bool fits) const {
    if (!fits) {
      RowBuilder::misfit(data_.size());
    }
  }

  void add_attribute(const Column& column, Bytes value) {
    constexpr u8 kNull = 0x01;
    constexpr u8 kDefault = 0x80;
    if (value.size() == 1 && value[0] == kNull) {
      return builder_.add(State::null);
    }
    if (value.size() != 1 || value[0] != kDefault || column.varying || column.type > Type::bits) {
      return builder_.add(State::unreadable);
    }
    Buffer usual(column.size, column.type == Type::text || column.type == Type::bits ? ' ' : 0);
    for (size_t at = 0; column.ccsid == 1200 && at < usual.size(); at += 2) {
      usual[at] = 0;
    }
    usual.back() = column.type == Type::decimal ? 0x0C : usual.back();
    add(column, usual);
  }

  void add(const Column& column, Bytes value) {
    constexpr u8 kInline = 0x69;
    constexpr u8 kEmpty = 0x80;
    const bool is_inline = column.large && value.size() >= kDescriptor && value[0] == kInline;
    if (column.type == Type::opaque ||
        (column.large && !is_inline && (value.size() != 1 || value[0] != kEmpty))) {
      return builder_.add(State::unreadable);
    }
    check(column.varying ? value.size() <= column.size : value.size() == column.size);
    builder_.add(!column.large ? value : value.subspan(is_inline ? kDescriptor : 1),
                 [&](const Column& own, Bytes bytes, char* out) {
                   return write_native(own, bytes, order_, out);
                 });
  }

  const Table& table_;
  Bytes logged_;
  Bytes data_;
  std::endian order_;
  RowBuilder& builder_;
};

}  // namespace

void decode_luw_row(const Table& table, Bytes logged, std::endian order, RowBuilder& builder,
                    Row& row) {
  if (logged.size() < luw::kRowData) {
    RowBuilder::misfit(0);
  }
  Decoder decoder(table, logged, order, builder);
  const bool compressed = (logged[luw::kInnerType] & kValueCompression) != 0;
  size_t defaults = 0;
  for (const Column& column : compressed ? std::span(table.columns) : std::span<const Column>()) {
    defaults += column.varying ? 0 : column.size;
  }
  builder.start(row, logged.size() + defaults);
  compressed ? decoder.read_compressed() : decoder.read_standard();
}

}  // namespace arclog::rows
