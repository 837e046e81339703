#include "codec/model/column_coder.h"

#include <htscodecs/rANS_static4x16.h>

#include "codec/model/entropy.h"

namespace arclog::model {
namespace {

enum Mode : u8 { kConstant, kSparse, kShort, kRaw, kRans };

/// Order 0 with four states: the library has one decoder for it, the same on every processor.
constexpr u8 kRansFlags = RANS_ORDER_NOSZ;
constexpr size_t kRansOverhead = 22;
constexpr size_t kShortColumn = 48;
constexpr size_t kRowsPerException = 40;

}  // namespace

Histogram::Histogram(Bytes column) {
  // Four tables, so that runs of one value do not wait on one counter.
  std::array<std::array<u32, 256>, 4> parts{};
  size_t row = 0;
  for (; row + 4 <= column.size(); row += 4) {
    for (size_t part = 0; part < 4; ++part) {
      ++parts[part][column[row + part]];
    }
  }
  for (; row < column.size(); ++row) {
    ++parts[0][column[row]];
  }
  u64 bits = weighted_log2(static_cast<u32>(column.size()));
  u32 most = 0;
  for (size_t value = 0; value < counts.size(); ++value) {
    const u32 count = parts[0][value] + parts[1][value] + parts[2][value] + parts[3][value];
    counts[value] = count;
    most = std::max(most, count << 8 | static_cast<u32>(value));
    distinct += count != 0 ? 1 : 0;
    bits -= weighted_log2(count);
  }
  commonest = static_cast<u8>(most);
  entropy_bytes = bits / kBit / 8;
}

void ColumnWriter::put_constant(u8 value) {
  notes_.byte(kConstant);
  notes_.byte(value);
}

void ColumnWriter::put(Bytes column) {
  if (uniform(column)) {
    put_constant(column.empty() ? 0 : column[0]);
    return;
  }
  const Histogram histogram(column);
  const size_t rows = column.size();
  const size_t exceptions = rows - histogram.counts[histogram.commonest];
  const size_t rans_size = histogram.entropy_bytes + histogram.distinct * 5 / 4 + kRansOverhead;
  if (exceptions * kRowsPerException < rows ||
      exceptions * 3 / 2 < std::min(rans_size, rows * 3 / 4)) {
    put_sparse(column, histogram);
  } else if (rows < kShortColumn) {
    notes_.byte(kShort);
    values_.append(column);
  } else if (rans_size > rows - rows / 32 || !put_entropy_coded(column)) {
    notes_.byte(kRaw);
    coded_.append(column);
  }
}

void ColumnWriter::put_sparse(Bytes column, const Histogram& histogram) {
  const u8 usual = histogram.commonest;
  notes_.byte(kSparse);
  notes_.byte(usual);
  notes_.varint(column.size() - histogram.counts[usual]);
  const u64 usual_word = usual * 0x0101010101010101ULL;
  size_t next = 0;
  for (size_t row = 0; row < column.size(); ++row) {
    while (row + 8 < column.size() && load_little<u64>(&column[row]) == usual_word) {
      row += 8;
    }
    if (row + 8 < column.size()) {
      row += static_cast<size_t>(std::countr_zero(load_little<u64>(&column[row]) ^ usual_word)) / 8;
    }
    if (column[row] != usual) {
      gaps_.varint(row - next);
      values_.byte(static_cast<u8>(column[row] - usual));
      next = row + 1;
    }
  }
}

bool ColumnWriter::put_entropy_coded(Bytes column) {
  const Arena::Scope scope(arena_);
  const auto rows = static_cast<unsigned>(column.size());
  unsigned size = rans_compress_bound_4x16(rows, kRansFlags);
  const MutableBytes stream = arena_.take(size);
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): the library only reads its input.
  u8* input = const_cast<u8*>(column.data());
  if (rans_compress_to_4x16(input, rows, stream.data(), &size, kRansFlags) == nullptr ||
      stream[0] != kRansFlags || size >= rows) {
    return false;
  }
  notes_.byte(kRans);
  coded_.sized(stream.first(size));
  return true;
}

size_t ColumnWriter::cost() const {
  return coded_.size() + (gaps_.size() + values_.size()) * 2 / 3 + notes_.size() / 4;
}

void ColumnWriter::finish(const ZstdSetting& setting, Zstd& zstd, Writer& out) {
  for (const Writer* stream : {&notes_, &gaps_, &values_}) {
    zstd.pack(stream->bytes(), setting, arena_, out);
  }
  out.sized(coded_.bytes());
}

ColumnReader::ColumnReader(Cursor& in, size_t limit, Workspace& workspace)
    : arena_(workspace.arena),
      notes_(workspace.zstd.unpack(in, limit, arena_)),
      gaps_(workspace.zstd.unpack(in, limit, arena_)),
      values_(workspace.zstd.unpack(in, limit, arena_)),
      coded_(in.sized()) {}

Column ColumnReader::get(size_t rows) {
  switch (const u8 mode = notes_.byte()) {
    case kConstant:
      return {nullptr, notes_.byte()};
    case kShort:
      return {values_.take(rows).data()};
    case kRaw:
      return {coded_.take(rows).data()};
    default:
      return decode(mode, arena_.take(rows));
  }
}

void ColumnReader::get_into(MutableBytes column) {
  const Arena::Scope scope(arena_);
  const Column stored = get(column.size());
  if (stored.constant()) {
    std::ranges::fill(column, stored.value);
  } else {
    std::copy_n(stored.data, column.size(), column.data());
  }
}

Column ColumnReader::decode(u8 mode, MutableBytes column) {
  if (mode == kSparse) {
    const u8 usual = notes_.byte();
    std::ranges::fill(column, usual);
    size_t row = 0;
    for (const u8 difference : values_.take(notes_.bounded(column.size()))) {
      row += gaps_.bounded(column.size());
      require(row < column.size(), "an exception lies outside its column");
      column[row++] = static_cast<u8>(usual + difference);
    }
    return {column.data()};
  }
  require(mode == kRans, "a column has an unknown coding");
  const Bytes stream = coded_.sized();
  auto size = static_cast<unsigned>(column.size());
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): the library only reads its input.
  u8* input = const_cast<u8*>(stream.data());
  require(!stream.empty() && stream[0] == kRansFlags &&
              rans_uncompress_to_4x16(input, static_cast<unsigned>(stream.size()), column.data(),
                                      &size) != nullptr &&
              size == column.size(),
          "an entropy-coded column does not decode");
  return {column.data()};
}

}  // namespace arclog::model
