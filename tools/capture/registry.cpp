#include "tools/capture/registry.h"

#include <fmt/format.h>

#include "bsds/text.h"
#include "codec/base/error.h"

namespace arclog::capture {
namespace {

using Versions = std::vector<const rows::Table*>;

/// Each name once, as its last version defines it, with the last version's key.
std::vector<rows::Column> columns_of(const Versions& versions) {
  std::vector<rows::Column> all;
  for (const rows::Table* version : versions) {
    std::ranges::for_each(all, [](rows::Column& it) { it.key_order = 0; });
    for (const rows::Column& column : version->columns) {
      const auto known = std::ranges::find(all, column.name, &rows::Column::name);
      (known != all.end() ? *known : all.emplace_back()) = column;
    }
  }
  return all;
}

std::string free_prefix(const std::vector<rows::Column>& columns) {
  std::set<std::string> names;
  for (const rows::Column& column : columns) {
    names.insert(bsds::upper_case(column.name));
  }
  std::string prefix = "X";
  while (std::ranges::any_of(names,
                             [&](const std::string& it) { return names.contains(prefix + it); })) {
    prefix += 'X';
  }
  return prefix;
}

Registration create(sqlite::Database& database, const rows::Table& table,
                    const std::vector<rows::Column>& columns, bool shares_name) {
  Registration it{{table.schema, table.name, {}}, {}, "CD_" + table.name, free_prefix(columns)};
  for (int tries = 1; (shares_name && tries == 1) || database.has_table(it.cd_table); ++tries) {
    it.cd_table = fmt::format("CD_{}_{}{}", table.schema, table.name,
                              tries > 1 ? fmt::format("_{}", tries) : "");
  }
  std::string list;
  for (const std::string& prefix : {std::string(), it.prefix}) {
    for (const rows::Column& column : columns) {
      list +=
          fmt::format("{} {}, ", capture::quoted(prefix + column.name), sqlite_type(column.type));
    }
  }
  database.execute(fmt::format(
      "create table {} (IBMSNAP_COMMITSEQ BLOB not null, IBMSNAP_INTENTSEQ BLOB not null, "
      "IBMSNAP_OPERATION TEXT not null, {}ARCLOG_ABSENT TEXT, "
      "primary key (IBMSNAP_COMMITSEQ, IBMSNAP_INTENTSEQ)) without rowid",
      capture::quoted(it.cd_table), list));
  database.run(
      "insert into IBMSNAP_REGISTER (SOURCE_OWNER, SOURCE_TABLE, CD_OWNER, CD_TABLE, "
      "PHYS_CHANGE_OWNER, PHYS_CHANGE_TABLE, BEFORE_IMG_PREFIX, CD_OLD_SYNCHPOINT, STATE) "
      "values (?1, ?2, 'main', ?3, 'main', ?3, ?4, zeroblob(16), 'A')",
      table.schema, table.name, it.cd_table, it.prefix);
  return it;
}

void define_columns(sqlite::Database& database, const Registration& it,
                    const std::vector<rows::Column>& columns, Seq last) {
  const std::vector<rows::Column>& known = it.table.columns;
  database.run("update ARCLOG_COLUMNS set KEYSEQ = 0 where CD_TABLE = ?", it.cd_table);
  sqlite::Statement define =
      database.prepare("replace into ARCLOG_COLUMNS values (?, ?, ?, ?, ?, ?, ?, ?)");
  size_t count = known.size();
  for (const rows::Column& column : columns) {
    const auto found = std::ranges::find(known, column.name, &rows::Column::name);
    const bool is_new = found == known.end();
    const size_t place = is_new ? count++ : static_cast<size_t>(found - known.begin());
    if (!is_new && sqlite_type(found->type) != sqlite_type(column.type)) {
      throw Error(Fault::conflict,
                  fmt::format("the column {} of {} has changed its type, and {} cannot hold both. "
                              "Use --start cold",
                              column.name, it.table.label(), it.cd_table));
    }
    if (is_new && !known.empty()) {
      database.execute(fmt::format("alter table {0} add {1} {3}; alter table {0} add {2} {3}",
                                   capture::quoted(it.cd_table), capture::quoted(column.name),
                                   capture::quoted(it.prefix + column.name),
                                   sqlite_type(column.type)));
    }
    define.run(it.cd_table, static_cast<i64>(place), column.name, static_cast<i64>(column.type),
               i64{column.precision}, i64{column.scale}, i64{column.key_order},
               stored(is_new ? last : it.since[place]));
  }
}

}  // namespace

std::vector<Registration> register_tables(Store& store, State& state, const rows::Catalog& catalog,
                                          const std::vector<bool>& wanted,
                                          const std::function<void(const std::string&)>& note) {
  using Name = std::pair<std::string, std::string>;
  std::map<Name, Versions> tables;
  std::map<std::string, std::set<std::string>> schemas;
  for (const rows::Table& table : catalog.tables()) {
    if (wanted.empty() || wanted[table.index]) {
      tables[{table.schema, table.name}].push_back(&table);
      schemas[table.name].insert(table.schema);
    }
  }
  sqlite::Database& database = store.database();
  std::map<Name, Registration> known;
  for (Registration& it : store.registrations()) {
    const Name name(it.table.schema, it.table.name);
    if (it.active && !tables.contains(name)) {
      note(fmt::format("{} is no longer captured", it.table.label()));
      database.run("update IBMSNAP_REGISTER set STATE = 'I' where CD_TABLE = ?", it.cd_table);
    }
    known.emplace(name, std::move(it));
  }
  for (auto& [name, versions] : tables) {
    std::ranges::stable_sort(versions, {}, &rows::Table::from);
    const std::vector<rows::Column> columns = columns_of(versions);
    const bool is_new = !known.contains(name);
    const Registration it =
        is_new ? create(database, *versions[0], columns, schemas[name.second].size() > 1)
               : known.at(name);
    define_columns(database, it, columns, state.last);
    // With no choice of tables, a change to an unknown one would have stopped capture.
    if (!state.members.empty() && (!it.active || (is_new && !state.had_all_tables))) {
      note(fmt::format("{} is captured from here on, so each consumer needs a full refresh",
                       it.table.label()));
      state.last = state.last + 1;
      database.run("update IBMSNAP_REGISTER set CD_OLD_SYNCHPOINT = ? where CD_TABLE = ?",
                   stored(state.last), it.cd_table);
    }
    database.run("update IBMSNAP_REGISTER set STATE = 'A' where CD_TABLE = ?", it.cd_table);
  }
  state.had_all_tables = state.had_all_tables && wanted.empty();
  return store.registrations();
}

}  // namespace arclog::capture
