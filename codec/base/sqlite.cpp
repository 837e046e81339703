#include "codec/base/sqlite.h"

#include <sqlite3.h>

#include <thread>

#include "codec/base/error.h"

namespace arclog::sqlite {
namespace {

Error failure(sqlite3* database, const std::string& label) {
  const int code = sqlite3_errcode(database);
  return {code == SQLITE_CORRUPT || code == SQLITE_NOTADB ? Fault::damaged
          : code == SQLITE_CONSTRAINT || code == SQLITE_ERROR || code == SQLITE_MISMATCH
              ? Fault::conflict
              : Fault::io,
          label + ": " + sqlite3_errmsg(database)};
}

/// It looks often, to find the short pause between two transactions of a busy writer.
int wait_for_lock(void* /*unused*/, int tries) {
  constexpr std::chrono::milliseconds kPause(1);
  std::this_thread::sleep_for(kPause);
  return tries * kPause < std::chrono::hours(1) ? 1 : 0;
}

}  // namespace

void Statement::Finalize::operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }

void Statement::bind(int at, i64 value) { sqlite3_bind_int64(statement_.get(), at, value); }
void Statement::bind(int at, double value) { sqlite3_bind_double(statement_.get(), at, value); }
void Statement::bind(int at, std::nullptr_t) { sqlite3_bind_null(statement_.get(), at); }

// SQLite takes a null pointer for NULL.
void Statement::bind(int at, std::string_view text) {
  sqlite3_bind_text64(statement_.get(), at, text.empty() ? "" : text.data(), text.size(),
                      SQLITE_STATIC, SQLITE_UTF8);
}

void Statement::bind(int at, Bytes bytes) {
  sqlite3_bind_blob64(statement_.get(), at, bytes.empty() ? "" : as_chars(bytes.data()),
                      bytes.size(), SQLITE_STATIC);
}

bool Statement::step() {
  const int result = sqlite3_step(statement_.get());
  if (result != SQLITE_ROW && result != SQLITE_DONE) [[unlikely]] {
    reset();
    throw failure(sqlite3_db_handle(statement_.get()), *label_);
  }
  return result == SQLITE_ROW;
}

void Statement::reset() { sqlite3_reset(statement_.get()); }

i64 Statement::finish() {
  while (step()) {
  }
  reset();
  return sqlite3_changes64(sqlite3_db_handle(statement_.get()));
}

Statement::Kind Statement::kind(int at) const {
  return static_cast<Kind>(sqlite3_column_type(statement_.get(), at));
}
i64 Statement::integer(int at) const { return sqlite3_column_int64(statement_.get(), at); }
double Statement::real(int at) const { return sqlite3_column_double(statement_.get(), at); }

std::string_view Statement::text(int at) const {
  const Bytes found = bytes(at);
  return {as_chars(found.data()), found.size()};
}

Bytes Statement::bytes(int at) const {
  const auto* data = static_cast<const u8*>(sqlite3_column_blob(statement_.get(), at));
  return {data, static_cast<size_t>(sqlite3_column_bytes(statement_.get(), at))};
}

Database::Database(const std::string& path, std::string label) : label_(std::move(label)) {
  // A relative path could be taken for a URI or for ":memory:".
  const std::string plain = path.empty() || path[0] == '/' ? path : "./" + path;
  if (sqlite3_open_v2(plain.c_str(), &database_, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX,
                      nullptr) != SQLITE_OK) {
    const std::unique_ptr<sqlite3, int (*)(sqlite3*)> closer(database_, sqlite3_close);
    throw failure(database_, label_);
  }
  sqlite3_busy_handler(database_, wait_for_lock, nullptr);
  // Otherwise a quoted name that no column has is a string.
  sqlite3_db_config(database_, SQLITE_DBCONFIG_DQS_DML, 0, nullptr);
}

Database::~Database() { sqlite3_close_v2(database_); }

Statement Database::prepare(const std::string& sql) {
  sqlite3_stmt* statement = nullptr;
  if (sqlite3_prepare_v2(database_, sql.c_str(), -1, &statement, nullptr) != SQLITE_OK) {
    throw failure(database_, label_);
  }
  return {statement, label_};
}

void Database::execute(const std::string& sql) {
  if (sqlite3_exec(database_, sql.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK) {
    throw failure(database_, label_);
  }
}

void Database::roll_back() {
  if (sqlite3_get_autocommit(database_) == 0) {
    execute("rollback");
  }
}

bool Database::has_table(const std::string& name) {
  return prepare("select 1 from pragma_table_info(?)").with(name).step();
}

}  // namespace arclog::sqlite
