#include "codec/model/column_coder.h"

#include <htscodecs/rANS_static4x16.h>

#include "codec/model/entropy.h"

namespace arclog::model {
namespace {

enum Mode : u8 { kConstant, kSparse, kShort, kRaw, kRans, kMixed };

/// Four states, for which the library has one decoder on every processor. Its decoders for 32
/// states differ by processor, and one of them is wrong.
constexpr u8 kOrder0 = RANS_ORDER_NOSZ;
/// More than the plans and column modes of the most and widest classes take.
constexpr size_t kMaxNotes = 2 * kMiB;
constexpr size_t kRansOverhead = 22;
constexpr size_t kShortColumn = 48;
constexpr size_t kRowsPerException = 40;

ARCLOG_VECTORISED
size_t count_others(Bytes column, u8 usual) {
  constexpr size_t kPiece = 224;  // Few enough to count in a byte.
  size_t others = 0;
  for (size_t at = 0; at < column.size(); at += kPiece) {
    u8 count = 0;
    for (const u8 byte : column.subspan(at, std::min(kPiece, column.size() - at))) {
      count = static_cast<u8>(count + (byte != usual ? 1 : 0));
    }
    others += count;
  }
  return others;
}

}  // namespace

Histogram::Histogram(Bytes column) {
  constexpr size_t kPieces = 32;
  constexpr size_t kPiece = 32;
  // Two tables, so that a run of one value does not wait on one counter.
  std::array<u16, 256> counts{};
  std::array<u16, 256> more{};
  const auto count_piece = [&](Bytes piece) {
    for (size_t row = 0; row + 1 < piece.size(); row += 2) {
      ++counts[piece[row]];
      ++more[piece[row + 1]];
    }
    if (piece.size() % 2 != 0) {
      ++counts[piece.back()];
    }
  };
  const size_t seen = std::min(column.size(), kPieces * kPiece);
  if (seen == column.size()) {
    count_piece(column);
  } else {
    for (size_t piece = 0; piece < kPieces; ++piece) {
      count_piece(column.subspan(piece * column.size() / kPieces, kPiece));
    }
  }
  static constexpr auto kWeightedLogs = [] {
    std::array<u32, kPieces * kPiece + 1> logs{};
    for (u32 count = 0; count < logs.size(); ++count) {
      logs[count] = static_cast<u32>(weighted_log2(count));
    }
    return logs;
  }();
  u16 most = 0;
  for (size_t value = 0; value < counts.size(); ++value) {
    counts[value] = static_cast<u16>(counts[value] + more[value]);
    most = std::max(most, counts[value]);
    distinct += counts[value] != 0 ? 1U : 0U;
  }
  u64 bits = kWeightedLogs[seen];
  for (const u16 count : counts) {
    bits -= kWeightedLogs[count];
  }
  commonest = static_cast<u8>(std::ranges::find(counts, most) - counts.begin());
  // A sample looks more orderly than the whole, by about 0.72 bits for each value in it.
  const size_t unseen = column.size() - seen;
  entropy_bytes = (bits * column.size() + distinct * unseen * (kBit * 72 / 100)) /
                  std::max<size_t>(seen, 1) / kBit / 8;
}

ColumnWriter::ColumnWriter(const Effort& effort, size_t block_size, Workspace& workspace)
    : effort_(effort), zstd_(workspace.zstd), arena_(workspace.arena) {
  if (effort.mixes) {
    mixed_.emplace(Mixer(block_size, arena_), arena_);
  }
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
  const size_t exceptions = count_others(column, histogram.commonest);
  const size_t rans_size = histogram.entropy_bytes + histogram.distinct * 5 / 4 + kRansOverhead;
  if (mixed_ && put_mixed(*mixed_, column, histogram, exceptions)) {
    return;
  }
  if (exceptions * kRowsPerException < rows ||
      exceptions * 3 / 2 < std::min(rans_size, rows * 3 / 4)) {
    put_sparse(column, histogram.commonest, exceptions);
  } else if (rows < kShortColumn) {
    notes_.byte(kShort);
    values_.append(column);
  } else {
    const Arena::Scope scope(arena_);
    const Bytes stream = rans_size <= rows - rows / 32 ? entropy_coded(column) : Bytes{};
    notes_.byte(stream.empty() ? kRaw : kRans);
    if (stream.empty()) {
      coded_.append(column);
    } else {
      coded_.sized(stream);
    }
  }
}

bool ColumnWriter::put_mixed(MixedColumns& mixed, Bytes column, const Histogram& histogram,
                             size_t exceptions) {
  constexpr size_t kRowsPerMixedException = 100;
  const size_t rows = column.size();
  bool mixes =
      exceptions * kRowsPerMixedException >= rows && exceptions > 2 && rows >= kShortColumn;
  if (mixes) {
    const MixedColumns::Choice choice = mixed.choose(column, histogram.commonest);
    mixes = histogram.entropy_bytes + rows / 24 < rows + choice.gain;
    if (mixes) {
      notes_.byte(kMixed);
      notes_.byte(choice.usual);
      for (const u32 helper : choice.helpers) {
        notes_.varint(helper);
      }
      Buffer copy(column.begin(), column.end());
      mixed.code(copy, choice);
    }
  }
  mixed.keep(column);
  return mixes;
}

void ColumnWriter::put_sparse(Bytes column, u8 usual, size_t exceptions) {
  notes_.byte(kSparse);
  notes_.byte(usual);
  notes_.varint(exceptions);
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

Bytes ColumnWriter::entropy_coded(Bytes column) {
  const auto rows = static_cast<unsigned>(column.size());
  unsigned size = rans_compress_bound_4x16(rows, kOrder0);
  const MutableBytes stream = arena_.take(size);
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): the library only reads its input.
  u8* input = const_cast<u8*>(column.data());
  const bool saves = rans_compress_to_4x16(input, rows, stream.data(), &size, kOrder0) != nullptr &&
                     stream[0] == kOrder0 && size < rows;
  return stream.first(saves ? size : 0);
}

size_t ColumnWriter::cost() const {
  return coded_.size() + (gaps_.size() + values_.size()) * 2 / 3 + notes_.size() / 4 +
         (mixed_ ? mixed_->stored_size() : 0);
}

size_t ColumnWriter::finish(Bytes text, Writer& out) {
  for (const Writer* stream : {&notes_, &gaps_, &values_}) {
    zstd_.pack(stream->bytes(), effort_.notes, arena_, out);
  }
  out.sized(coded_.bytes());
  out.sized(mixed_ ? mixed_->mixer().finish() : Bytes{});
  const size_t before = out.size();
  zstd_.pack(text, text.size() > kMiB ? effort_.much_text : effort_.text, arena_, out);
  return out.size() - before;
}

ColumnReader::ColumnReader(Cursor& in, size_t block_size, Workspace& workspace)
    : arena_(workspace.arena),
      notes_(workspace.zstd.unpack(in, block_size + kMaxNotes, arena_)),
      gaps_(workspace.zstd.unpack(in, block_size + kMaxNotes, arena_)),
      values_(workspace.zstd.unpack(in, block_size + kMaxNotes, arena_)),
      coded_(in.sized()) {
  const Bytes mixed = in.sized();
  text_ = Cursor(workspace.zstd.unpack(in, block_size, arena_));
  if (!mixed.empty()) {
    mixed_.emplace(Mixer(mixed, block_size, arena_), arena_);
  }
}

Column ColumnReader::get(size_t rows) {
  const u8 mode = notes_.byte();
  if (mode == kConstant) {
    return {nullptr, notes_.byte()};
  }
  const Bytes column = decode(mode, rows);
  if (mixed_) {
    mixed_->keep(column);
  }
  return {column.data()};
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

Bytes ColumnReader::decode(u8 mode, size_t rows) {
  if (mode == kShort || mode == kRaw) {
    return (mode == kShort ? values_ : coded_).take(rows);
  }
  const MutableBytes column = arena_.take(rows);
  if (mode == kMixed && mixed_) {
    mixed_->code(column, {notes_.byte(), {notes_.bounded(), notes_.bounded(), notes_.bounded()}});
    return column;
  }
  if (mode == kSparse) {
    const u8 usual = notes_.byte();
    std::ranges::fill(column, usual);
    size_t row = 0;
    for (const u8 difference : values_.take(notes_.bounded(column.size()))) {
      row += gaps_.bounded(column.size());
      require(row < column.size(), "an exception lies outside its column");
      column[row++] = static_cast<u8>(usual + difference);
    }
    return column;
  }
  require(mode == kRans, "a column has an unknown coding");
  const Bytes stream = coded_.sized();
  auto size = static_cast<unsigned>(column.size());
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): the library only reads its input.
  u8* input = const_cast<u8*>(stream.data());
  require(!stream.empty() && stream[0] == kOrder0 &&
              rans_uncompress_to_4x16(input, static_cast<unsigned>(stream.size()), column.data(),
                                      &size) != nullptr &&
              size == column.size(),
          "an entropy-coded column does not decode");
  return column;
}

}  // namespace arclog::model
