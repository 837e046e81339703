#include <dlfcn.h>
#include <fmt/format.h>
#include <libpq-fe.h>

#include <charconv>

#include "codec/base/error.h"
#include "tools/capture/target.h"

namespace arclog::capture {
namespace {

template <class Function>
Function find_in_libpq(const char* name) {
  // It brings in TLS, Kerberos and LDAP, which would slow the start of every other command.
  void* const library = dlopen("libpq.so.5", RTLD_NOW);
  void* found = library != nullptr ? dlsym(library, name) : nullptr;
  if (found == nullptr) {
    throw Error(Fault::io, "applying to PostgreSQL needs libpq 14 or later: Debian's libpq5");
  }
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-reinterpret-cast): POSIX defines this cast.
  return reinterpret_cast<Function>(found);
}

struct Libpq {
// NOLINTNEXTLINE(bugprone-macro-parentheses): the name is declared.
#define ARCLOG_PQ(name) decltype(&PQ##name) name = find_in_libpq<decltype(&PQ##name)>("PQ" #name)
  ARCLOG_PQ(clear);
  ARCLOG_PQ(cmdTuples);
  ARCLOG_PQ(connectdbParams);
  ARCLOG_PQ(conninfoFree);
  ARCLOG_PQ(conninfoParse);
  ARCLOG_PQ(db);
  ARCLOG_PQ(enterPipelineMode);
  ARCLOG_PQ(errorMessage);
  ARCLOG_PQ(exec);
  ARCLOG_PQ(execParams);
  ARCLOG_PQ(exitPipelineMode);
  ARCLOG_PQ(finish);
  ARCLOG_PQ(getResult);
  ARCLOG_PQ(getvalue);
  ARCLOG_PQ(host);
  ARCLOG_PQ(ntuples);
  ARCLOG_PQ(pipelineSync);
  ARCLOG_PQ(port);
  ARCLOG_PQ(prepare);
  ARCLOG_PQ(resultErrorField);
  ARCLOG_PQ(resultStatus);
  ARCLOG_PQ(sendQueryPrepared);
  ARCLOG_PQ(status);
#undef ARCLOG_PQ
};

class PostgresTarget final : public Target {
 public:
  explicit PostgresTarget(const std::string& text) {
    // libpq's own message would repeat a password. It also takes a bare word for a database.
    PQconninfoOption* const parsed = pq_.conninfoParse(text.c_str(), nullptr);
    pq_.conninfoFree(parsed);
    if (parsed == nullptr && text.find_first_of("=:@ ") != std::string::npos) {
      throw Error(Fault::usage,
                  "--postgres takes a connection string or a URI, and this is neither");
    }
    const std::array<const char*, 4> keys{"dbname", "client_encoding", "fallback_application_name"};
    const std::array<const char*, 4> values{text.c_str(), "UTF8", "arclog"};
    connection_.reset(pq_.connectdbParams(keys.data(), values.data(), 1));
    require_connection(pq_.status(connection_.get()) == CONNECTION_OK);
    execute("set client_min_messages = warning");
  }

  [[nodiscard]] recovery::Dialect dialect() const override { return recovery::Dialect::postgres; }
  [[nodiscard]] std::string label() const override {
    const PGconn* const it = connection_.get();
    return fmt::format("{}:{}/{}", pq_.host(it), pq_.port(it), pq_.db(it));
  }

  void execute(const std::string& sql) override {
    settle();
    checked(pq_.exec(connection_.get(), sql.c_str()));
  }

  std::string query(const std::string& sql, const std::string& parameter) override {
    settle();
    const char* const value = parameter.c_str();
    const Result result = checked(
        pq_.execParams(connection_.get(), sql.c_str(), 1, nullptr, &value, nullptr, nullptr, 0));
    return pq_.ntuples(result.get()) != 0 ? pq_.getvalue(result.get(), 0, 0) : "";
  }

