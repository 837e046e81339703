#pragma once

#include <iconv.h>

#include <array>
#include <optional>
#include <string>

#include "codec/base/io.h"

namespace arclog {

/// Turns bytes into UTF-8. One thread may use it at a time.
class CodePage : Interface {
 public:
  /// `encoding` is a name that `iconv -l` lists. Any other is Fault::usage.
  explicit CodePage(const std::string& encoding);
  ~CodePage() override { iconv_close(converter_); }

  /// Null if the bytes are not text in this encoding.
  std::optional<std::string> decode(Bytes bytes);

 private:
  iconv_t converter_;
};

/// CCSID 37, with 0 for what ASCII cannot show.
const std::array<char, 256>& ebcdic_as_ascii();

}  // namespace arclog
