#pragma once

#include <fmt/format.h>

#include "tests/support/row_log.h"
#include "tests/support/site_fixture.h"

namespace arclog::test {

inline Buffer from_hex(std::string_view digits) {
  Buffer bytes;
  for (size_t at = 0; at < digits.size(); at += 2) {
    bytes.push_back(static_cast<u8>(std::stoul(std::string(digits.substr(at, 2)), nullptr, 16)));
  }
  return bytes;
}

/// Runs commands on a log of the table S.T, which by default has a key ID and a NOTE in UTF-8.
class RowsTest : public SiteTest {
 protected:
  using Words = std::vector<std::string>;
  static constexpr std::string_view kHeader =
      "TBCREATOR,TBNAME,DBID,PSID,OBID,NAME,COLNO,COLTYPE,LENGTH,SCALE,NULLS,KEYSEQ,CCSID";

  void SetUp() override {
    SiteTest::SetUp();
    std::filesystem::create_directory("logs");
    define({"ID,1,INTEGER,4,0,N,1,0", "NOTE,2,VARCHAR,200,0,N,0,1208"});
  }

  static void define(const Words& columns, std::string_view more = "",
                     std::string_view table = "S,T") {
    std::string csv = fmt::format("{}{}\n", kHeader, more);
    for (const std::string& column : columns) {
      csv += fmt::format("{},300,2,3,{}\n", table, column);
    }
    write_text("catalog.csv", csv);
  }

  static Buffer row(int id, std::string_view note) {
    return join({integer(id), big(6, 2), {note.begin(), note.end()}});
  }

  /// In a unit of its own.
  void insert(int id, const Buffer& data, const std::string& plan = "ORDERS") {
    RowLog::Unit unit = log.begin(plan);
    log.insert(unit, {.row = static_cast<u8>(id)}, data);
    log.commit(unit);
  }
  void update(int id, std::string_view before, std::string_view after,
              const std::string& plan = "ORDERS") {
    RowLog::Unit unit = log.begin(plan);
    log.update(unit, {.row = static_cast<u8>(id)}, row(id, before), row(id, after));
    log.commit(unit);
  }

  Path archive() {
    Path path = fmt::format("logs/SHOP.ARCHLOG1.A{:07}", ++archives);
    write_file(path, log.archive());
    return path;
  }

  Outcome mine(int code, Words words) {
    words.insert(words.end(), {"logs", "--catalog", "catalog.csv"});
    return expect(code, words);
  }

  std::vector<json> lines(int code = 0, Words words = {"changes"}) {
    words.emplace_back("--json");
    last = mine(code, words);
    std::vector<json> all;
    std::istringstream text(last.output);
    for (std::string line; std::getline(text, line);) {
      all.push_back(json::parse(line));
    }
    return all;
  }

  /// Each change's NOTE before and after, as "a>b".
  Words notes(int code = 0, const Words& words = {"changes"}) {
    Words all;
    for (const json& line : lines(code, words)) {
      const auto note = [&](const char* side) {
        return line[side].is_null() ? "" : line[side]["NOTE"].get<std::string>();
      };
      all.push_back(line.contains("partial") ? "partial" : note("before") + ">" + note("after"));
    }
    return all;
  }

  RowLog log;
  int archives = 0;
  Outcome last{};
};

}  // namespace arclog::test
