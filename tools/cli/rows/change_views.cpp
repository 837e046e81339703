#include "tools/cli/rows/change_views.h"

#include <fmt/ranges.h>

#include "tools/cli/page.h"
#include "tools/cli/report.h"
#include "tools/recovery/audit.h"
#include "tools/recovery/change_json.h"

namespace arclog::cli {
namespace {

using print::Clock;
using print::TextOut;
using rows::Change;
using rows::Commit;

std::string operation_of(const Change& change) {
  return std::string(rows::kOperationNames[static_cast<size_t>(change.operation)]);
}
rows::Identity who(const Commit& commit) { return commit.who.value_or(rows::Identity{}); }

std::string column_text(const Change& change, size_t at) {
  const std::string before = recovery::value_text(*change.table, change.before, at);
  const std::string after = recovery::value_text(*change.table, change.after, at);
  return fmt::format("{}: {}{}{}", change.table->columns[at].name, before,
                     change.operation == rows::Operation::update ? " -> " : "", after);
}

std::string_view remark(const Commit& commit, const Change& change) {
  return change.partial ? "partial: the row is not known"
         : commit.cut   ? "its unit began before the log that was read"
                        : "";
}

/// The objects that were created, altered and dropped.
class Definitions {
 public:
  void add(const Commit& commit, const Change& change, Clock& clock) {
    if (const std::optional<recovery::Definition> found = recovery::definition_of(change)) {
      table.add({std::string(clock.text(clock.time_of(commit.lrsn, commit.format))),
                 who(commit).authid, who(commit).plan, std::string(found->action),
                 std::string(found->kind), found->name});
    }
  }
  Table table{{"Time", "Authorization id", "Plan", "Action", "Kind", "Object"}};
};

class RowsJson final : public ChangeView {
 public:
  RowsJson(TextOut& out, Clock& clock) : json_(out, clock) {}
  void selected(const Commit& commit, const Change& change) override {
    json_.write(commit, change);
  }

 private:
  recovery::ChangeJson json_;
};

class Text final : public ChangeView {
 public:
  Text(TextOut& out, Clock& clock, bool audits) : out_(out), clock_(clock), audits_(audits) {}

  void selected(const Commit& commit, const Change& change) override {
    out_ << printable(recovery::describe(commit, change, clock_));
    if (audits_) {
      out_ << "  correlation " << who(commit).correlation << "  connection "
           << who(commit).connection;
      definitions_.add(commit, change, clock_);
    }
    out_ << (remark(commit, change).empty() ? "" : "  ") << remark(commit, change) << '\n';
    for (const size_t at : recovery::changed_columns(change)) {
      out_ << "    " << printable(column_text(change, at)) << '\n';
    }
  }
  void finish() override {
    out_ << (definitions_.table.empty()
                 ? ""
                 : "\nObjects created, altered and dropped\n" + definitions_.table.render());
  }

 private:
  TextOut& out_;
  Clock& clock_;
  bool audits_;
  Definitions definitions_;
};

class AuditJson final : public ChangeView {
 public:
  AuditJson(TextOut& out, Clock& clock) : out_(out), json_(out, clock) {}

  void selected(const Commit& commit, const Change& change) override {
    const std::vector<rows::Column>& columns = change.table->columns;
    json_.write_head(commit, change);
    (out_ << R"(,"correlation":)").quoted(who(commit).correlation) << R"(,"connection":)";
    out_.quoted(who(commit).connection) << R"(,"key":{)";
    for (const size_t& at : change.table->key) {
      (out_ << (&at == change.table->key.data() ? "" : ",")).quoted(columns[at].name) << ':';
      json_.write_value(columns[at], recovery::keyed_row(change), at);
    }
    out_ << R"(},"columns":{)";
    const std::vector<size_t> changed = recovery::changed_columns(change);
    for (const size_t& at : changed) {
      (out_ << (&at == changed.data() ? "" : ",")).quoted(columns[at].name) << R"(:{"before":)";
      json_.write_value(columns[at], change.before, at);
      out_ << R"(,"after":)";
      json_.write_value(columns[at], change.after, at);
      out_ << '}';
    }
    out_ << '}';
    if (const std::optional<recovery::Definition> found = recovery::definition_of(change)) {
      (out_ << R"(,"object":{"action":")" << found->action << R"(","kind":")" << found->kind
            << R"(","name":)")
              .quoted(found->name)
          << '}';
    }
    out_ << "}\n";
  }

 private:
  TextOut& out_;
  recovery::ChangeJson json_;
};

class AuditCsv final : public ChangeView {
 public:
  AuditCsv(TextOut& out, Clock& clock) : out_(out), clock_(clock) {
    out_ << "time,member,urid,rba,authid,plan,correlation,connection,schema,table,op,key,column,"
            "before,after,remark\n";
  }

