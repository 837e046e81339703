#pragma once

#include <vector>

#include "codec/base/bytes.h"

namespace arclog::rows {

/// An expansion dictionary of the CMPSC instruction, with which Db2 compresses rows.
class Dictionary {
 public:
  /// 512 to 8192 entries of 8 bytes, for symbols of 9 to 13 bits. Anything else is Fault::damaged.
  explicit Dictionary(Bytes entries);

  /// Appends to `out`. A symbol with no valid entry is Fault::damaged.
  void expand(Bytes compressed, Buffer& out) const;

 private:
  struct Symbol {
    u32 at = 0;
    u32 size = 0;  ///< 0 if its entry is not valid, as unused ones are.
  };

  unsigned bits_;
  std::vector<Symbol> symbols_;
  Buffer text_;
};

}  // namespace arclog::rows