  void compile(const std::string& sql, size_t number) override {
    settle();
    checked(
        pq_.prepare(connection_.get(), fmt::format_int(number).c_str(), sql.c_str(), 0, nullptr));
  }

  void send(size_t statement, std::span<const Value> values, const Origin& origin) override {
    using Kind = sqlite::Statement::Kind;
    texts_.resize(std::max(texts_.size(), values.size()));
    pointers_.clear();
    sizes_.clear();
    formats_.clear();
    for (const Value& value : values) {
      std::string& text = texts_[pointers_.size()];
      value.kind == Kind::integer ? text = fmt::format_int(value.integer).c_str()
      : value.kind == Kind::real  ? text = fmt::to_string(value.real)
                                  : text = value.bytes;
      if (value.kind == Kind::text && text.contains('\0')) {
        origin.fail("a text holds a zero byte, which PostgreSQL cannot store");
      }
      pointers_.push_back(value.kind != Kind::null ? text.c_str() : nullptr);
      sizes_.push_back(static_cast<int>(text.size()));
      formats_.push_back(value.kind == Kind::blob ? 1 : 0);
    }
    require_connection(pq_.enterPipelineMode(connection_.get()) == 1 &&
                       pq_.sendQueryPrepared(connection_.get(), fmt::format_int(statement).c_str(),
                                             static_cast<int>(values.size()), pointers_.data(),
                                             sizes_.data(), formats_.data(), 0) == 1);
    sent_.push_back(origin);
    if (constexpr size_t kMostUnanswered = 20'000; sent_.size() == kMostUnanswered) {
      settle();
    }
  }

 private:
  using Result = std::unique_ptr<PGresult, decltype(&PQclear)>;

  void require_connection(bool holds) const {
    if (!holds) {
      const std::string_view message = pq_.errorMessage(connection_.get());
      throw Error(Fault::io, fmt::format("PostgreSQL: {}", message.substr(0, message.find('\n'))));
    }
  }

  Result checked(PGresult* raw, const Origin* origin = nullptr) const {
    Result result(raw, pq_.clear);
    const ExecStatusType status = pq_.resultStatus(raw);
    if (status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK || status == PGRES_PIPELINE_SYNC) {
      return result;
    }
    const char* const state = pq_.resultErrorField(raw, PG_DIAG_SQLSTATE);
    const char* const message = pq_.resultErrorField(raw, PG_DIAG_MESSAGE_PRIMARY);
    require_connection(state != nullptr && message != nullptr);
    // The classes of lost connections, exhausted resources and shutdowns.
    const bool is_outage = state[0] == '5' || std::string_view(state).starts_with("08");
    if (origin != nullptr && !is_outage) {
      origin->fail(message);
    }
    throw Error(is_outage ? Fault::io : Fault::conflict, fmt::format("PostgreSQL: {}", message));
  }

  /// Waits for the results of what was sent.
  void settle() {
    if (sent_.empty()) {
      return;
    }
    require_connection(pq_.pipelineSync(connection_.get()) == 1);
    for (const Origin& origin : std::exchange(sent_, {})) {
      const Result result = checked(pq_.getResult(connection_.get()), &origin);
      const std::string_view count = pq_.cmdTuples(result.get());
      i64 hits = 0;
      std::from_chars(count.data(), count.data() + count.size(), hits);
      origin.expect(hits);
      pq_.clear(pq_.getResult(connection_.get()));
    }
    checked(pq_.getResult(connection_.get()));
    require_connection(pq_.exitPipelineMode(connection_.get()) == 1);
  }

  Libpq pq_;
  std::unique_ptr<PGconn, decltype(&PQfinish)> connection_{nullptr, pq_.finish};

  std::vector<Origin> sent_;
  std::vector<std::string> texts_;
  std::vector<const char*> pointers_;
  std::vector<int> sizes_;
  std::vector<int> formats_;
};

}  // namespace

std::unique_ptr<Target> open_postgres(const std::string& connection) {
  return std::make_unique<PostgresTarget>(connection);
}

}  // namespace arclog::capture