  void selected(const Commit& commit, const Change& change) override {
    const rows::Identity identity = who(commit);
    const std::string head = fmt::format(
        "{},{},{},{},{},{},{},{},{},{},{},{},",
        clock_.text(clock_.time_of(commit.lrsn, commit.format)), commit.member,
        to_string(commit.unit), to_string(change.position), csv_text(identity.authid),
        csv_text(identity.plan), csv_text(identity.correlation), csv_text(identity.connection),
        csv_text(change.table->schema), csv_text(change.table->name), operation_of(change),
        csv_text(recovery::key_text(change)));
    const std::optional<recovery::Definition> found = recovery::definition_of(change);
    const std::string note =
        csv_text(found ? fmt::format("{} {} {}", found->action, found->kind, found->name)
                       : std::string(remark(commit, change)));
    const std::vector<size_t> changed = recovery::changed_columns(change);
    for (const size_t at : changed) {
      out_ << head << csv_text(change.table->columns[at].name) << ','
           << cell(change, change.before, at) << ',' << cell(change, change.after, at) << ','
           << note << '\n';
    }
    if (changed.empty()) {
      out_ << head << ",,," << note << '\n';
    }
  }

 private:
  /// A null is an empty field, and an empty text a quoted one.
  static std::string cell(const Change& change, const rows::Row* row, size_t at) {
    if (row == nullptr || row->state(at) != rows::Row::State::value) {
      return "";
    }
    return (*row)[at].empty()                                   ? "\"\""
           : change.table->columns[at].type == rows::Type::text ? csv_text((*row)[at])
                                                                : std::string((*row)[at]);
  }

  TextOut& out_;
  Clock& clock_;
};

class AuditHtml final : public ChangeView {
 public:
  AuditHtml(TextOut& out, Clock& clock) : out_(out), clock_(clock) {}

  void selected(const Commit& commit, const Change& change) override {
    constexpr size_t kMostRows = 50'000;
    if (changes_.rows().size() > kMostRows) {
      throw Error(Fault::usage,
                  "a page holds 50,000 changes at most. Narrow the filters, or use --csv");
    }
    std::vector<std::string> columns;
    std::ranges::transform(recovery::changed_columns(change), std::back_inserter(columns),
                           [&](size_t at) { return column_text(change, at); });
    const rows::Identity identity = who(commit);
    changes_.add({std::string(clock_.text(clock_.time_of(commit.lrsn, commit.format))),
                  fmt::format("{} {} {}", identity.authid, identity.plan, identity.correlation),
                  operation_of(change) + " " + change.table->label(), recovery::key_text(change),
                  fmt::format("{}", fmt::join(columns, "; ")),
                  std::string(remark(commit, change))});
    ++counts_[{identity.authid, identity.plan, change.table->label()}].at(
        static_cast<size_t>(change.operation));
    definitions_.add(commit, change, clock_);
  }

  void finish() override {
    Table totals(
        {"Authorization id", "Plan", "Table", ">Inserts", ">Updates", ">Deletes", ">Truncates"});
    for (const auto& [names, counts] : counts_) {
      totals.add({names[0], names[1], names[2], grouped(counts[0]), grouped(counts[1]),
                  grouped(counts[2]), counts[3] != 0 ? grouped(counts[3]) : ""});
    }
    const std::string period =
        changes_.empty()
            ? ""
            : fmt::format(", from {} to {}", changes_.rows()[1][0], changes_.rows().back()[0]);
    out_ << html_page(
        "Audit of the log", counted(changes_.rows().size() - 1, "committed change") + period,
        "td{vertical-align:top}section:last-child td+td{white-space:normal}section:last-child "
        "td:nth-child(5){overflow-wrap:anywhere}",
        html_section("Objects created, altered and dropped", "", html_table(definitions_.table)) +
            html_section("Who changed what", "", html_table(totals)) +
            html_section("Each change", "In the order of the commits.", html_table(changes_)));
  }

 private:
  TextOut& out_;
  Clock& clock_;
  Table changes_{{"Time", "Who", "Change", "Row", "Columns", "Remark"}};
  std::map<std::array<std::string, 3>, std::array<u64, rows::kOperationNames.size()>> counts_;
  Definitions definitions_;
};

}  // namespace

std::unique_ptr<ChangeView> rows_as_json(TextOut& out, Clock& clock) {
  return std::make_unique<RowsJson>(out, clock);
}
std::unique_ptr<ChangeView> changes_as_text(TextOut& out, Clock& clock) {
  return std::make_unique<Text>(out, clock, false);
}
std::unique_ptr<ChangeView> audit_as_text(TextOut& out, Clock& clock) {
  return std::make_unique<Text>(out, clock, true);
}
std::unique_ptr<ChangeView> audit_as_json(TextOut& out, Clock& clock) {
  return std::make_unique<AuditJson>(out, clock);
}
std::unique_ptr<ChangeView> audit_as_csv(TextOut& out, Clock& clock) {
  return std::make_unique<AuditCsv>(out, clock);
}
std::unique_ptr<ChangeView> audit_as_html(TextOut& out, Clock& clock) {
  return std::make_unique<AuditHtml>(out, clock);
}

}  // namespace arclog::cli
