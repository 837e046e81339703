#include "tools/recovery/change_json.h"

#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

namespace arclog::recovery {
namespace {

std::string as_json(const std::string& text) {
  const bool is_plain =
      std::ranges::none_of(text, [](u8 c) { return c < ' ' || c > '~' || c == '"' || c == '\\'; });
  return is_plain
             ? '"' + text + '"'
             : nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace

const ChangeJson::Names& ChangeJson::names_of(const rows::Table& table) {
  names_.resize(std::max(names_.size(), table.index + 1));
  Names& names = names_[table.index];
  if (names.columns.empty()) {
    names.table = fmt::format(R"(,"schema":{},"table":{},"op":")", as_json(table.schema),
                              as_json(table.name));
    for (const rows::Column& column : table.columns) {
      names.columns.push_back("," + as_json(column.name) + ":");
    }
  }
  return names;
}

void ChangeJson::write_head(const rows::Commit& commit, const rows::Change& change) {
  if (const std::pair key(commit.member, commit.position);
      std::exchange(commit_, key) != key || unit_.empty()) {
    const auto name = [&](const std::string rows::Identity::* field) {
      return commit.who && !(*commit.who.*field).empty() ? as_json(*commit.who.*field) : "null";
    };
    unit_ = fmt::format(R"(","urid":"{}","commit_rba":"{}","time":"{}","plan":{},"authid":{})",
                        to_string(commit.unit), to_string(commit.position),
                        clock_.text(clock_.time_of(commit.lrsn, commit.format)),
                        name(&rows::Identity::plan), name(&rows::Identity::authid));
  }
  out_ << R"({"member":)" << commit.member << R"(,"rba":")" << change.position << unit_
       << names_of(*change.table).table
       << rows::kOperationNames[static_cast<size_t>(change.operation)] << '"';
  out_ << (commit.cut ? R"(,"cut":true)" : "") << (change.partial ? R"(,"partial":true)" : "");
}

void ChangeJson::write_value(const rows::Column& column, const rows::Row* row, size_t at) {
  if (row == nullptr || row->state(at) != rows::Row::State::value) {
    out_ << "null";
  } else if (column.type == rows::Type::text) {
    out_.quoted((*row)[at]);
  } else if (column.type == rows::Type::integer || column.type == rows::Type::floating) {
    out_ << (*row)[at];
  } else {
    out_ << '"' << (*row)[at] << '"';
  }
}

void ChangeJson::write_row(const rows::Table& table, const rows::Row* row) {
  if (row == nullptr) {
    out_ << "null";
    return;
  }
  const Names& names = names_of(table);
  size_t comma = 1;
  out_ << '{';
  for (size_t at = 0; at < table.columns.size(); ++at) {
    if (row->has(at)) {
      out_ << std::string_view(names.columns[at]).substr(std::exchange(comma, 0));
      write_value(table.columns[at], row, at);
    }
  }
  out_ << '}';
}

void ChangeJson::write(const rows::Commit& commit, const rows::Change& change) {
  write_head(commit, change);
  out_ << R"(,"before":)";
  write_row(*change.table, change.before);
  out_ << R"(,"after":)";
  write_row(*change.table, change.after);
  if (change.partial) {
    out_ << fmt::format(R"(,"rid":"{:010X}","offset":{},"undo":"{:02X}","redo":"{:02X}")",
                        change.rid, change.offset, fmt::join(change.undo, ""),
                        fmt::join(change.redo, ""));
  }
  out_ << "}\n";
}

}  // namespace arclog::recovery
