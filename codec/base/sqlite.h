#pragma once

#include <memory>
#include <string>

#include "codec/base/bytes.h"

struct sqlite3;
struct sqlite3_stmt;

// Failures are Errors that start with the database's label. One thread may use a database.
namespace arclog::sqlite {

/// Parameters count from 1 and columns from 0. What is bound must last until the statement is
/// reset, and what is read lasts until its next step.
class Statement {
 public:
  enum class Kind : u8 { integer = 1, real, text, blob, null };

  void bind(int at, i64 value);
  void bind(int at, double value);
  void bind(int at, std::string_view text);
  void bind(int at, Bytes bytes);
  void bind(int at, std::nullptr_t);
  /// Starts again, with all parameters.
  Statement& with(const auto&... values) {
    reset();
    [[maybe_unused]] int at = 0;
    (bind(++at, values), ...);
    return *this;
  }

  /// False after the last row.
  bool step();
  void reset();
  /// Steps to the end, and returns the number of rows that were changed.
  i64 finish();
  i64 run(const auto&... values) { return with(values...).finish(); }

  [[nodiscard]] Kind kind(int at) const;
  [[nodiscard]] i64 integer(int at) const;
  [[nodiscard]] double real(int at) const;
  [[nodiscard]] std::string_view text(int at) const;
  [[nodiscard]] Bytes bytes(int at) const;

 private:
  friend class Database;
  struct Finalize {
    void operator()(sqlite3_stmt* statement) const;
  };
  Statement(sqlite3_stmt* statement, const std::string& label)
      : statement_(statement), label_(&label) {}

  std::unique_ptr<sqlite3_stmt, Finalize> statement_;
  const std::string* label_;
};

class Database {
 public:
  /// The file must exist. With no path it is a private one in TMPDIR, which ends with this.
  Database(const std::string& path, std::string label);
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;
  ~Database();

  /// It must not outlive this.
  [[nodiscard]] Statement prepare(const std::string& sql);
  void execute(const std::string& sql);
  i64 run(const std::string& sql, const auto&... values) { return prepare(sql).run(values...); }
  /// If a transaction is open.
  void roll_back();
  [[nodiscard]] bool has_table(const std::string& name);
  [[nodiscard]] const std::string& label() const { return label_; }

 private:
  sqlite3* database_ = nullptr;
  std::string label_;
};

}  // namespace arclog::sqlite
