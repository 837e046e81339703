#include "tools/recovery/sql_dialect.h"

#include <fmt/ranges.h>

#include "codec/base/error.h"
#include "codec/base/quotes.h"

namespace arclog::recovery {
namespace {

using rows::Row;
using rows::Type;

/// SPUFI and DSNTEP2 read no further.
constexpr size_t kCardColumns = 72;

/// The length of the control character that `text` starts with, or 0.
size_t control_size(std::string_view text) {
  const auto first = static_cast<u8>(text[0]);
  return first < ' ' || first == 0x7F                                          ? 1
         : first == 0xC2 && text.size() > 1 && static_cast<u8>(text[1]) < 0xA0 ? 2
                                                                               : 0;
}

bool has_controls(std::string_view text) {
  for (; !text.empty() && control_size(text) == 0; text.remove_prefix(1)) {
  }
  return !text.empty();
}

/// It means the same whatever standard_conforming_strings is.
std::string postgres_text(std::string_view text) {
  require(!text.contains('\0'), "a text holds a zero byte, which PostgreSQL cannot store");
  if (!has_controls(text) && !text.contains('\\')) {
    return in_quotes(text, '\'');
  }
  std::string escaped;
  // A database in SQL_ASCII refuses escapes above 127.
  for (const char character : text) {
    escaped += control_size({&character, 1}) != 0
                   ? fmt::format("\\x{:02X}", static_cast<u8>(character))
                   : std::string(character == '\\' ? 2 : 1, character);
  }
  return "E" + in_quotes(escaped, '\'');
}

/// Constants that fit a card, to be joined by ||.
std::vector<std::string> db2_pieces(std::string_view text) {
  constexpr size_t kPiece = 30;
  std::vector<std::string> pieces;
  do {
    size_t size = 0;
    while (size < text.size() && control_size(text.substr(size)) == 0 &&
           (size < kPiece || (text[size] & 0xC0) == 0x80)) {
      ++size;
    }
    const size_t control = size == 0 && !text.empty() ? control_size(text) : 0;
    pieces.push_back(
        control != 0 ? fmt::format("UNICODE_STR('\\{:04X}')", static_cast<u8>(text[control - 1]))
                     : in_quotes(text.substr(0, size), '\''));
    text.remove_prefix(size + control);
  } while (!text.empty());
  return pieces;
}

}  // namespace

/// Words, on one line or within a card's columns.
class SqlWriter::Text {
 public:
  explicit Text(bool wraps) : wraps_(wraps) { text_.reserve(kKiB - 1); }

  Text& operator<<(std::string_view word) {
    const bool clings =
        word == "," || word == ")" || word == ";" || text_.empty() || text_.back() == '(';
    if (wraps_ && text_.size() - line_ + word.size() >= kCardColumns) {
      text_ += '\n';
      line_ = text_.size();
      text_ += "  ";
    } else if (!clings) {
      text_ += ' ';
    }
    text_ += word;
    return *this;
  }
  std::string finish() { return std::move((*this << ";").text_ += '\n'); }

