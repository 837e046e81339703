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

/// A vault keeps the chain folder of a file, unless that is the first, as in S0000123.LOG~C0000001.
/// Other bytes under such a name get ~2 after it, and so on.
struct StoredName {
  explicit StoredName(std::string_view name) : plain(name) {
    if (const size_t mark = plain.rfind('~');
        mark != std::string::npos && mark + 1 < plain.size() && plain.size() - mark <= 7 &&
        is_numbered(plain.substr(mark), "~", plain.size() - mark - 1)) {
      version = static_cast<u32>(std::stoul(plain.substr(mark + 1)));
      plain.resize(mark);
    }
    if (const size_t mark = plain.rfind('~');
        mark != std::string::npos && chain_number(plain.substr(mark + 1))) {
      chain = chain_number(plain.substr(mark + 1)).value_or(0);
      plain.resize(mark);
    }
  }

  [[nodiscard]] std::optional<u32> number() const {
    return is_log_name(plain) ? std::optional(static_cast<u32>(std::stoul(plain.substr(1, 7))))
                              : std::nullopt;
  }

  std::string plain;
  u32 chain = 0;
  u32 version = 1;
};

inline std::string versioned(const std::string& name, u32 version) {
  return version == 1 ? name : name + "~" + std::to_string(version);
}

}  // namespace arclog::luw
