#include "codec/base/error.h"
#include "tools/capture/target.h"

namespace arclog::capture {
namespace {

class SqliteTarget final : public Target {
 public:
  explicit SqliteTarget(const Path& path) : database_(path, path) {}

  [[nodiscard]] recovery::Dialect dialect() const override { return recovery::Dialect::sqlite; }
  [[nodiscard]] std::string label() const override { return database_.label(); }

  void execute(const std::string& sql) override { database_.execute(sql); }

  std::string query(const std::string& sql, const std::string& parameter) override {
    sqlite::Statement row = database_.prepare(sql);
    return std::string(row.with(parameter).step() ? row.text(0) : "");
  }

  void compile(const std::string& sql, size_t /*number*/) override {
    statements_.push_back(database_.prepare(sql));
  }

  void send(size_t number, std::span<const Value> values, const Origin& origin) override {
    using Kind = sqlite::Statement::Kind;
    sqlite::Statement& statement = statements_[number];
    for (int at = 0; const Value& value : values) {
      ++at;
      value.kind == Kind::integer ? statement.bind(at, value.integer)
      : value.kind == Kind::real  ? statement.bind(at, value.real)
      : value.kind == Kind::text  ? statement.bind(at, value.bytes)
      : value.kind == Kind::blob  ? statement.bind(at, bytes_of(value.bytes))
                                  : statement.bind(at, nullptr);
    }
    i64 hits = 0;
    try {
      hits = statement.finish();
    } catch (const Error& error) {
      if (error.fault() != Fault::conflict) {
        throw;
      }
      origin.fail(error.what());
    }
    origin.expect(hits);
  }

 private:
  sqlite::Database database_;
  std::vector<sqlite::Statement> statements_;
};

}  // namespace

std::unique_ptr<Target> open_sqlite(const Path& path) {
  if (std::error_code unknown; !std::filesystem::exists(path, unknown)) {
    throw Error(Fault::absent, path.string() + ": no such file. --create makes it");
  }
  return std::make_unique<SqliteTarget>(std::filesystem::canonical(path));
}

}  // namespace arclog::capture
