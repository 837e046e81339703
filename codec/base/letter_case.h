#pragma once

#include <string>
#include <string_view>

namespace arclog {

/// Of ASCII letters only, whatever the locale.
inline std::string upper_case(std::string_view text) {
  std::string upper(text);
  for (char& c : upper) {
    c = c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
  }
  return upper;
}

}  // namespace arclog
