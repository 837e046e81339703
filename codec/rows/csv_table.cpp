#include "codec/rows/csv_table.h"

#include <csv.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>

#include "codec/base/error.h"
#include "codec/base/io.h"
#include "codec/base/letter_case.h"

namespace arclog::rows {
namespace {

using Cells = std::vector<std::string>;

constexpr size_t kMostTitleLines = 100;

/// Takes text line by line, so that each row knows where it ends.
class Parser : Interface {
 public:
  explicit Parser(char separator) {
    csv_init(&parser_, CSV_STRICT | CSV_STRICT_FINI);
    csv_set_delim(&parser_, static_cast<u8>(separator));
    csv_set_space_func(&parser_, [](u8 character) { return character == ' ' ? 1 : 0; });
  }
  ~Parser() override { csv_free(&parser_); }

  /// False at a misplaced quote.
  bool feed(std::string_view text) {
    return csv_parse(&parser_, text.data(), text.size(), on_cell, on_row, this) == text.size();
  }
  bool finish() { return csv_fini(&parser_, on_cell, on_row, this) == 0; }

  std::vector<Cells> rows;

 private:
  static void on_cell(void* data, size_t size, void* self) {
    std::string_view cell(static_cast<const char*>(data), size);
    cell = cell.substr(0, cell.find_last_not_of(" \t") + 1);
    cell.remove_prefix(std::min(cell.size(), cell.find_first_not_of(" \t")));
    static_cast<Parser*>(self)->cells_.emplace_back(cell);
  }
  static void on_row(int /*end*/, void* self) {
    auto& parser = *static_cast<Parser*>(self);
    parser.rows.push_back(std::exchange(parser.cells_, {}));
  }

  csv_parser parser_{};
  Cells cells_;
};

/// With its end.
std::string_view take_line(std::string_view& text) {
  const size_t end = std::min(text.find_first_of("\r\n"), text.size() - 1);
  if (end > kMiB) {
    throw Error(Fault::usage, "a line is longer than the limit of 1 MiB");
  }
  const std::string_view line = text.substr(0, end + (text.substr(end, 2) == "\r\n" ? 2 : 1));
  text.remove_prefix(line.size());
  return line;
}

Cells in_upper_case(Cells cells) {
  for (std::string& cell : cells) {
    cell = upper_case(cell);
  }
  return cells;
}

struct Header {
  Cells names;
  char separator = ',';
  size_t line = 0;
};

/// Takes it, and all before it, from `text`.
Header take_header(std::string_view& text, const std::vector<std::string_view>& wanted) {
  std::vector<std::string_view> fewest = wanted;
  for (size_t number = 1; number <= kMostTitleLines && !text.empty(); ++number) {
    const std::string_view line = take_line(text);
    for (const char separator : {',', ';', '\t', '|'}) {
      Parser parser(separator);
      if (!parser.feed(line) || !parser.finish() || parser.rows.empty()) {
        continue;
      }
      const Cells names = in_upper_case(parser.rows[0]);
      std::vector<std::string_view> missing = wanted;
      std::erase_if(missing,
                    [&](std::string_view name) { return std::ranges::count(names, name); });
      if (missing.empty()) {
        return {names, separator, number};
      }
      fewest = missing.size() < fewest.size() ? missing : fewest;
    }
  }
  throw Error(Fault::damaged, fmt::format("no header line names the column{} {}",
                                          fewest.size() == 1 ? "" : "s", fmt::join(fewest, ", ")));
}

bool is_decoration(const Cells& cells) {
  const auto is_rule = [](const std::string& cell) {
    return cell.find_first_not_of("-+= ") == std::string::npos;
  };
  return std::all_of(cells.begin() + 1, cells.end(), is_rule) &&
         (is_rule(cells[0]) || cells[0].ends_with(" rows)") || cells[0].ends_with(" row)") ||
          cells[0].ends_with("record(s) selected."));
}

}  // namespace

CsvTable::CsvTable(std::string_view text, const std::vector<std::string_view>& wanted) {
  if (text.contains('\0')) {
    throw Error(Fault::damaged, "it is not text in UTF-8. Save it as that, or give --encoding");
  }
  auto [names, separator, line] = take_header(text, wanted);
  header_ = std::move(names);
  for (size_t at = 0; at < header_.size(); ++at) {
    if (!columns_.emplace(header_[at], at).second && std::ranges::contains(wanted, header_[at])) {
      throw Error(Fault::damaged, fmt::format("line {}: two columns are {}", line, header_[at]));
    }
  }
  for (Parser parser(separator); !text.empty(); parser.rows.clear()) {
    ++line;
    if (!parser.feed(take_line(text)) || (text.empty() && !parser.finish())) {
      throw Error(Fault::damaged, fmt::format("line {}: a quote is out of place", line));
    }
    for (Cells& cells : parser.rows) {
      add(std::move(cells), line);
    }
  }
}

void CsvTable::add(Cells cells, size_t line) {
  if (is_decoration(cells) || in_upper_case(cells) == header_) {
    return;
  }
  const auto used = [](Cells all) {
    while (all.back().empty()) {
      all.pop_back();
    }
    return all.size();
  };
  Row& row = rows_.emplace_back();
  row.table_ = this;
  row.line_ = line;
  if (used(cells) > header_.size()) {
    row.fail(fmt::format("it has {} values for {} columns", cells.size(), used(header_)));
  }
  row.cells_ = std::move(cells);
}

std::string_view CsvTable::Row::text(std::string_view column) const {
  const auto found = table_->columns_.find(column);
  return found != table_->columns_.end() && found->second < cells_.size()
             ? std::string_view(cells_[found->second])
             : std::string_view();
}

i64 CsvTable::Row::number(std::string_view column, i64 least, i64 most) const {
  const std::string_view cell = text(column);
  i64 value = 0;
  const auto [end, problem] =
      std::from_chars(cell.begin() + (cell.starts_with('+') ? 1 : 0), cell.end(), value);
  const std::string_view rest(end, cell.end());
  // Three zeros might be thousands.
  const bool whole = rest.empty() || ((rest[0] == '.' || rest[0] == ',') &&
                                      std::string_view("00").starts_with(rest.substr(1)));
  if (problem != std::errc{} || !whole || value < least || value > most) {
    fail(fmt::format("{} is '{}', not a whole number from {} to {} in plain digits", column, cell,
                     least, most));
  }
  return value;
}

void CsvTable::Row::fail(const std::string& problem) const {
  throw Error(Fault::damaged, fmt::format("line {}: {}", line_, problem));
}

}  // namespace arclog::rows
