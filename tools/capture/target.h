#pragma once

#include "tools/capture/store.h"
#include "tools/recovery/sql_dialect.h"

namespace arclog::capture {

struct Value {
  sqlite::Statement::Kind kind = sqlite::Statement::Kind::null;
  std::string_view bytes;
  i64 integer = 0;
  double real = 0;
};

/// What a statement stands for: a change or, with no table, the consumer's progress.
struct Origin {
  /// Throws Fault::conflict.
  [[noreturn]] void fail(std::string_view cause) const;
  void expect(i64 hits) const {
    if (hits != 1 && operation != 'T') [[unlikely]] {
      fail(hits == 0 ? "the target has no such row" : "the target has several such rows");
    }
  }

  const rows::Table* table = nullptr;
  Seq commit;
  Seq intent;
  char operation = 0;
};

/// A database that changes are applied to. Parameters are written $1, $2 and so on, in that order.
class Target : public Interface {
 public:
  [[nodiscard]] virtual recovery::Dialect dialect() const = 0;
  /// With no secret in it.
  [[nodiscard]] virtual std::string label() const = 0;

  /// After all that was sent has succeeded.
  virtual void execute(const std::string& sql) = 0;
  /// The first value of the first row, or nothing.
  virtual std::string query(const std::string& sql, const std::string& parameter) = 0;
  size_t prepare(const std::string& sql) {
    if (!numbers_.contains(sql)) {
      compile(sql, numbers_.size());
    }
    return numbers_.emplace(sql, numbers_.size()).first->second;
  }
  /// It may fail in a later call.
  virtual void send(size_t statement, std::span<const Value> values, const Origin& origin) = 0;

 private:
  /// The numbers count from 0.
  virtual void compile(const std::string& sql, size_t number) = 0;

  std::map<std::string, size_t> numbers_;
};

std::unique_ptr<Target> open_sqlite(const Path& path);
/// By a connection string or a URI, as libpq reads it.
std::unique_ptr<Target> open_postgres(const std::string& connection);

}  // namespace arclog::capture
