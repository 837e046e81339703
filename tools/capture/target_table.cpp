#include "tools/capture/target_table.h"

#include <fmt/ranges.h>

#include "codec/base/error.h"
#include "tools/capture/registry.h"

namespace arclog::capture {
namespace {

using rows::Type;

std::string postgres_type(const rows::Column& column) {
  constexpr u32 kFinest = 6;
  switch (column.type) {
    case Type::integer:
      return "bigint";
    case Type::decimal:
      return "numeric";
    case Type::floating:
      return "double precision";
    case Type::date:
      return "date";
    case Type::time:
      return "time";
    case Type::timestamp:
      return column.scale <= kFinest ? "timestamp" : "text";
    case Type::zoned_timestamp:
      return column.scale <= kFinest ? "timestamptz" : "text";
    default:
      return is_hexadecimal(column.type) ? "bytea" : "text";
  }
}

int value_column(size_t at) { return kValues + 2 * static_cast<int>(at); }

std::string parameter(std::vector<int>& columns, int column) {
  columns.push_back(column);
  return fmt::format("${}", columns.size());
}

}  // namespace

void Origin::fail(std::string_view cause) const {
  if (table == nullptr) {
    throw Error(
        Fault::conflict,
        fmt::format(
            "cannot record the progress, so another apply may be running as this consumer: {}",
            cause));
  }
  throw Error(Fault::conflict,
              fmt::format("cannot apply the {} of {} at {}, committed at {}: {}",
                          rows::kOperationNames.at(std::string_view("IUDT").find(operation)),
                          table->label(), to_string(intent), to_string(commit), cause));
}

void TargetTable::create() {
  const rows::Table& table = source_.table;
  std::vector<std::string> parts;
  std::vector<std::string> key(table.key.size());
  parts.reserve(table.columns.size() + 1);
  for (size_t at = 0; at < table.columns.size(); ++at) {
    parts.push_back(fmt::format("{} {}", name_of(at),
                                target_.dialect() == recovery::Dialect::postgres
                                    ? postgres_type(table.columns[at])
                                    : std::string(sqlite_type(table.columns[at].type))));
  }
  std::ranges::transform(table.key, key.begin(), [&](size_t at) { return name_of(at); });
  if (!key.empty()) {
    parts.push_back(fmt::format("primary key ({})", fmt::join(key, ", ")));
  }
  target_.execute(fmt::format("create table if not exists {} ({})", name_, fmt::join(parts, ", ")));
}

std::string TargetTable::condition(const Origin& origin, Plan& plan) const {
  const rows::Table& table = source_.table;
  const bool is_postgres = target_.dialect() == recovery::Dialect::postgres;
  const bool is_keyed = !table.key.empty();
  std::vector<std::string> tests;
  for (size_t at = 0; at < table.columns.size(); ++at) {
    if (is_keyed && table.columns[at].key_order == 0) {
      continue;
    }
    const bool has_before = origin.operation == 'U' && !lacks(at, kNoBefore);
    // With no before image, a key that has changed finds no row.
    if (!has_before && (lacks(at, kNoValue) || (origin.operation == 'U' && !is_keyed))) {
      origin.fail(fmt::format("the log does not have its {}, which the row is found by",
                              table.columns[at].name));
    }
    tests.push_back(fmt::format("{} {} {}", name_of(at),
                                !is_postgres ? "is"
                                : is_keyed   ? "="
                                             : "is not distinct from",
                                parameter(plan.columns, value_column(at) + (has_before ? 1 : 0))));
  }
  // Of equal rows, any one will do.
  return is_keyed ? fmt::format("{}", fmt::join(tests, " and "))
                  : fmt::format("({0}) = (select {0} from {1} where {2} limit 1)",
                                is_postgres ? "tableoid, ctid" : "_rowid_", name_,
                                fmt::join(tests, " and "));
}

TargetTable::Plan TargetTable::make_plan(const Origin& origin) const {
  Plan plan;
  std::vector<std::string> columns;
  std::vector<std::string> values;
  const bool inserts = origin.operation == 'I';
  for (size_t at = 0; (inserts || origin.operation == 'U') && at < source_.columns.size(); ++at) {
    if (!lacks(at, kNoValue)) {
      columns.push_back(name_of(at));
      values.push_back((inserts ? "" : columns.back() + " = ") +
                       parameter(plan.columns, value_column(at)));
    }
  }
  std::string sql = inserts ? fmt::format("insert into {} ({}) values ({})", name_,
                                          fmt::join(columns, ", "), fmt::join(values, ", "))
                    : origin.operation == 'U'
                        ? fmt::format("update {} set {}", name_, fmt::join(values, ", "))
                        : "delete from " + name_;
  if (origin.operation == 'U' || origin.operation == 'D') {
    sql += " where " + condition(origin, plan);
  }
  plan.statement = target_.prepare(sql);
  return plan;
}

void TargetTable::apply(const sqlite::Statement& row, Seq commit, Seq intent) {
  using Kind = sqlite::Statement::Kind;
  const std::string_view operation = row.text(kOperation);
  require(operation.size() == 1 && operation.find_first_of("IUDT") == 0,
          "an IBMSNAP_OPERATION is none of I, U, D and T");
  const Origin origin{&source_.table, commit, intent, operation[0]};
  shape_.assign(operation).append(row.text(kAbsent)).resize(1 + source_.columns.size(), '0');
  for (size_t at = 0; at < source_.columns.size(); ++at) {
    shape_[1 + at] =
        commit <= source_.columns[at].since ? char{'0' + kNoValue + kNoBefore} : shape_[1 + at];
  }
  if (origin.operation == 'U' && shape_.find_first_of("02") == std::string::npos) {
    return;
  }
  auto plan = plans_.find(shape_);
  if (plan == plans_.end()) [[unlikely]] {
    plan = plans_.emplace(shape_, make_plan(origin)).first;
  }
  values_.clear();
  for (const int column : plan->second.columns) {
    const Kind kind = row.kind(column);
    values_.push_back(kind == Kind::integer ? Value{.kind = kind, .integer = row.integer(column)}
                      : kind == Kind::real  ? Value{.kind = kind, .real = row.real(column)}
                                            : Value{kind, row.text(column)});
  }
  target_.send(plan->second.statement, values_, origin);
}

}  // namespace arclog::capture
