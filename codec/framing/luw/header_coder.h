#pragma once

#include "codec/framing/entry_framing.h"
#include "codec/framing/luw/record.h"

namespace arclog::luw {

/// Takes out of headers what follows from the records before them, and puts it back. One coder
/// serves one block in one direction.
class HeaderCoder {
 public:
  /// With `links`, a record's link is a position, and so is known.
  HeaderCoder(const Dialect& dialect, bool links) : dialect_(dialect), links_(links) {}

  /// For a form: 00 for the bytes that `restore` writes.
  [[nodiscard]] Buffer mask() const;
  static Shape shape_of(const LogRecord& record, u32 length);

  /// `record` is described, and lies inside `found`.
  void add(RowOfRecords& row, const Walked& found, const LogRecord& record, u64 time);

  void place(Records& records, size_t size, size_t least_length);
  /// All but the LSN, for each record in turn. `header` is where that starts.
  void restore(const Records& records, u32 record, MutableBytes header, u64 position);

 private:
  Dialect dialect_;
  bool links_;
  u64 tid_ = 0;
  u64 flush_ = 0;
  size_t flushes_ = 0;
  size_t odd_links_ = 0;
  std::vector<u64> last_positions_;  ///< By unit.
};

}  // namespace arclog::luw
