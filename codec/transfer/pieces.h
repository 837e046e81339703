#pragma once

#include "codec/transfer/wrapper.h"

namespace arclog::transfer {

/// Whether a block is a descriptor word and then 4096-byte records, each behind one of its own.
bool is_blocked_log(Bytes start, size_t size);

/// Reads a wrapper's records, segments or blocks in turn. It can start at any of them.
class Pieces {
 public:
  enum class Kind : u8 { data, control, tape_mark, end };
  struct Piece {
    Kind kind = Kind::end;
    Bytes bytes;  ///< Until the next call.
    bool compressed = false;
  };

  Pieces(const RangeSource& file, Wrapper wrapper, u64 offset)
      : file_(file), wrapper_(wrapper), offset_(offset) {}

  [[nodiscard]] u64 offset() const { return offset_; }
  Piece next();

 private:
  Bytes take(size_t size);
  Bytes described();
  Piece segment();
  Piece tape_block();
  Bytes without_descriptors(Bytes block);
  void check(bool holds, std::string_view problem) const;

  const RangeSource& file_;
  Wrapper wrapper_;
  u64 offset_;
  Buffer buffer_;
  Bytes ahead_;
  Buffer joined_;
  Buffer expanded_;
  Buffer stripped_;
};

}  // namespace arclog::transfer
