#pragma once

#include "codec/rows/change.h"
#include "tools/print/clock.h"
#include "tools/print/text_out.h"

namespace arclog::recovery {

/// Writes changes as JSON, a part at a time.
class ChangeJson {
 public:
  ChangeJson(print::TextOut& out, print::Clock& clock) : out_(out), clock_(clock) {}

  /// A whole line.
  void write(const rows::Commit& commit, const rows::Change& change);

  /// From the opening brace to the operation.
  void write_head(const rows::Commit& commit, const rows::Change& change);
  void write_value(const rows::Column& column, const rows::Row* row, size_t at);
  void write_row(const rows::Table& table, const rows::Row* row);

 private:
  struct Names {
    std::string table;
    std::vector<std::string> columns;
  };

  const Names& names_of(const rows::Table& table);

  print::TextOut& out_;
  print::Clock& clock_;
  std::vector<Names> names_;  ///< As JSON, by the table's index.
  std::pair<u32, Rba> commit_;
  std::string unit_;  ///< What all changes of that commit share.
};

}  // namespace arclog::recovery
