#include "codec/base/settings.h"

#include <fmt/ranges.h>

#include <cmath>
#include <sstream>

#include "codec/base/error.h"
#include "codec/base/toml.h"

namespace arclog {

std::string Setting::path() const { return fmt::format("{}", fmt::join(keys, ".")); }

void Setting::fail(const std::string& problem) const {
  throw Error(Fault::damaged, fmt::format("line {}: {} {}", line, path(), problem));
}

double Setting::number(double most) const {
  if (const double value = numeric.value_or(-1); value >= 0 && value <= most) {
    return value;
  }
  fail(fmt::format("must be a number from 0 to {}", most));
}

u32 Setting::whole(u32 most) const {
  if (std::floor(number(most)) != number(most)) {
    fail("must be a whole number");
  }
  return static_cast<u32>(number(most));
}

const std::string& Setting::text() const {
  if (textual) {
    return *textual;
  }
  fail("must be a text in quotes");
}

std::vector<Setting> read_settings(std::string_view toml) try {
  const toml::table root = parse_toml(toml);
  std::vector<Setting> settings;
  std::vector<std::pair<std::vector<std::string>, const toml::table*>> tables{{{}, &root}};
  for (size_t at = 0; at < tables.size(); ++at) {
    for (const auto& [key, node] : *tables[at].second) {
      Setting setting{tables[at].first, node.is_number() ? node.value<double>() : std::nullopt,
                      node.value<std::string>(), node.source().begin.line};
      setting.keys.emplace_back(key.str());
      if (node.is_date_time()) {
        setting.textual = (std::ostringstream() << *node.as_date_time()).str();
      }
      if (constexpr size_t kDeepest = 8; setting.keys.size() > kDeepest) {
        setting.fail("is no setting");
      }
      if (node.is_table()) {
        tables.emplace_back(setting.keys, node.as_table());
      } else {
        settings.push_back(std::move(setting));
      }
    }
  }
  return settings;
} catch (const toml::parse_error& error) {
  throw Error(Fault::damaged,
              fmt::format("line {}: {}", error.source().begin.line, error.description()));
}

}  // namespace arclog
