#pragma once

#include <array>
#include <vector>

#include "codec/base/code_page.h"

namespace arclog::rows {

/// Text of one CCSID as UTF-8.
class TextDecoder {
 public:
  static constexpr size_t kMostGrowth = 4;

  /// One that the system does not have is Fault::damaged.
  explicit TextDecoder(u32 ccsid);

  /// `out` has room for kMostGrowth times the bytes, and as many more. Returns the end, or null if
  /// the bytes are no text.
  char* decode(Bytes bytes, char* out);

 private:
  struct Character {
    std::array<char, 3> bytes{};
    u8 size = 0;
  };

  bool shifted_ = false;  ///< It is the double-byte half of a mixed code page.
  bool is_utf8_ = false;
  std::optional<CodePage> page_;
  std::vector<Character> table_;  ///< If each byte is a character.
};

}  // namespace arclog::rows
