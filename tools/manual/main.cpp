// arclog-manual FOLDER: writes the man pages, the bash completion and the command reference.
#include <fstream>
#include <iostream>

#include "tools/cli/commands.h"
#include "tools/manual/manual.h"

int main(int count, char** words) try {
  using namespace arclog;
  if (count != 2) {
    throw std::invalid_argument("usage: arclog-manual FOLDER");
  }
  const Path folder = words[1];
  std::filesystem::remove_all(folder / "man1");
  std::filesystem::create_directories(folder / "man1");
  const auto write = [&](const Path& name, const std::string& text) {
    std::ofstream out(folder / name);
    out.exceptions(std::ios::failbit | std::ios::badbit);
    out << text << std::flush;
  };
  const std::vector<cli::Command> commands = cli::all_commands();
  for (const cli::Command& command : commands) {
    write("man1/" + manual::page_name(command) + ".1", manual::man_page(command));
  }
  write("man1/arclog.1", manual::main_man_page(commands));
  write("arclog", manual::bash_completion(commands));
  write("commands.md", manual::reference(commands));
  return 0;
} catch (const std::exception& error) {
  std::cerr << "arclog-manual: " << error.what() << "\n";
  return 2;
}
