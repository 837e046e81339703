#pragma once

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/support/cli_fixture.h"
#include "tests/support/subsystem.h"

namespace arclog::test {

using nlohmann::json;
using testing::HasSubstr;
using testing::Not;

inline std::string read_text(const Path& path) {
  const Buffer bytes = read_file(path);
  return {bytes.begin(), bytes.end()};
}

inline void write_text(const Path& path, std::string_view text) {
  write_file(path, bytes_of(text));
}

/// With each `from` replaced. There must be one.
inline std::string replaced(std::string text, std::string_view from, std::string_view to) {
  EXPECT_THAT(text, HasSubstr(std::string(from)));
  for (size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

/// Four small archives.
inline Subsystem subsystem(const std::string& name = "DB2P", u16 member = 0,
                           Dialect dialect = Dialect::usual(), u64 seed = 1) {
  dialect.member = member;
  return Subsystem::of(name, dialect,
                       {.seed = seed + member, .size = (500 + 100 * size_t{member}) * kKiB}, 4);
}

/// Runs commands on a simulated subsystem's files.
class SiteTest : public CliTest {
 protected:
  /// The output of a command that must end with `code`.
  Outcome expect(int code, const std::vector<std::string>& words) {
    Outcome outcome = run(words);
    EXPECT_EQ(outcome.code, code) << testing::PrintToString(words) << "\n"
                                  << outcome.output << outcome.errors;
    return outcome;
  }

  json report(int code, std::vector<std::string> words) {
    words.emplace_back("--json");
    return json::parse(expect(code, words).output);
  }

  /// Saves a listing as inv.json.
  void import(const std::string& text) {
    write_text("map.txt", text);
    expect(0, {"bsds", "import", "map.txt", "-fo", "inv.json"});
  }
};

}  // namespace arclog::test
