#pragma once

#include <array>

#include "codec/base/arena.h"

namespace arclog {

/// One block's records, as a framing and the model hand them to each other. The arrays are in log
/// order and live in an arena. Bytes that belong to no record travel as a "loose" record.
struct Records {
  /// No framing has records this short, so a block's size bounds their count.
  static constexpr size_t kLeastMeanLength = 16;

  Records(size_t capacity, Arena& arena)
      : offsets(arena.take<u32>(capacity).data()),
        lengths(arena.take<u32>(capacity).data()),
        units(arena.take<u32>(capacity).data()),
        times(arena.take<u64>(capacity).data()),
        flags(arena.take<u8>(capacity).data()) {}

  u32 count = 0;
  u32* offsets;  ///< Where each record starts in the block.
  u32* lengths;  ///< With its segments joined.
  u32* units;    ///< Transactions, numbered from 0 as they first appear.
  u64* times;    ///< In the framing's own unit; 0 where headers have no clock.
  u8* flags;     ///< The framing's own notes. The model only carries them.

  u64 base = 0;  ///< The log position of the block's first byte.
  std::endian order = std::endian::big;
  std::vector<u64> unit_ids;                ///< By unit number.
  std::array<std::vector<u64>, 4> numbers;  ///< The framing's exceptions, carried like the flags.
};

/// What records of one type, object and length have in common.
struct Shape {
  u64 object = 0;
  u32 type = 0;
  u32 length = 0;
  u32 count = 0;
  u32 strays = 0;       ///< How many of those are no whole record of the block's stretch of log.
  u8 form = 0;          ///< Index into Split::forms. Form 0 is that of loose records.
  bool closes = false;  ///< Such a record is the last of its unit.
};

/// A block taken apart for the encoder.
struct Split {
  static constexpr size_t kForms = 3;

  Split(size_t capacity, Arena& arena)
      : records(capacity, arena),
        data(arena.take<const u8*>(capacity).data()),
        shape_of(arena.take<u32>(capacity).data()) {}

  Records records;
  const u8** data;  ///< Each record's bytes, in one piece.
  u32* shape_of;
  std::vector<Shape> shapes;
  /// A mask over the start of a record: 00 for bytes that the framing recomputes, FF for the rest.
  /// It is empty or at least 16 bytes long, and no record of the form is shorter.
  std::array<Buffer, kForms> forms;
  u8 typeless_form = 0;  ///< In it, the type says nothing about a record's bytes.
};

}  // namespace arclog
