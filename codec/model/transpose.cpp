#include "codec/model/transpose.h"

#include "codec/model/lane.h"

namespace arclog::model {
namespace {

static_assert(kTile == kLaneSize);
using Square = std::array<Lane, kTile>;

constexpr size_t kMaxStrips = kMaxRowWidth / kTile + 1;
constexpr size_t kCacheLine = 64;

[[gnu::always_inline]] inline Square interleave(const Square& in) {
  Square out;
#pragma GCC unroll 8
  for (size_t i = 0; i < kTile / 2; ++i) {
    const Lane a = in[i];
    const Lane b = in[i + kTile / 2];
    out[2 * i] =
        __builtin_shufflevector(a, b, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
    out[2 * i + 1] =
        __builtin_shufflevector(a, b, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31);
  }
  return out;
}

[[gnu::always_inline]] inline Square transposed(const Square& square) {
  return interleave(interleave(interleave(interleave(square))));
}

/// A piece is covered from its end by strips of kTile columns. This is the distance from the
/// piece's end back to a strip's first byte.
size_t strip_reach(size_t strip, size_t width, bool room_before) {
  const size_t reach = (strip + 1) * kTile;
  return room_before ? reach : std::min(reach, width);
}

/// The rows of one tile. The last tile repeats the last row.
template <class Byte>
[[gnu::always_inline]] inline std::array<Byte*, kTile> tile_rows(std::span<Byte* const> ends,
                                                                 size_t first, size_t width) {
  std::array<Byte*, kTile> rows{};
  if (first + size_t{2} * kTile > ends.size()) {
    for (size_t i = 0; i < kTile; ++i) {
      rows[i] = ends[std::min(first + i, ends.size() - 1)];
    }
    return rows;
  }
  // A class's records lie too far apart for the processor to fetch them ahead by itself.
  for (size_t i = 0; i < kTile; ++i) {
    rows[i] = ends[first + i];
    const u8* next = ends[first + kTile + i];
    __builtin_prefetch(next - width);
    for (size_t back = 1; back < width; back += kCacheLine) {
      __builtin_prefetch(next - back);
    }
  }
  return rows;
}

struct InputStrip {
  Lane mask;
  Lane first;    ///< The first row.
  Lane changed;  ///< Bits in which some row differs from it.
  size_t reach;
  u8* columns;  ///< Null until a row differs.
};

ARCLOG_VECTORISED
void read_strips(std::span<const u8* const> ends, size_t width, std::span<InputStrip> strips,
                 size_t stride, Arena& arena) {
  for (size_t row = 0; row < ends.size(); row += kTile) {
    const auto rows = tile_rows(ends, row, width);
    for (InputStrip& strip : strips) {
      Square square;
      Lane changed = strip.changed;
#pragma GCC unroll 16
      for (size_t i = 0; i < kTile; ++i) {
        square[i] = load_lane(rows[i] - strip.reach);
        changed |= square[i] ^ strip.first;
      }
      strip.changed = changed & strip.mask;
      if (!any(strip.changed)) {
        continue;
      }
      if (strip.columns == nullptr) {
        strip.columns = arena.take(kTile * stride).data();
        for (size_t i = 0; i < kTile; ++i) {
          std::memset(strip.columns + i * stride, strip.first[i], row);
        }
      }
      square = transposed(square);
      u8* out = strip.columns + row;
#pragma GCC unroll 16
      for (size_t i = 0; i < kTile; ++i) {
        store_lane(out + i * stride, square[i]);
      }
    }
  }
}

struct OutputStrip {
  Lane constants;  ///< 0 in the columns that vary.
  std::array<const u8*, kTile> columns;
  std::array<size_t, kTile> advances;  ///< All ones if the column varies, else 0.
  size_t reach;
  bool varies;
};

ARCLOG_VECTORISED
void write_strips(std::span<const OutputStrip> strips, size_t width, std::span<u8* const> ends) {
  for (size_t row = 0; row < ends.size(); row += kTile) {
    const auto rows = tile_rows(ends, row, width);
    for (const OutputStrip& strip : strips) {
      const Lane constants = strip.constants;
      const size_t reach = strip.reach;
      if (!strip.varies) {
#pragma GCC unroll 16
        for (size_t i = 0; i < kTile; ++i) {
          store_lane(rows[i] - reach, constants);
        }
        continue;
      }
      Square square;
#pragma GCC unroll 16
      for (size_t i = 0; i < kTile; ++i) {
        square[i] = load_lane(strip.columns[i] + (row & strip.advances[i]));
      }
      square = transposed(square);
      // Backwards, so that the last tile's repeats of the last row give way to the row itself.
#pragma GCC unroll 16
      for (size_t i = 1; i <= kTile; ++i) {
        store_lane(rows[kTile - i] - reach, square[kTile - i] | constants);
      }
    }
  }
}

}  // namespace

void rows_to_columns(const Piece<const u8>& piece, Bytes mask, std::span<Column> columns,
                     Arena& arena) {
  const size_t width = columns.size();
  std::array<InputStrip, kMaxStrips> storage{};
  const std::span<InputStrip> strips(storage.data(), round_up(width, kTile) / kTile);
  for (size_t index = 0; index < strips.size(); ++index) {
    InputStrip& strip = strips[index];
    strip.reach = strip_reach(index, width, piece.room_before);
    strip.first = load_lane(piece.ends[0] - strip.reach);
    // Leaves out bytes before the piece, and those that the strip before this one covers.
    for (size_t back = index * kTile + 1; back <= std::min(strip.reach, width); ++back) {
      strip.mask[strip.reach - back] = width - back < mask.size() ? mask[width - back] : 0xFF;
    }
  }
  // An odd number of cache lines, so that the columns do not compete for one cache set.
  const size_t stride = round_up(piece.ends.size(), 2 * kCacheLine) + kCacheLine;
  read_strips(piece.ends, width, strips, stride, arena);
  for (size_t back = 1; back <= width; ++back) {
    const InputStrip& strip = strips[(back - 1) / kTile];
    const size_t i = strip.reach - back;
    columns[width - back] = strip.changed[i] != 0
                                ? Column{strip.columns + i * stride}
                                : Column{nullptr, static_cast<u8>(strip.first[i] & strip.mask[i])};
  }
}

void columns_to_rows(std::span<const Column> columns, const Piece<u8>& piece) {
  static constexpr std::array<u8, kTile> kZeros{};
  const size_t width = columns.size();
  std::vector<OutputStrip> strips(round_up(width, kTile) / kTile);
  for (size_t index = 0; index < strips.size(); ++index) {
    OutputStrip& strip = strips[index];
    strip.reach = strip_reach(index, width, piece.room_before);
    for (size_t i = 0; i < kTile; ++i) {
      const Column column = width + i >= strip.reach ? columns[width + i - strip.reach] : Column{};
      strip.constants[i] = column.constant() ? column.value : 0;
      strip.columns[i] = column.constant() ? kZeros.data() : column.data;
      strip.advances[i] = column.constant() ? 0 : ~size_t{0};
      strip.varies = strip.varies || !column.constant();
    }
  }
  write_strips(strips, width, piece.ends);
}

}  // namespace arclog::model
