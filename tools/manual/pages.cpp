#include <fmt/ranges.h>

#include "bsds/text.h"
#include "tools/manual/manual.h"

namespace arclog::manual {
namespace {

std::string roff(std::string_view text) {
  std::string escaped = text.starts_with('.') ? "\\&" : "";
  for (const char letter : text) {
    escaped += letter == '\\'   ? "\\e"
               : letter == '-'  ? "\\-"
               : letter == '\'' ? "\\(aq"
               : letter == '~'  ? "\\(ti"
                                : std::string(1, letter);
  }
  return escaped;
}

std::string heading(std::string_view name, std::string_view summary, std::string_view usage) {
  return fmt::format(".TH {0} 1 \"\" \"arclog " ARCLOG_VERSION
                     "\"\n.nh\n.ad l\n.SH NAME\n{0} \\- {1}\n.SH SYNOPSIS\n{2}\n",
                     roff(name), roff(summary), roff(usage));
}

/// A help text's paragraphs are filled, and its indented lines are kept as they are.
std::string paragraphs(std::string_view text) {
  std::string page;
  bool verbatim = false;
  for (const std::string_view line : bsds::split_at(text, '\n')) {
    if (std::exchange(verbatim, line.starts_with(' ')) != line.starts_with(' ')) {
      page += verbatim ? ".nf\n" : ".fi\n";
    }
    page += line == "Examples:" ? ".SH EXAMPLES\n" : line.empty() ? ".sp\n" : roff(line) + "\n";
  }
  return page + (verbatim ? ".fi\n" : "");
}

std::string spelling(const cli::Option& option) {
  return fmt::format("{}--{}{}{}", option.letter != 0 ? fmt::format("-{}, ", option.letter) : "",
                     option.name, option.value.empty() ? "" : " ", option.value);
}

std::string table_cell(std::string_view text) {
  std::string cell;
  for (const char letter : text) {
    cell += letter == '|' || letter == '*' ? std::string{'\\', letter} : std::string(1, letter);
  }
  return cell;
}

/// By name, the options that many commands share with one meaning.
std::map<std::string_view, cli::Option> common_options(Commands commands) {
  constexpr size_t kMany = 4;
  std::map<std::pair<std::string_view, std::string_view>, size_t> uses;
  std::map<std::string_view, cli::Option> common;
  for (const cli::Command& command : commands) {
    for (const cli::Option& option : command.options) {
      if (++uses[{option.name, option.help}] == kMany) {
        common.emplace(option.name, option);
      }
    }
  }
  return common;
}

}  // namespace

std::string page_name(const cli::Command& command) {
  std::string name = fmt::format("arclog {}", command.name);
  std::ranges::replace(name, ' ', '-');
  return name;
}

std::string man_page(const cli::Command& command) {
  std::string page = heading(page_name(command), command.summary, command.usage());
  page += command.options.empty() ? "" : ".SH OPTIONS\n";
  for (const cli::Option& option : command.options) {
    page += fmt::format(".TP\n\\fB{}\\fR\n{}\n", roff(spelling(option)), roff(option.help));
  }
  page += command.details.starts_with("Examples:") ? "" : ".SH DESCRIPTION\n";
  return page + paragraphs(command.details) + ".SH SEE ALSO\n.BR arclog (1)\n";
}

std::string main_man_page(Commands commands) {
  std::string page =
      heading("arclog", "compress and manage database archive logs", "arclog COMMAND [OPTIONS]") +
      ".SH COMMANDS\n";
  for (const cli::Command& command : commands) {
    page += fmt::format(".TP\n.BR {} (1)\n{}\n", roff(page_name(command)), roff(command.summary));
  }
  return page + ".SH EXIT STATUS\n" + paragraphs(cli::kExitCodes);
}

std::string reference(Commands commands) {
  std::string page = fmt::format(
      R"(# Command reference

The build writes this page from the program's option table, as `manual/commands.md`. `arclog COMMAND --help` and
`man arclog-COMMAND` add examples.

Results go to standard output and everything else to standard error. `-` names standard input or output. LOGS means any
mix of plain logs, `.arcz` files and folders, told apart by content. With `--vault` they are names in the vault, and
none means all. Folders are searched with their subfolders, and files in them that are neither kind are passed over.

{}When one of several files fails, the others go on, and the exit code is the highest.
)",
      cli::kExitCodes);
  const std::map<std::string_view, cli::Option> common = common_options(commands);
  constexpr std::string_view kTable = "\n| Option | Effect |\n|---|---|\n";
  const auto row = [](const cli::Option& option) {
    return fmt::format("| `{}` | {} |\n", table_cell(spelling(option)), table_cell(option.help));
  };
  page += fmt::format("\n## Common options\n{}", kTable);
  for (const auto& [name, option] : common) {
    page += row(option);
  }
  for (const cli::Command& command : commands) {
    std::vector<std::string> shared;
    std::string own;
    for (const cli::Option& option : command.options) {
      if (const auto found = common.find(option.name);
          found != common.end() && found->second.help == option.help) {
        shared.push_back(fmt::format("`--{}`", option.name));
      } else {
        own += row(option);
      }
    }
    page += fmt::format("\n## {}\n\n`{}`: {}.", command.name, command.usage(), command.summary);
    page += shared.empty() ? "\n" : fmt::format(" Common options: {}.\n", fmt::join(shared, ", "));
    page += own.empty() ? "" : std::string(kTable) + own;
  }
  return page;
}

}  // namespace arclog::manual
