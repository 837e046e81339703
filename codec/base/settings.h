#pragma once

#include <optional>
#include <string>
#include <vector>

#include "codec/base/bytes.h"

namespace arclog {

/// One value of a TOML file. Its faults are Fault::damaged, and name its line.
struct Setting {
  std::vector<std::string> keys;  ///< Of its tables, and its own.
  std::optional<double> numeric;
  std::optional<std::string> textual;
  size_t line = 0;

  [[nodiscard]] std::string path() const;
  [[nodiscard]] double number(double most) const;
  [[nodiscard]] u32 whole(u32 most) const;
  [[nodiscard]] const std::string& text() const;
  [[noreturn]] void fail(const std::string& problem) const;
};

std::vector<Setting> read_settings(std::string_view toml);

}  // namespace arclog
