#include <fmt/ranges.h>

#include <charconv>

#include "tools/capture/output.h"
#include "tools/capture/registry.h"

namespace arclog::capture {
namespace {

using rows::Row;

constexpr size_t kNowhere = ~size_t{0};

template <class Number>
Number number_of(std::string_view text) {
  Number number{};
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

class ChangeTables final : public Output {
 public:
  ChangeTables(Store& store, const rows::Catalog& catalog, std::vector<Registration> registered,
               print::Clock& clock)
      : database_(store.database()),
        registered_(std::move(registered)),
        clock_(clock),
        add_unit_(database_.prepare("insert into IBMSNAP_UOW values (?, ?, ?, ?, ?, ' ', ' ')")),
        writers_(catalog.tables().size()) {}

  void change(const Unit& unit, Seq intent, const rows::Change& change) override {
    if (unit.changes == 0) {
      const rows::Commit& commit = *unit.commit;
      const rows::Identity& who = commit.who ? *commit.who : nobody_;
      const std::array id = stored({commit.unit});
      add_unit_.run(Bytes(id).first(10), stored(unit.seq),
                    timestamp(clock_, clock_.time_of(commit.lrsn, commit.format)), who.correlation,
                    who.authid);
    }
    Writer& writer = writer_of(*change.table);
    const bool updates = change.operation == rows::Operation::update;
    const Row* value = change.after != nullptr ? change.after : change.before;
    absent_.assign(writer.places.size(), '0');
    decoded_.clear();
    decoded_.reserve((value != nullptr ? value->text.size() : 0) +
                     (updates ? change.before->text.size() : 0));
    for (size_t at = 0; at < writer.places.size(); ++at) {
      const int parameter = 1 + kValues + 2 * static_cast<int>(at);
      const bool has_value = bind(writer, parameter, *change.table, value, writer.places[at]);
      const bool has_before = bind(writer, parameter + 1, *change.table,
                                   updates ? change.before : nullptr, writer.places[at]);
      absent_[at] =
          static_cast<char>('0' + (has_value ? 0 : kNoValue) + (has_before ? 0 : kNoBefore));
    }
    absent_.find_first_not_of('0') != std::string::npos ? writer.insert.bind(1 + kAbsent, absent_)
                                                        : writer.insert.bind(1 + kAbsent, nullptr);
    writer.insert.run(stored(unit.seq), stored(intent),
                      std::string_view("IUDT").substr(static_cast<size_t>(change.operation), 1));
    writer.written = true;
  }

  void abandon(const Unit& unit) override {
    for (const Registration& it : registered_) {
      database_.run(
          fmt::format("delete from {} where IBMSNAP_COMMITSEQ = ?", capture::quoted(it.cd_table)),
          stored(unit.seq));
    }
    database_.run("delete from IBMSNAP_UOW where IBMSNAP_COMMITSEQ = ?", stored(unit.seq));
  }

  void break_history(Seq seq, const rows::Table* table) override {
    for (const Registration& it : registered_) {
      if (it.active && (table == nullptr || is_same_table(it.table, *table))) {
        broken_[&it] = std::max(broken_[&it], seq);
      }
    }
  }

  void flush(State& /*state*/, bool /*is_last*/) override {
    for (const auto& [it, seq] : std::exchange(broken_, {})) {
      database_.run(
          "update IBMSNAP_REGISTER set CD_OLD_SYNCHPOINT = max(CD_OLD_SYNCHPOINT, ?) where "
          "CD_TABLE = ?",
          stored(seq), it->cd_table);
    }
    for (const std::unique_ptr<Writer>& writer : writers_) {
      if (writer && std::exchange(writer->written, false)) {
        database_.run(
            fmt::format("update IBMSNAP_REGISTER set CD_NEW_SYNCHPOINT = coalesce((select "
                        "max(IBMSNAP_COMMITSEQ) from {}), CD_NEW_SYNCHPOINT) where CD_TABLE = ?",
                        capture::quoted(writer->cd_table)),
            writer->cd_table);
      }
    }
  }

 private:
  /// For one version of a table.
  struct Writer {
    std::string cd_table;
    sqlite::Statement insert;
    std::vector<size_t> places;  ///< Of the registration's columns in its rows.
    bool written = false;
  };

  Writer& writer_of(const rows::Table& table) {
    std::unique_ptr<Writer>& writer = writers_[table.index];
    if (!writer) [[unlikely]] {
      const Registration& it = *std::ranges::find_if(registered_, [&](const Registration& other) {
        return is_same_table(other.table, table);
      });
      writer = std::make_unique<Writer>(Writer{
          it.cd_table,
          database_.prepare(fmt::format(
              "insert into {} ({}) values ({})", capture::quoted(it.cd_table), it.cd_columns(),
              fmt::join(std::string(kValues + 2 * it.table.columns.size(), '?'), ", ")))});
      for (const rows::Column& column : it.table.columns) {
        const auto found = std::ranges::find(table.columns, column.name, &rows::Column::name);
        writer->places.push_back(found != table.columns.end()
                                     ? static_cast<size_t>(found - table.columns.begin())
                                     : kNowhere);
      }
    }
    return *writer;
  }

  /// False if there is a row, and it lacks the value.
  bool bind(Writer& writer, int parameter, const rows::Table& table, const Row* row, size_t at) {
    if (row == nullptr || at == kNowhere || row->state(at) != Row::State::value) {
      writer.insert.bind(parameter, nullptr);
      return row == nullptr || (at != kNowhere && row->has(at));
    }
    const std::string_view text = (*row)[at];
    const rows::Type type = table.columns[at].type;
    if (type == rows::Type::integer) {
      writer.insert.bind(parameter, number_of<i64>(text));
    } else if (type == rows::Type::floating) {
      writer.insert.bind(parameter, number_of<double>(text));
    } else if (is_hexadecimal(type)) {
      for (size_t digit = 0; digit + 1 < text.size(); digit += 2) {
        std::from_chars(&text[digit], &text[digit] + 2, decoded_.emplace_back(), 16);
      }
      writer.insert.bind(parameter, Bytes(decoded_).last(text.size() / 2));
    } else {
      writer.insert.bind(parameter, text);
    }
    return true;
  }

  sqlite::Database& database_;
  std::vector<Registration> registered_;
  print::Clock& clock_;
  sqlite::Statement add_unit_;
  std::vector<std::unique_ptr<Writer>> writers_;  ///< By the catalog's index.
  std::map<const Registration*, Seq> broken_;
  rows::Identity nobody_;
  std::string absent_;
  Buffer decoded_;  ///< The binary values of one change. It does not move while they are bound.
};

}  // namespace

std::string timestamp(print::Clock& clock, Time time) {
  std::string text(clock.text(time).substr(0, 26));
  std::ranges::replace(text, 'T', ' ');
  return text;
}

std::unique_ptr<Output> to_tables(Store& store, const rows::Catalog& catalog,
                                  std::vector<Registration> registered, print::Clock& clock) {
  return std::make_unique<ChangeTables>(store, catalog, std::move(registered), clock);
}

}  // namespace arclog::capture
