#pragma once

#include "codec/rows/change.h"
#include "tools/print/clock.h"

// What an auditor is told of a change.
namespace arclog::recovery {

/// Those whose values differ: for an insert or a delete, all that are known.
std::vector<size_t> changed_columns(const rows::Change& change);

/// As in ID=7, N=2. A row that is not known is named by its RID.
std::string key_text(const rows::Change& change);
/// As SQL would show it. Empty if there is no such row.
std::string value_text(const rows::Table& table, const rows::Row* row, size_t column);

/// What a change to Db2's own catalog means.
struct Definition {
  std::string_view action;  ///< created, altered or dropped.
  std::string_view kind;
  std::string name;
};

std::optional<Definition> definition_of(const rows::Change& change);

/// The first of its rows that has the key, or null.
const rows::Row* keyed_row(const rows::Change& change);

/// Who made a change and when, and to which row.
std::string describe(const rows::Commit& commit, const rows::Change& change, print::Clock& clock);

}  // namespace arclog::recovery
