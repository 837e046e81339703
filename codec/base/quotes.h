#pragma once

#include <string>
#include <string_view>

namespace arclog {

/// Between two such quotes, with each one inside doubled, as SQL and CSV have it.
inline std::string in_quotes(std::string_view text, char quote) {
  std::string quoted{quote};
  for (size_t at = 0; (at = text.find(quote)) != std::string_view::npos;
       text.remove_prefix(at + 1)) {
    quoted.append(text.substr(0, at + 1)) += quote;
  }
  quoted.append(text) += quote;
  return quoted;
}

}  // namespace arclog
