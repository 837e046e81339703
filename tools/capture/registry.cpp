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
    names.insert(upper_case(column.name));
  }
  std::string prefix = "X";
  while (std::ranges::any_of(names,
                             [&](const std::string& it) { return names.contains(prefix + it); })) {
    prefix += 'X';
  }
  return prefix;
}

/// Adds the CD columns for the source columns that are new. A name that is taken gets underscores.
void name_columns(Registration& it, const std::vector<rows::Column>& columns, Seq last) {
  std::set<std::string> taken{"IBMSNAP_COMMITSEQ", "IBMSNAP_INTENTSEQ", "IBMSNAP_OPERATION",
                              "ARCLOG_ABSENT"};
  for (const Registration::Columns& names : it.columns) {
    taken.insert({upper_case(names.value), upper_case(names.before)});
  }
  const auto free_name = [&](std::string name) {
    while (!taken.insert(upper_case(name)).second) {
      name += '_';
    }
    return name;
  };
  std::vector<rows::Column>& known = it.table.columns;
  std::ranges::for_each(known, [](rows::Column& column) { column.key_order = 0; });
  for (const rows::Column& column : columns) {
    const auto found = std::ranges::find(known, column.name, &rows::Column::name);
    if (found == known.end()) {
      it.columns.push_back({free_name(column.name), free_name(it.prefix + column.name), last});
    } else if (sqlite_type(found->type) != sqlite_type(column.type)) {
      throw Error(
          Fault::conflict,
          fmt::format(
              "its column {} has changed its type, and {} cannot hold both. Use --start cold",
              column.name, it.cd_table));
    }
    (found != known.end() ? *found : known.emplace_back()) = column;
  }
  if (constexpr size_t kMostColumns = 998; known.size() > kMostColumns) {
    throw Error(Fault::usage,
                "a CD table holds up to 998 source columns. Leave it out with --skip-table");
  }
}

std::string definition(const Registration& it, size_t at, bool before) {
  return fmt::format("{} {}",
                     capture::quoted(before ? it.columns[at].before : it.columns[at].value),
                     sqlite_type(it.table.columns[at].type));
}

void create(sqlite::Database& database, Registration& it, bool shares_name, Seq first) {
  for (int tries = 1; (shares_name && tries == 1) || database.has_table(it.cd_table); ++tries) {
    it.cd_table = fmt::format("CD_{}_{}{}", it.table.schema, it.table.name,
                              tries > 1 ? fmt::format("_{}", tries) : "");
  }
  std::string list;
  for (const bool before : {false, true}) {
    for (size_t at = 0; at < it.columns.size(); ++at) {
      list += definition(it, at, before) + ", ";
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
      "values (?1, ?2, 'main', ?3, 'main', ?3, ?4, ?5, 'A')",
      it.table.schema, it.table.name, it.cd_table, it.prefix, stored(first));
}

/// The CD table has the first `had` already.
void define_columns(sqlite::Database& database, const Registration& it, size_t had) {
  sqlite::Statement define =
      database.prepare("replace into ARCLOG_COLUMNS values (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
  for (size_t at = 0; at < it.columns.size(); ++at) {
    if (at >= had) {
      database.execute(fmt::format("alter table {0} add {1}; alter table {0} add {2}",
                                   capture::quoted(it.cd_table), definition(it, at, false),
                                   definition(it, at, true)));
    }
    const rows::Column& column = it.table.columns[at];
    define.run(it.cd_table, static_cast<i64>(at), column.name, static_cast<i64>(column.type),
               i64{column.precision}, i64{column.scale}, i64{column.key_order},
               stored(it.columns[at].since), it.columns[at].value, it.columns[at].before);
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
    Registration it =
        is_new
            ? Registration{{name.first, name.second}, {}, "CD_" + name.second, free_prefix(columns)}
            : known.at(name);
    const size_t had = is_new ? columns.size() : it.columns.size();
    concerning(it.table.label(), [&] { name_columns(it, columns, state.last); });
    if (is_new) {
      create(database, it, schemas[name.second].size() > 1, state.first);
    }
    define_columns(database, it, had);
    // With no choice of tables, a change to an unknown one would have stopped capture.
    if (!state.members.empty() && (!it.active || (is_new && !state.had_all_tables))) {
      note(fmt::format("{} is captured from here on, so each consumer needs a full refresh",
                       it.table.label()));
      state.last = std::max(state.last, state.synchpoint).next();
      database.run("update IBMSNAP_REGISTER set CD_OLD_SYNCHPOINT = ? where CD_TABLE = ?",
                   stored(state.last), it.cd_table);
    }
    if (!is_new && !it.active) {
      database.run("update IBMSNAP_REGISTER set STATE = 'A' where CD_TABLE = ?", it.cd_table);
    }
  }
  state.had_all_tables = state.had_all_tables && wanted.empty();
  return store.registrations();
}

}  // namespace arclog::capture
