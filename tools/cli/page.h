#pragma once

#include "tools/cli/table.h"

// Reports as one HTML page, which loads nothing and runs no script. All text is escaped here.
namespace arclog::cli {

/// `style` and `body` are markup.
std::string html_page(std::string_view title, std::string_view subtitle, std::string_view style,
                      std::string_view body);
/// `content` is markup. With none, there is no section.
std::string html_section(std::string_view title, std::string_view note, std::string_view content);
/// Empty for a table with no rows. A column whose cells are all empty is left out.
std::string html_table(const Table& table);

}  // namespace arclog::cli
