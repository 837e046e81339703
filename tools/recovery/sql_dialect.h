#pragma once

#include "codec/rows/change.h"

namespace arclog::recovery {

enum class Dialect : u8 { db2, postgres, sqlite };

struct SqlOptions {
  Dialect dialect = Dialect::db2;
  std::optional<std::string> schema;  ///< In place of each table's own.
  bool keep_case = false;             ///< PostgreSQL's names are otherwise folded as it folds them.
};

/// SQL in which a statement that does not hit exactly one row fails its transaction.
class SqlWriter {
 public:
  explicit SqlWriter(SqlOptions options) : options_(std::move(options)) {}

  [[nodiscard]] std::string_view prologue() const;
  [[nodiscard]] std::string_view begin() const;
  [[nodiscard]] std::string_view commit() const;
  /// As lines that no reader takes for anything else.
  [[nodiscard]] std::string comment(const std::string& text) const;

  /// Turns the row `from` into `to`. With neither, it empties the table. A value that the dialect
  /// cannot hold is Fault::damaged.
  [[nodiscard]] std::string statement(const rows::Table& table, const rows::Row* from,
                                      const rows::Row* to) const;
  [[nodiscard]] std::string name_of(const rows::Table& table) const;
  [[nodiscard]] std::string identifier(std::string name) const;

 private:
  class Text;
  struct Names {
    std::string table;
    std::vector<std::string> columns;
  };

  void add_literal(Text& text, const rows::Column& column, const rows::Row& row, size_t at) const;
  void add_change(Text& text, const rows::Table& table, const rows::Row* from,
                  const rows::Row* to) const;

  SqlOptions options_;
  mutable std::map<size_t, Names> names_;  ///< By the table's index.
};

}  // namespace arclog::recovery
