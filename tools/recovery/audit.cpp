#include "tools/recovery/audit.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace arclog::recovery {
namespace {

using rows::Row;

struct CatalogTable {
  std::string_view name;
  std::string_view kind;
  std::string_view qualifier;  ///< The column with the first part of the object's name.
};

constexpr std::array kCatalogTables{CatalogTable{"SYSTABLES", "table", "CREATOR"},
                                    CatalogTable{"SYSTABLESPACE", "table space", "DBNAME"},
                                    CatalogTable{"SYSINDEXES", "index", "CREATOR"},
                                    CatalogTable{"SYSDATABASE", "database", ""},
                                    CatalogTable{"SYSSTOGROUP", "storage group", ""},
                                    CatalogTable{"SYSTRIGGERS", "trigger", "SCHEMA"},
                                    CatalogTable{"SYSROUTINES", "routine", "SCHEMA"},
                                    CatalogTable{"SYSSEQUENCES", "sequence", "SCHEMA"}};

std::optional<size_t> column_named(const rows::Table& table, std::string_view name) {
  const auto found = std::ranges::find(table.columns, name, &rows::Column::name);
  return found != table.columns.end()
             ? std::optional(static_cast<size_t>(found - table.columns.begin()))
             : std::nullopt;
}

}  // namespace

std::vector<size_t> changed_columns(const rows::Change& change) {
  std::vector<size_t> changed;
  const Row* row = change.after != nullptr ? change.after : change.before;
  for (size_t at = 0; row != nullptr && at < change.table->columns.size(); ++at) {
    if (change.operation == rows::Operation::update ? row->has(at) && !row->same(at, *change.before)
                                                    : row->has(at)) {
      changed.push_back(at);
    }
  }
  return changed;
}

std::string value_text(const rows::Table& table, const Row* row, size_t column) {
  if (row == nullptr || row->state(column) != Row::State::value) {
    return row == nullptr                           ? ""
           : row->state(column) == Row::State::null ? "NULL"
                                                    : "(not in the row)";
  }
  if (table.columns[column].type != rows::Type::text) {
    return std::string((*row)[column]);
  }
  std::string quoted = "'";
  for (const char character : (*row)[column]) {
    quoted.append(character == '\'' ? 2 : 1, character);
  }
  return quoted + "'";
}

const Row* keyed_row(const rows::Change& change) {
  for (const Row* row : {change.before, change.after}) {
    if (row != nullptr &&
        std::ranges::all_of(change.table->key, [&](size_t at) { return row->has(at); })) {
      return row;
    }
  }
  return nullptr;
}

std::string key_text(const rows::Change& change) {
  if (change.operation == rows::Operation::truncate) {
    return "all rows";
  }
  const Row* row = keyed_row(change);
  std::vector<std::string> parts;
  for (const size_t at :
       row != nullptr ? std::span(change.table->key) : std::span<const size_t>()) {
    parts.push_back(change.table->columns[at].name + "=" + value_text(*change.table, row, at));
  }
  return parts.empty() ? fmt::format("RID {:010X}", change.rid)
                       : fmt::format("{}", fmt::join(parts, ", "));
}

std::string describe(const rows::Commit& commit, const rows::Change& change, print::Clock& clock) {
  return fmt::format("{}  {}  {}  {} {}  {}  RBA {}{}",
                     clock.text(clock.time_of(commit.lrsn, commit.format)),
                     commit.who ? commit.who->authid : "?", commit.who ? commit.who->plan : "?",
                     rows::kOperationNames[static_cast<size_t>(change.operation)],
                     change.table->label(), key_text(change), to_string(change.position),
                     commit.member != 0 ? fmt::format(" of member {}", commit.member) : "");
}

std::optional<Definition> definition_of(const rows::Change& change) {
  constexpr std::array kActions{"created", "altered", "dropped"};
  const rows::Table& table = *change.table;
  const auto* known = table.schema == "SYSIBM"
                          ? std::ranges::find(kCatalogTables, table.name, &CatalogTable::name)
                          : kCatalogTables.end();
  if (known == kCatalogTables.end() || change.operation == rows::Operation::truncate) {
    return std::nullopt;
  }
  const Row* row = change.after != nullptr ? change.after : change.before;
  if (row == nullptr) {
    return Definition{"altered", known->kind, "(not known: the update is partial)"};
  }
  // RUNSTATS updates these rows too, and leaves ALTEREDTS as it is.
  if (const auto stamp = column_named(table, "ALTEREDTS");
      stamp && change.operation == rows::Operation::update && row->same(*stamp, *change.before)) {
    return std::nullopt;
  }
  const auto cell = [&](std::string_view name) {
    const std::optional<size_t> at = column_named(table, name);
    const std::string_view text = at ? (*row)[*at] : "";
    return std::string(text.substr(0, text.find_last_not_of(' ') + 1));
  };
  const std::string type = known->kind == "table" ? cell("TYPE") : "";
  const std::string qualifier = cell(known->qualifier);
  return Definition{kActions.at(static_cast<size_t>(change.operation)),
                    type == "V"   ? "view"
                    : type == "A" ? "alias"
                                  : known->kind,
                    qualifier + (qualifier.empty() ? "" : ".") + cell("NAME")};
}

}  // namespace arclog::recovery
