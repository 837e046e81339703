#include "codec/rows/catalog.h"

#include <fmt/format.h>

#include <algorithm>

#include "codec/base/code_page.h"
#include "codec/base/error.h"
#include "codec/base/letter_case.h"
#include "codec/framing/ibmi/entry.h"
#include "codec/rows/csv_table.h"

namespace arclog::rows {
namespace {

using CsvRow = CsvTable::Row;

constexpr u32 kBitData = 65535;
constexpr i64 kLongestColumn = 32767;

u32 optional_number(const CsvRow& row, std::string_view column, i64 most) {
  const std::string_view cell = row.text(column);
  return cell.empty() || cell == "-" || upper_case(cell) == "NULL"
             ? 0
             : static_cast<u32>(row.number(column, 0, most));
}

struct Kind {
  std::string_view names;
  Type type;
  u32 size;  ///< 0 if LENGTH gives it.
  bool varying = false;
  u32 unit = 1;
};

/// As SYSIBM.SYSCOLUMNS spells them, and as SQL does.
constexpr std::array kKinds{
    Kind{"|SMALLINT|", Type::integer, 2},
    Kind{"|INTEGER|INT|", Type::integer, 4},
    Kind{"|BIGINT|", Type::integer, 8},
    Kind{"|DECIMAL|DEC|NUMERIC|", Type::decimal, 0},
    Kind{"|FLOAT|", Type::floating, 0},
    Kind{"|REAL|", Type::floating, 4},
    Kind{"|DOUBLE|DOUBLE PRECISION|", Type::floating, 8},
    Kind{"|CHAR|CHARACTER|", Type::text, 0},
    Kind{"|VARCHAR|LONGVAR|", Type::text, 0, true},
    Kind{"|GRAPHIC|", Type::text, 0, false, 2},
    Kind{"|VARG|VARGRAPHIC|LONGVARG|", Type::text, 0, true, 2},
    Kind{"|BINARY|", Type::binary, 0},
    Kind{"|VARBIN|VARBINARY|", Type::binary, 0, true},
    Kind{"|DATE|", Type::date, 4},
    Kind{"|TIME|", Type::time, 3},
    Kind{"|TIMESTMP|TIMESTAMP|", Type::timestamp, 0},
    Kind{"|TIMESTZ|", Type::zoned_timestamp, 0},
    Kind{"|ROWID|", Type::rowid, 17, true},
    Kind{"|BLOB|CLOB|DBCLOB|XML|", Type::opaque, kLongestColumn, true},
    Kind{"|DECFLOAT|", Type::opaque, 0},
    Kind{"|BOOLEAN|", Type::integer, 1},
    Kind{"|LONG VARCHAR|LONG VARGRAPHIC|", Type::opaque, kLongestColumn, true}};

void size_column(const CsvRow& row, const Kind& kind, Family family, Column& column) {
  constexpr u32 kWholeSeconds = 7;
  const u32 length =
      kind.size != 0 ? kind.size : static_cast<u32>(row.number("LENGTH", 1, kLongestColumn));
  column.size = length * kind.unit;
  column.unit = static_cast<u8>(kind.unit);
  bool possible = true;
  if (column.type == Type::decimal) {
    column.precision = length;
    column.zoned = family == Family::ibmi && column.type_name == "NUMERIC";
    column.size = column.zoned ? length : length / 2 + 1;
    possible = length <= (family == Family::ibmi ? 63 : 31) && column.scale <= length;
  } else if (column.type == Type::floating) {
    possible = length == 4 || length == 8;
  } else if (family == Family::ibmi && (column.type == Type::date || column.type == Type::time)) {
    column.size = column.type == Type::date ? 10 : 8;
  } else if (family == Family::ibmi && column.type == Type::timestamp) {
    // It is text. LENGTH may be that of the text, or of the packed digits.
    column.scale = length >= 19        ? std::max(length, 20U) - 20
                   : column.scale != 0 ? column.scale
                                       : 2 * (length - kWholeSeconds);
    column.size = column.scale != 0 ? 20 + column.scale : 19;
    possible = column.scale <= 12;
  } else if (column.type == Type::timestamp || column.type == Type::zoned_timestamp) {
    const u32 fixed = kWholeSeconds + (column.type == Type::zoned_timestamp ? 2 : 0);
    // Tables from before timestamps had a precision have a scale of 0.
    column.scale = column.scale != 0 || length < fixed ? column.scale : 2 * (length - fixed);
    possible = column.scale <= 12 && length == fixed + (column.scale + 1) / 2;
  } else if (column.type_name == "DECFLOAT") {
    column.size = (length == 8 ? 8U : 16U) + (family == Family::db2z ? 1 : 0);
  }
  if (!possible) {
    row.fail(fmt::format("{} cannot have LENGTH {} and SCALE {}", column.type_name, length,
                         column.scale));
  }
}

/// A Db2 LUW database is in Unicode unless the catalog says otherwise, and has code page 0 for bit
/// data.
void settle_luw(const CsvRow& row, Column& column) {
  column.large = column.type_name.ends_with("LOB");
  column.type = !column.large                ? column.type
                : column.type_name == "BLOB" ? Type::binary
                                             : Type::text;
  const bool is_graphic = column.unit == 2 || column.type_name == "DBCLOB";
  if (column.type == Type::text && (column.ccsid == 0 || is_graphic)) {
    column.ccsid = is_graphic && column.ccsid != 0 && column.ccsid != 1208 ? column.ccsid
                   : is_graphic                                            ? 1200
                   : row.text("CCSID").empty()                             ? 1208
                                                                           : kBitData;
  }
}

Column column_of(const CsvRow& row, Family family, Table& table) {
  Column column{.name = std::string(row.text("NAME")),
                .type_name = upper_case(row.text("COLTYPE")),
                .scale = optional_number(row, "SCALE", 255),
                .ccsid = optional_number(row, "CCSID", kBitData),
                .key_order = optional_number(row, "KEYSEQ", 255)};
  const std::string nulls = upper_case(row.text("NULLS"));
  if (column.name.empty() || (nulls != "Y" && nulls != "N" && nulls != "YES" && nulls != "NO")) {
    row.fail(column.name.empty() ? "NAME is empty"
                                 : fmt::format("NULLS is '{}', not Y or N", row.text("NULLS")));
  }
  column.nullable = nulls[0] == 'Y';
  const auto* kind = std::ranges::find_if(
      kKinds, [&](const Kind& it) { return it.names.contains("|" + column.type_name + "|"); });
  // How wide the others are in a journal entry is not known.
  if (kind == kKinds.end() ||
      (family == Family::ibmi &&
       (kind->size == kLongestColumn || kind->size == 1 || kind->type == Type::rowid))) {
    table.refusal = fmt::format("its column {} has the type '{}', which arclog does not know",
                                column.name, column.type_name);
    return column;
  }
  column.type = kind->type;
  column.varying = kind->varying;
  size_column(row, *kind, family, column);
  if (family == Family::luw) {
    settle_luw(row, column);
  }
  if (column.type == Type::text &&
      (column.ccsid == kBitData || upper_case(row.text("FOREIGNKEY")) == "B")) {
    column.type = Type::bits;
  } else if (column.type == Type::text && column.ccsid == 0) {
    table.refusal =
        fmt::format("the catalog gives no CCSID for its column {}. Give one, or 65535 for bit data",
                    column.name);
  }
  if (family == Family::ibmi && column.type == Type::integer && column.scale != 0) {
    table.refusal = fmt::format(
        "its column {} is a binary number with decimals, which arclog does not read", column.name);
  }
  if (!row.text("EDPROC").empty() || upper_case(row.text("FLDPROC")) == "Y") {
    table.refusal = "an edit or field procedure encodes its rows";
  } else if (upper_case(row.text("COMPRESS")) == "H") {
    table.refusal = "its rows are Huffman-coded, which arclog cannot expand";
  }
  return column;
}

u64 journalled_object(const CsvRow& row) {
  Buffer names;
  for (const std::string_view column : {"TBNAME", "TBCREATOR"}) {
    const std::string_view cell = row.text(column);
    const std::string name =
        fmt::format("{:{}}", cell.starts_with('"') ? cell : upper_case(cell), ibmi::kNameSize);
    if (cell.empty() || name.size() > ibmi::kNameSize) {
      row.fail(fmt::format("{} must be the system name of the {}, of 1 to 10 characters", column,
                           column == "TBNAME" ? "file" : "library"));
    }
    for (const char letter : name) {
      names.push_back(static_cast<u8>(std::ranges::find(ebcdic_as_ascii(), letter) -
                                      ebcdic_as_ascii().begin()));
    }
  }
  return ibmi::object_of(names);
}

Table table_of(const CsvRow& row, const CsvTable& csv, Family family,
               const Catalog::Parsers& parsers) {
  const auto point = [&](std::string_view side, bool is_end) -> Table::Point {
    for (const bool is_lrsn : {true, false}) {
      if (const std::string cell(row.text(fmt::format("{}_{}", side, is_lrsn ? "LRSN" : "RBA")));
          !cell.empty()) {
        try {
          return parsers.point(cell, is_lrsn, is_end);
        } catch (const Error& error) {
          row.fail(error.what());
        }
      }
    }
    return {};
  };
  const std::string altered(row.text("ALTEREDTS"));
  if (!altered.empty() && !parsers.time(altered)) {
    row.fail(fmt::format("ALTEREDTS is '{}', not a time such as 2026-11-17-14.47.52", altered));
  }
  if (row.text("TBNAME").empty()) {
    row.fail("TBNAME is empty");
  }
  const auto id = [&](std::string_view column, Family of) {
    return static_cast<u16>(family == of ? row.id(column, 0xFFFF) : 0);
  };
  const u64 object = family == Family::ibmi
                         ? journalled_object(row)
                         : u64{id("DBID", Family::db2z) + 0U + id("TBSPACEID", Family::luw)} << 16 |
                               id("PSID", Family::db2z) | id("TABLEID", Family::luw);
  return {.schema = std::string(row.text("TBCREATOR")),
          .name = std::string(row.text("TBNAME")),
          .dbid = id("DBID", Family::db2z),
          .psid = id("PSID", Family::db2z),
          .obid = id("OBID", Family::db2z),
          .ids = object,
          .from = point("FROM", false),
          .to = point("TO", true),
          .format = !csv.has("FORMAT")                                ? Table::Format::unknown
                    : upper_case(row.text("FORMAT")).starts_with('R') ? Table::Format::reordered
                                                                      : Table::Format::basic,
          .part_pages = optional_number(row, "PARTPAGES", 0xFFFF'FFFF),
          .altered = parsers.time(altered)};
}

void finish(Table& table, std::map<i64, Column>& columns) {
  // Db2 LUW counts them from 0.
  const size_t first = columns.contains(0) ? 0 : 1;
  for (auto& [number, column] : columns) {
    if (std::cmp_not_equal(number, table.columns.size() + first)) {
      throw Error(
          Fault::damaged,
          fmt::format("{} has no column number {}. Check that its name is spelt alike on each line",
                      table.label(), table.columns.size() + first));
    }
    if (column.key_order != 0) {
      table.key.push_back(table.columns.size());
    }
    table.columns.push_back(std::move(column));
  }
  std::ranges::sort(table.key, {}, [&](size_t at) { return table.columns[at].key_order; });
}

bool ends_before(const Table& a, const Table& b) {
  return a.to.index() != 0 && a.to.index() == b.from.index() && a.to < b.from;
}

}  // namespace

Catalog::Catalog(std::string_view csv, Family family, const Parsers& parsers) {
  std::vector<std::string_view> wanted =
      family == Family::db2z  ? std::vector<std::string_view>{"DBID", "PSID", "OBID"}
      : family == Family::luw ? std::vector<std::string_view>{"TBSPACEID", "TABLEID"}
                              : std::vector<std::string_view>{"TBCREATOR"};
  wanted.insert(wanted.end(), {"TBNAME", "NAME", "COLNO", "COLTYPE", "LENGTH", "SCALE", "NULLS"});
  // A download from the host may end in an end-of-file mark.
  const CsvTable table(csv.substr(0, csv.find_last_not_of('\x1A') + 1), wanted);
  std::vector<std::map<i64, Column>> columns;
  for (const CsvRow& row : table.rows()) {
    Table own = table_of(row, table, family, parsers);
    const u64 ids = own.object() << 16 | own.obid;
    size_t index = tables_.size();
    for (auto [it, end] = by_ids_.equal_range(ids); it != end; ++it) {
      const Table& other = *it->second;
      if (std::tie(other.schema, other.name, other.from, other.to) ==
          std::tie(own.schema, own.name, own.from, own.to)) {
        index = other.index;
      } else if (!ends_before(own, other) && !ends_before(other, own)) {
        row.fail(
            fmt::format("{} has the ids of {}. If the OBID was used again, give each its range in "
                        "FROM_LRSN and TO_LRSN",
                        own.label(), other.label()));
      }
    }
    if (index == tables_.size()) {
      if (constexpr size_t kMostVersions = 1000; by_ids_.count(ids) == kMostVersions) {
        throw Error(Fault::usage, own.label() + " has more than the limit of 1,000 definitions");
      }
      own.index = index;
      by_ids_.emplace(ids, &tables_.emplace_back(std::move(own)));
      columns.emplace_back();
    }
    const Column column = column_of(row, family, tables_[index]);
    if (columns[index]
            .try_emplace(row.number("COLNO", family == Family::luw ? 0 : 1, kLongestColumn), column)
            .first->second != column) {
      row.fail(fmt::format("{} has another column with this number", tables_[index].label()));
    }
  }
  require(!tables_.empty(), "it defines no table");
  for (Table& it : tables_) {
    finish(it, columns[it.index]);
  }
}

const Table* Catalog::find(u64 object, u16 obid, Rba position, Lrsn lrsn) const {
  const auto here = [&](const Table::Point& like) {
    return std::holds_alternative<Rba>(like) ? Table::Point(position) : Table::Point(lrsn);
  };
  for (auto [it, end] = by_ids_.equal_range(object << 16 | obid); it != end; ++it) {
    const Table& table = *it->second;
    if ((table.from.index() == 0 || table.from <= here(table.from)) &&
        (table.to.index() == 0 || here(table.to) <= table.to)) {
      return &table;
    }
  }
  return nullptr;
}

}  // namespace arclog::rows
