#pragma once

#include "codec/framing/split_builder.h"
#include "codec/framing/wal/page_items.h"

namespace arclog::wal {

/// Puts back together, in log order, the records that ImageSplitter took apart.
class ImageJoiner {
 public:
  /// Each piece lies at its offset in `block`.
  ImageJoiner(const Records& records, MutableBytes block, Arena& arena);

  /// Writes the `length` bytes of the record whose first piece has the number `first` over its
  /// pieces. Returns the number of the last piece.
  u32 join(u32 first, u32 length);

 private:
  [[nodiscard]] bool next_is(u8 flags) const;
  Bytes take(u8 flags);
  void join_body(const DataPage& page, Cursor script, u8* body);

  const Records& records_;
  MutableBytes block_;
  Arena& arena_;
  NumberQueue places_;
  std::vector<SeenItem> seen_;
  u32 last_ = 0;
};

}  // namespace arclog::wal
