#pragma once

#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "codec/framing/survey.h"

namespace arclog::rows {

/// `opaque` is for what the row holds only a pointer to, or holds in a form that is not published.
enum class Type : u8 {
  integer,
  decimal,
  floating,
  text,
  binary,
  bits,
  date,
  time,
  timestamp,
  zoned_timestamp,
  rowid,
  opaque
};

/// Whether its values are given as hexadecimal digits.
inline bool is_hexadecimal(Type type) {
  return type == Type::binary || type == Type::bits || type == Type::rowid;
}

struct Column {
  std::string name;
  std::string type_name;
  Type type = Type::opaque;
  u32 size = 0;  ///< In the row, without a null byte. The most, if it is varying.
  u32 precision = 0;
  u32 scale = 0;
  u32 ccsid = 0;
  u32 key_order = 0;  ///< 0 if it is not in the primary key.
  bool varying = false;
  bool nullable = false;
  bool zoned = false;  ///< A decimal with a byte for each digit.
  bool large = false;  ///< A LOB that the row may hold.
  u8 unit = 1;         ///< The bytes of a character.
  friend bool operator==(const Column&, const Column&) = default;
};

struct Table {
  enum class Format : u8 { unknown, basic, reordered };
  using Point = std::variant<std::monostate, Rba, Lrsn>;

  std::string schema;
  std::string name;
  u16 dbid = 0;
  u16 psid = 0;
  u16 obid = 0;
  u64 ids = 0;  ///< As its records name their object.
  Point from;   ///< Where these ids mean this table, with these columns. Both ends count.
  Point to;
  Format format = Format::unknown;
  u32 part_pages = 0;
  std::string refusal;  ///< Why its rows cannot be read.
  std::optional<Time> altered;
  size_t index = 0;  ///< In the catalog.
  std::vector<Column> columns;
  std::vector<size_t> key;

  [[nodiscard]] std::string label() const { return schema.empty() ? name : schema + "." + name; }
  [[nodiscard]] u64 object() const { return ids; }
};

/// Table definitions from a CSV export, which docs/changes.md describes. A fault is Fault::damaged.
class Catalog {
 public:
  /// These turn a cell into a value, or throw.
  struct Parsers {
    std::function<Table::Point(const std::string& text, bool is_lrsn, bool is_end)> point;
    std::function<std::optional<Time>(const std::string& text)> time;
  };

  Catalog(std::string_view csv, Family family, const Parsers& parsers);

  [[nodiscard]] const std::deque<Table>& tables() const { return tables_; }
  /// Null if no table had these ids at that point.
  [[nodiscard]] const Table* find(u64 object, u16 obid, Rba position, Lrsn lrsn) const;

 private:
  std::deque<Table> tables_;
  std::multimap<u64, const Table*> by_ids_;
};

}  // namespace arclog::rows
