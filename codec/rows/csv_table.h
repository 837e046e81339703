#pragma once

#include <map>
#include <string>
#include <vector>

#include "codec/base/bytes.h"

namespace arclog::rows {

/// A query's result in CSV. The header is the first line with all the wanted columns, in any order
/// and letter case, between commas, semicolons, tabs or bars. A fault is Fault::damaged.
class CsvTable {
 public:
  class Row {
   public:
    /// Without blanks around it. Empty if there is no such column.
    [[nodiscard]] std::string_view text(std::string_view column) const;
    /// A whole number, which may end as a spreadsheet's do, in `.0` or `,00`.
    [[nodiscard]] i64 number(std::string_view column, i64 least, i64 most) const;
    /// Db2 keeps ids as SMALLINT, so those from 32768 on may be negative.
    [[nodiscard]] u64 id(std::string_view column, i64 most) const {
      const i64 value = number(column, -32768, most);
      return static_cast<u64>(value < 0 ? value + 65536 : value);
    }
    /// Throws, naming the row's line.
    [[noreturn]] void fail(const std::string& problem) const;

   private:
    friend class CsvTable;
    const CsvTable* table_ = nullptr;
    size_t line_ = 0;
    std::vector<std::string> cells_;
  };

  /// `wanted` is in upper case.
  CsvTable(std::string_view text, const std::vector<std::string_view>& wanted);
  CsvTable(const CsvTable&) = delete;
  CsvTable& operator=(const CsvTable&) = delete;
  ~CsvTable() = default;

  /// Without blank rows, rules, repeated headers and a closing count.
  [[nodiscard]] const std::vector<Row>& rows() const { return rows_; }
  [[nodiscard]] bool has(std::string_view column) const { return columns_.contains(column); }

 private:
  void add(std::vector<std::string> cells, size_t line);

  std::vector<std::string> header_;
  std::map<std::string, size_t, std::less<>> columns_;
  std::vector<Row> rows_;
};

}  // namespace arclog::rows
