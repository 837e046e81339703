#include "tools/cli/table.h"

#include "tools/cli/report.h"

namespace arclog::cli {

Table::Table(Row headings) {
  for (std::string& heading : headings) {
    right_.push_back(heading.starts_with('>'));
    heading.erase(0, right_.back() ? 1 : 0);
  }
  rows_.push_back(std::move(headings));
}

std::string Table::render() const {
  std::vector<size_t> widths(right_.size());
  for (const Row& row : std::span(rows_).subspan(1)) {
    for (size_t at = 0; at < row.size(); ++at) {
      widths.at(at) = row[at].empty() ? widths[at]
                                      : std::max({widths[at], row[at].size(), rows_[0][at].size()});
    }
  }
  std::string text;
  for (const Row& row : rows_) {
    std::string line;
    for (size_t at = 0; at < row.size(); ++at) {
      if (widths[at] != 0) {
        const size_t padding = widths[at] - row[at].size();
        line.append(right_[at] ? padding : 0, ' ')
            .append(row[at])
            .append(right_[at] ? 2 : padding + 2, ' ');
      }
    }
    line.erase(line.find_last_not_of(' ') + 1);
    text.append(printable(line)).push_back('\n');
  }
  return text;
}

}  // namespace arclog::cli
