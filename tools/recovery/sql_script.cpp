#include "tools/recovery/sql_script.h"

#include "codec/base/error.h"
#include "tools/recovery/audit.h"

namespace arclog::recovery {
namespace {

using rows::Change;

/// Stands in front of each entry of the spool. A unit's heading has no marks.
using Head = std::array<u8, sizeof(Marks)>;

/// Whether the log has all that a statement from one row to the other needs.
bool suffices(const rows::Table& table, const rows::Row* from, const rows::Row* to) {
  for (size_t at = 0; at < table.columns.size(); ++at) {
    const rows::Column& column = table.columns[at];
    const bool is_key = table.key.empty() || column.key_order != 0;
    const bool unchanged = from != nullptr && from->state(at) == rows::Row::State::absent &&
                           to != nullptr && to->state(at) == rows::Row::State::absent;
    if (column.type != rows::Type::opaque && ((from != nullptr && is_key && !from->has(at)) ||
                                              (to != nullptr && !to->has(at) && !unchanged))) {
      return false;
    }
  }
  return true;
}

bool changes_nothing(const Change& change) {
  for (size_t at = 0;
       change.operation == rows::Operation::update && at < change.table->columns.size(); ++at) {
    if (!change.before->same(at, *change.after) ||
        change.after->state(at) == rows::Row::State::unreadable) {
      return false;
    }
  }
  return change.operation == rows::Operation::update;
}

}  // namespace

void SqlScript::selected(const rows::Commit& commit, const Change& change) {
  const Time time = clock_.time_of(commit.lrsn, commit.format);
  tables_.try_emplace(change.table->index, Use{change.table, time});
  if (change.partial || changes_nothing(change)) {
    return;
  }
  if (const bool truncates = change.operation == rows::Operation::truncate;
      truncates ? undoes_
                : !suffices(*change.table, undoes_ ? change.after : change.before,
                            undoes_ ? change.before : change.after)) {
    lacking_.add([&] {
      return fmt::format("the {} of {} at RBA {}",
                         rows::kOperationNames[static_cast<size_t>(change.operation)],
                         change.table->label(), to_string(change.position));
    });
    return;
  }
  if (const std::pair key(commit.member, commit.position);
      std::exchange(commit_, key) != key || heading_.empty()) {
    end_unit();
    heading_ = writer_.comment(fmt::format(
        "Unit {}{}, committed {}{}", to_string(commit.unit),
        commit.member != 0 ? fmt::format(" of member {}", commit.member) : "", clock_.text(time),
        commit.who ? fmt::format(" by {}, plan {}", commit.who->authid, commit.who->plan) : ""));
    if (!undoes_) {
      statements_.push({Head{}, bytes_of(heading_)});
    }
  }
  const Marks marks = undoes_ ? marks_of(change) : Marks{1};
  if (undoes_) {
    later_.add_selected(marks);
  }
  try {
    statements_.push(
        {std::bit_cast<Head>(marks),
         bytes_of(writer_.statement(*change.table, undoes_ ? change.after : change.before,
                                    undoes_ ? change.before : change.after))});
  } catch (const Error& error) {
    throw Error(error.fault(), fmt::format("{} at RBA {}: {}", change.table->label(),
                                           to_string(change.position), error.what()));
  }
}

void SqlScript::end_unit() {
  if (undoes_ && !heading_.empty()) {
    statements_.push({Head{}, bytes_of(std::exchange(heading_, ""))});
  }
}

void SqlScript::other(const rows::Commit& commit, const Change& change) {
  const bool has_key =
      change.partial ||
      (keyed_row(change) != nullptr &&
       keyed_row(change) == (change.before != nullptr ? change.before : change.after));
  if (wants_others() && change.operation == rows::Operation::truncate &&
      tables_.contains(change.table->index)) {
    lacking_.add([&] {
      return fmt::format("the later truncate of {} at RBA {}", change.table->label(),
                         to_string(change.position));
    });
  } else if (wants_others() && (change.partial || !changes_nothing(change))) {
    later_.add_other(change, has_key && !change.partial,
                     [&] { return describe(commit, change, clock_); });
  }
}

std::vector<std::string> SqlScript::obstacles() const {
  std::vector<std::string> found;
  if (lacking_.count != 0) {
    found.push_back("the log does not have all the values of " + lacking_.text());
  }
  std::map<std::string, const rows::Table*> by_name;
  for (const auto& [index, use] : tables_) {
    const rows::Table& table = *use.table;
    if (const auto opaque =
            std::ranges::find(table.columns, rows::Type::opaque, &rows::Column::type);
        opaque != table.columns.end()) {
      found.push_back(fmt::format("{} has the {} column {}, whose values arclog cannot read",
                                  table.label(), opaque->type_name, opaque->name));
    }
    const rows::Table& named = *by_name.try_emplace(writer_.name_of(table), &table).first->second;
    if (named.label() != table.label()) {
      found.push_back(fmt::format("{} and {} would have one name. Choose one with --table",
                                  named.label(), table.label()));
    } else if (&named != &table || table.altered > use.first ||
               (undoes_ && table.to.index() != 0)) {
      found.push_back(fmt::format("{} was altered or made anew after its first change in the range",
                                  table.label()));
    }
  }
  return found;
}

u64 SqlScript::write(print::TextOut& out, const std::vector<std::string>& notes) {
  for (const std::string& note : notes) {
    out << writer_.comment(note);
  }
  out << writer_.prologue();
  u64 skipped = 0;
  bool open = false;
  end_unit();
  statements_.for_each(undoes_, [&](Bytes entry) {
    Head head{};
    std::ranges::copy(entry.first(head.size()), head.begin());
    const std::string_view text(as_chars(entry.data() + head.size()), entry.size() - head.size());
    if (head == Head{}) {
      out << (std::exchange(open, false) ? writer_.commit() : "");
      heading_ = text;
    } else if (later_.is_overtaken(std::bit_cast<Marks>(head))) {
      ++skipped;
    } else {
      if (!std::exchange(open, true)) {
        out << '\n' << heading_ << writer_.begin();
      }
      out << text;
    }
  });
  out << (open ? writer_.commit() : "");
  return skipped;
}

}  // namespace arclog::recovery
