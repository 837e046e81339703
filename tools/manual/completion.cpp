#include <fmt/ranges.h>

#include <set>

#include "tools/manual/manual.h"

namespace arclog::manual {

std::string bash_completion(Commands commands) {
  std::map<std::string_view, std::set<std::string_view>> groups;
  std::string options;
  for (const cli::Command& command : commands) {
    const size_t space = command.name.find(' ');
    groups[""].insert(command.name.substr(0, space));
    if (space != std::string_view::npos) {
      groups[command.name.substr(0, space)].insert(command.name.substr(space + 1));
    }
    options += fmt::format("    ['/{}']='--help", command.name);
    for (const cli::Option& option : command.options) {
      options += fmt::format(" --{}", option.name);
    }
    options += "'\n";
  }
  std::string words;
  for (const auto& [group, members] : groups) {
    words += fmt::format("    ['/{}']='{}'\n", group, fmt::join(members, " "));
  }
  return fmt::format(R"script(# shellcheck shell=bash
# Completes arclog's commands and options. Anything else is a file name.
_arclog() {{
  local -A commands=(
{}  )
  local -A options=(
    ['/']='--help --version'
{}  )
  local word=${{COMP_WORDS[COMP_CWORD]}} before=("${{COMP_WORDS[@]:1:COMP_CWORD-1}}") choices
  if [[ $word == -* ]]; then
    choices=${{options[/${{before[*]:0:2}}]:-${{options[/${{before[0]:-}}]:-}}}}
  else
    choices=${{commands[/${{before[*]}}]:-}}
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}}
complete -o default -F _arclog arclog
)script",
                     words, options);
}

}  // namespace arclog::manual
