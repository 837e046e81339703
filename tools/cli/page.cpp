#include "tools/cli/page.h"

#include <fmt/format.h>

#include "tools/cli/report.h"

namespace arclog::cli {
namespace {

constexpr std::string_view kStyle = R"(
:root{color-scheme:light dark;--page:#f4f5f7;--card:#fff;--ink:#1b2430;--soft:#5a6675;--line:#dfe3e9;
--pale:#b4cdea;--deep:#174f96;--alarm:#a8320f;--alarm-back:#fdeee8}
@media screen and (prefers-color-scheme:dark){:root{--page:#12161c;--card:#1c222b;--ink:#e8ecf1;
--soft:#9ca8b6;--line:#323b47;--pale:#3c5a80;--deep:#86b9ff;--alarm:#ffab8f;--alarm-back:#3a221b}}
*{box-sizing:border-box;print-color-adjust:exact;-webkit-print-color-adjust:exact}
body{margin:0;background:var(--page);color:var(--ink);
font:15px/1.45 system-ui,"Segoe UI","Liberation Sans",sans-serif}
main{max-width:1120px;margin:auto;padding:28px 16px;display:flex;flex-direction:column;gap:16px}
h1{margin:0;font-size:26px}h2{margin:0;font-size:17px}p{margin:0;overflow-wrap:anywhere}
.note{color:var(--soft);font-size:13.5px}h2+.note{margin:2px 0 12px}
section{background:var(--card);border:1px solid var(--line);border-radius:10px;padding:18px 20px;
min-width:0;break-inside:avoid}
.scroll{overflow-x:auto}table{border-collapse:collapse;width:100%;font-variant-numeric:tabular-nums}
th,td{padding:7px 14px 7px 0;text-align:left;white-space:nowrap;border-top:1px solid var(--line)}
th{color:var(--soft);font-size:13px;font-weight:600;border-top:0}.r{text-align:right}
th:last-child,td:last-child{padding-right:0}.r+:not(.r){padding-left:14px}
summary{cursor:pointer;color:var(--soft);font-size:13.5px;margin-top:12px}
@media (max-width:640px){main{padding:16px 10px;gap:10px}section{padding:14px}
thead{display:none}tr{display:block;border-top:1px solid var(--line);padding:8px 0}
table,tbody{display:block}td,td.r,.r+td:not(.r){display:flex;justify-content:space-between;gap:16px;
border:0;padding:1px 0;white-space:normal;overflow-wrap:anywhere;text-align:right}
td:empty{display:none}td:first-child{font-weight:600;text-align:left}
td+td::before{content:attr(data-label);color:var(--soft);white-space:nowrap}}
)";

}  // namespace

std::string html_page(std::string_view title, std::string_view subtitle, std::string_view style,
                      std::string_view body) {
  return fmt::format(R"(<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width,initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{0}</title><style>{2}{3}</style></head>
<body><main><header><h1>{0}</h1><p class="note">{1}</p></header>
{4}</main></body></html>
)",
                     html_text(title), html_text(subtitle), kStyle, style, body);
}

std::string html_section(std::string_view title, std::string_view note, std::string_view content) {
  return content.empty() ? ""
                         : fmt::format("<section><h2>{}</h2><p class=\"note\">{}</p>{}</section>\n",
                                       html_text(title), html_text(note), content);
}

std::string html_table(const Table& table) {
  if (table.empty()) {
    return "";
  }
  const Table::Row& headings = table.rows()[0];
  const auto rows = std::span(table.rows()).subspan(1);
  std::vector<size_t> used;
  std::string html = "<div class=\"scroll\"><table><thead><tr>";
  const auto alignment = [&](size_t at) { return table.right_aligned(at) ? " class=\"r\"" : ""; };
  for (size_t at = 0; at < headings.size(); ++at) {
    if (std::ranges::any_of(rows, [&](const Table::Row& row) { return !row.at(at).empty(); })) {
      used.push_back(at);
      html += fmt::format("<th{}>{}</th>", alignment(at), html_text(headings[at]));
    }
  }
  html += "</tr></thead><tbody>\n";
  for (const Table::Row& row : rows) {
    html += "<tr>";
    for (const size_t at : used) {
      html += fmt::format("<td{} data-label=\"{}\">{}</td>", alignment(at), html_text(headings[at]),
                          html_text(row[at]));
    }
    html += "</tr>\n";
  }
  return html + "</tbody></table></div>";
}

}  // namespace arclog::cli