 private:
  bool wraps_;
  std::string text_;
  size_t line_ = 0;
};

std::string_view SqlWriter::prologue() const {
  constexpr std::array kTexts{"--#SET MAXERRORS 1\n",
                              "SET client_encoding = 'UTF8';\n"
                              "CREATE TEMP TABLE IF NOT EXISTS arclog_guard (rows_hit bigint "
                              "CONSTRAINT exactly_one_row CHECK (rows_hit = 1));\n",
                              "CREATE TEMP TABLE IF NOT EXISTS arclog_misses (rows_hit);\n"
                              "CREATE TEMP TABLE IF NOT EXISTS arclog_guard (rows_hit CONSTRAINT "
                              "exactly_one_row CHECK (rows_hit = 1));\n"
                              "DELETE FROM arclog_misses;\n"};
  return kTexts.at(static_cast<size_t>(options_.dialect));
}

std::string_view SqlWriter::begin() const {
  return options_.dialect == Dialect::db2 ? "" : "BEGIN;\n";
}

std::string_view SqlWriter::commit() const {
  // SQLite's shell goes on after an error, so the rollback must be the transaction's last word.
  return options_.dialect == Dialect::sqlite
             ? "INSERT OR ROLLBACK INTO arclog_guard SELECT rows_hit FROM arclog_misses;\nCOMMIT;\n"
             : "COMMIT;\n";
}

std::string SqlWriter::comment(const std::string& text) const {
  const size_t width = options_.dialect == Dialect::db2 ? kCardColumns - 3 : 200;
  std::string plain = text;
  std::ranges::replace_if(plain, [](u8 c) { return c < ' ' || c > '~'; }, '?');
  std::string lines;
  for (std::string_view rest = plain; !rest.empty();) {
    const size_t size =
        rest.size() <= width ? rest.size() : std::min(rest.rfind(' ', width), width);
    lines += fmt::format("-- {}\n", rest.substr(0, size));
    rest.remove_prefix(std::min(rest.size(), size + (size < width ? 1 : 0)));
  }
  return lines;
}

std::string SqlWriter::identifier(std::string name) const {
  require(!has_controls(name), "a name in the catalog holds a control character");
  if (options_.dialect == Dialect::postgres && !options_.keep_case &&
      std::ranges::none_of(name, [](u8 c) { return std::islower(c); })) {
    std::ranges::transform(name, name.begin(), [](u8 c) { return std::tolower(c); });
  }
  return in_quotes(name, '"');
}

std::string SqlWriter::name_of(const rows::Table& table) const {
  const std::string schema =
      options_.schema.value_or(options_.dialect == Dialect::sqlite ? "" : table.schema);
  return (schema.empty() ? "" : identifier(schema) + ".") + identifier(table.name);
}

void SqlWriter::add_literal(Text& text, const rows::Column& column, const Row& row,
                            size_t at) const {
  const std::string_view value = row[at];
  const Dialect dialect = options_.dialect;
  const bool is_hex = is_hexadecimal(column.type);
  if (row.state(at) != Row::State::value) {
    text << "NULL";
  } else if ((column.type == Type::integer &&
              (column.type_name != "BOOLEAN" || dialect != Dialect::postgres)) ||
             (column.type == Type::decimal && dialect == Dialect::db2)) {
    text << value;
  } else if (column.type == Type::floating && dialect != Dialect::postgres) {
    text << fmt::format("{}{}", value, value.contains('e') ? "" : "e0");
  } else if (dialect == Dialect::postgres) {
    text << (is_hex ? fmt::format("E'\\\\x{}'", value) : postgres_text(value));
  } else if (dialect == Dialect::sqlite) {
    text << (is_hex ? fmt::format("X'{}'", value)
             : has_controls(value)
                 ? fmt::format("CAST(X'{:02X}' AS TEXT)", fmt::join(bytes_of(value), ""))
                 : in_quotes(value, '\''));
  } else if (!is_hex && column.type != Type::text) {
    text << in_quotes(value, '\'');
  } else {
    const std::vector<std::string> pieces = db2_pieces(value);
    for (const std::string& piece : pieces) {
      (&piece != pieces.data() ? text << "||" : text) << (column.type == Type::binary ? "BX"
                                                          : is_hex                    ? "X"
                                                                                      : "") +
                                                             piece;
    }
  }
}

void SqlWriter::add_change(Text& text, const rows::Table& table, const Row* from,
                           const Row* to) const {
  Names& names = names_[table.index];
  if (names.table.empty()) {
    names.table = name_of(table);
    for (const rows::Column& column : table.columns) {
      names.columns.push_back(identifier(column.name));
    }
  }
  // Db2 makes a new ROWID itself, and a float does not come back to its last bit.
  const auto for_columns = [&](std::string_view between, auto wanted, auto add) {
    bool first = true;
    for (size_t at = 0; at < table.columns.size(); ++at) {
      const rows::Column& column = table.columns[at];
      if ((column.type != Type::rowid || column.key_order != 0) && wanted(column, at)) {
        add(std::exchange(first, false) ? text : text << between, column, at);
      }
    }
  };
  const auto all = [](const rows::Column&, size_t) { return true; };
  if (from == nullptr) {
    text << "INSERT INTO" << names.table << "(";
    for_columns(",", all,
                [&](Text& out, const rows::Column&, size_t at) { out << names.columns[at]; });
    text << ")" << "VALUES" << "(";
    for_columns(",", all, [&](Text& out, const rows::Column& column, size_t at) {
      add_literal(out, column, *to, at);
    });
    text << ")";
    return;
  }
  text << (to == nullptr ? "DELETE FROM" : "UPDATE") << names.table;
  if (to != nullptr) {
    text << "SET";
    for_columns(
        ",", [&](const rows::Column&, size_t at) { return !to->same(at, *from); },
        [&](Text& out, const rows::Column& column, size_t at) {
          add_literal(out << names.columns[at] << "=", column, *to, at);
        });
  }
  text << "WHERE";
  const auto guards = [&](const rows::Column& column, size_t at) {
    return from->has(at) && ((column.type != Type::floating && !column.large) ||
                             column.key_order != 0 || table.key.empty());
  };
  for_columns("AND", guards, [&](Text& out, const rows::Column& column, size_t at) {
    add_literal(out << names.columns[at] << (from->state(at) == Row::State::value ? "=" : "IS"),
                column, *from, at);
  });
}

std::string SqlWriter::statement(const rows::Table& table, const Row* from, const Row* to) const {
  Text text(options_.dialect == Dialect::db2);
  if (from == nullptr && to == nullptr) {
    return (text << "DELETE FROM" << name_of(table)).finish();
  }
  if (options_.dialect == Dialect::sqlite) {
    add_change(text, table, from, to);
    return text.finish() + "INSERT INTO arclog_misses SELECT changes() WHERE changes() <> 1;\n";
  }
  if (options_.dialect == Dialect::postgres) {
    add_change(text << "WITH hit AS (", table, from, to);
    return (text << "RETURNING 1) INSERT INTO arclog_guard SELECT count(*) FROM hit HAVING "
                    "count(*) <> 1")
        .finish();
  }
  if (from != nullptr) {
    text << "SELECT CASE COUNT(*) WHEN 1 THEN 1"
         << "ELSE RAISE_ERROR('70001', 'NOT EXACTLY ONE ROW') END"
         << (to != nullptr ? "FROM FINAL TABLE (" : "FROM OLD TABLE (");
  }
  add_change(text, table, from, to);
  return (from != nullptr ? text << ")" : text).finish();
}

}  // namespace arclog::recovery
