#include "codec/rows/db2z/row_decoder.h"

#include "codec/base/error.h"
#include "codec/rows/values.h"

namespace arclog::rows {
namespace {

size_t width(const Column& column) { return column.size + (column.nullable ? 1U : 0U); }

}  // namespace

RowDecoder::RowDecoder(const Table& table, std::map<u32, TextDecoder>& decoders)
    : table_(table), builder_(table, decoders), fields_(table.columns.size()) {
  for (const Column& column : table.columns) {
    fixed_size_ += column.varying ? 0 : width(column);
    varying_count_ += column.varying ? 1 : 0;
  }
}

/// The fixed columns, an offset for each varying one, and then their values.
bool RowDecoder::split_reordered(Bytes data) {
  const size_t values = fixed_size_ + 2 * varying_count_;
  if (data.size() < values ||
      (varying_count_ != 0 && load_big<u16>(&data[fixed_size_]) != values)) {
    return false;
  }
  size_t fixed = 0;
  size_t offset_at = fixed_size_;
  size_t start = values;
  for (size_t at = 0; at < fields_.size(); ++at) {
    const Column& column = table_.columns[at];
    if (!column.varying) {
      fields_[at] = data.subspan(std::exchange(fixed, fixed + width(column)), width(column));
      continue;
    }
    offset_at += 2;
    const size_t end = offset_at < values ? load_big<u16>(&data[offset_at]) : data.size();
    if (end < start || end > data.size() || end - start > width(column)) {
      return false;
    }
    fields_[at] = data.subspan(start, end - start);
    start = end;
  }
  return start == data.size();
}

bool RowDecoder::split_basic(Bytes data) {
  for (size_t at = 0; at < fields_.size(); ++at) {
    const Column& column = table_.columns[at];
    const size_t prefix = column.varying ? 2 : 0;
    if (data.size() < prefix) {
      return false;
    }
    const size_t size = column.varying ? load_big<u16>(data.data()) : width(column);
    if (size > width(column) || prefix + size > data.size()) {
      return false;
    }
    fields_[at] = data.subspan(prefix, size);
    data = data.subspan(prefix + size);
  }
  return data.empty();
}

void RowDecoder::split_either(Bytes data, Row& row) {
  const bool basic = split_basic(data);
  const bool reordered = split_reordered(data);
  if (basic && reordered) [[unlikely]] {
    return choose(data, row);
  }
  if (!reordered && !split_basic(data)) {
    RowBuilder::misfit(data.size());
  }
  read_fields(data, row);
  (basic ? seen_basic_ : seen_reordered_) = true;
}

void RowDecoder::choose(Bytes data, Row& row) {
  const auto is_valid = [&](Row& into) {
    try {
      return read_fields(data, into), true;
    } catch (const Error&) {
      return false;
    }
  };
  Row other;
  const bool reordered = is_valid(other);
  if (split_basic(data); !reordered) {
    return read_fields(data, row);
  }
  const bool basic = is_valid(row);
  bool same = basic;
  for (size_t at = 0; same && at < fields_.size(); ++at) {
    same = row.same(at, other);
  }
  require(same || !basic || seen_basic_ != seen_reordered_,
          "the row fits both the basic and the reordered row format. Give its table's FORMAT in "
          "the catalog");
  if (!basic || seen_reordered_) {
    row = std::move(other);
  }
}

void RowDecoder::decode(Bytes data, Row& row) {
  if (table_.format == Table::Format::unknown && varying_count_ != 0) {
    return split_either(data, row);
  }
  if (!(table_.format == Table::Format::basic ? split_basic(data) : split_reordered(data))) {
    RowBuilder::misfit(data.size());
  }
  read_fields(data, row);
}

void RowDecoder::read_fields(Bytes data, Row& row) {
  builder_.start(row, data.size());
  for (size_t at = 0; at < fields_.size(); ++at) {
    const Column& column = table_.columns[at];
    const Bytes field = fields_[at];
    const bool has_flag = column.nullable && !field.empty();
    if (has_flag && field[0] == 0xFF) {
      builder_.add(Row::State::null);
    } else if (column.type == Type::opaque) {
      builder_.add(Row::State::unreadable);
    } else if (!column.nullable || (has_flag && field[0] == 0)) {
      builder_.add(field.subspan(has_flag ? 1 : 0), write_value);
    } else {
      builder_.fail();
    }
  }
}

}  // namespace arclog::rows
