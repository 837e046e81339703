#pragma once

#include <optional>
#include <string>

#include "codec/base/bytes.h"

namespace arclog::luw {

/// Whether a name is `prefix` and so many digits.
inline bool is_numbered(std::string_view name, std::string_view prefix, size_t digits) {
  return name.size() == prefix.size() + digits && name.starts_with(prefix) &&
         name.find_first_not_of("0123456789", prefix.size()) == std::string_view::npos;
}

/// As S0000123.LOG.
inline bool is_log_name(std::string_view name) {
  return name.ends_with(".LOG") && is_numbered(name.substr(0, name.size() - 4), "S", 7);
}

/// Of a folder such as C0000001.
inline std::optional<u32> chain_number(std::string_view name) {
  return is_numbered(name, "C", 7)
             ? std::optional(static_cast<u32>(std::stoul(std::string(name.substr(1)))))
             : std::nullopt;
}

/// A vault stores the second file of a name as S0000123.LOG~2.
inline std::string versioned(const std::string& name, u32 version) {
  return version == 1 ? name : name + "~" + std::to_string(version);
}

inline std::pair<std::string, u32> split_version(const std::string& name) {
  const size_t mark = name.find('~');
  const std::string digits = mark != std::string::npos ? name.substr(mark + 1) : "";
  return !digits.empty() && digits.size() <= 6 && is_numbered(digits, "", digits.size())
             ? std::pair(name.substr(0, mark), static_cast<u32>(std::stoul(digits)))
             : std::pair(name, 1U);
}

}  // namespace arclog::luw
