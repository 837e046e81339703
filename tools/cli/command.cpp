#include "tools/cli/command.h"

#include <fmt/format.h>
#include <sched.h>

#include <boost/program_options.hpp>
#include <charconv>

#include "tools/cli/report.h"

namespace arclog::cli {
namespace {

namespace po = boost::program_options;

constexpr Option kHelp{"help", 'h', "", "print this help"};
constexpr u64 kMaxThreads = 1024;

std::vector<Command> all_commands() {
  return {compress_command(), decompress_command(), verify_command(), cat_command(),
          info_command()};
}

std::string overview() {
  std::string text =
      "arclog compresses and manages database archive logs.\n\nUsage: arclog COMMAND [OPTIONS]\n\n";
  for (const Command& command : all_commands()) {
    text += fmt::format("  {:12}{}\n", command.name, command.summary);
  }
  return text +
         "\nRun 'arclog COMMAND --help' for options and examples, or 'arclog --version'.\n\n"
         "Exit codes: 0 done, 1 findings or an absent file, 2 wrong usage, 3 damaged input,\n"
         "4 I/O failure, 5 conflict with an existing file.\n";
}

std::string help(const Command& command) {
  std::string text = fmt::format("Usage: arclog {} [OPTIONS] {}\n\n{}.\n\n", command.name,
                                 command.operands, command.summary);
  for (const Option& option : command.options) {
    const std::string letter = option.letter != 0 ? fmt::format("-{},", option.letter) : "";
    text += fmt::format("  {:4}{:16}{}\n", letter,
                        fmt::format("--{} {}", option.name, option.value), option.help);
  }
  return text + "\n" + std::string(command.details);
}

Arguments parse(const Command& command, const std::vector<std::string>& words) {
  po::options_description known;
  for (const Option& option : command.options) {
    const std::string names =
        std::string(option.name) + (option.letter != 0 ? std::string{',', option.letter} : "");
    if (option.value.empty()) {
      known.add_options()(names.c_str(), "");
    } else {
      known.add_options()(names.c_str(), po::value<std::string>(), "");
    }
  }
  Arguments arguments;
  try {
    // With no abbreviations, a new option can never change what a script's words mean.
    const int style = po::command_line_style::unix_style ^ po::command_line_style::allow_guessing;
    for (const po::option& word :
         po::command_line_parser(words).options(known).style(style).run().options) {
      const std::string value = word.value.empty() ? "" : word.value.front();
      if (word.string_key.empty()) {
        arguments.operands.push_back(value);
      } else {
        arguments.values[word.string_key] = value;
      }
    }
  } catch (const po::error& error) {
    throw Error(Fault::usage, error.what());
  }
  return arguments;
}

int dispatch(const std::vector<std::string>& words, Context& context) {
  if (words.empty()) {
    context.errors << overview();
    return static_cast<int>(Fault::usage);
  }
  const bool wants_help = words[0] == "help" || words[0] == "--help" || words[0] == "-h";
  if (words[0] == "--version" || words[0] == "-V" || (wants_help && words.size() == 1)) {
    print(context, wants_help ? overview() : "arclog " ARCLOG_VERSION "\n");
    return 0;
  }
  const std::string& name = words[wants_help ? 1 : 0];
  for (Command& command : all_commands()) {
    if (command.name != name) {
      continue;
    }
    command.options.push_back(kHelp);
    try {
      const Arguments arguments = parse(command, {words.begin() + 1, words.end()});
      if (!wants_help && !arguments.has(kHelp)) {
        return command.run(arguments, context);
      }
    } catch (const Error& error) {
      throw error.fault() == Fault::usage
          ? Error(Fault::usage, fmt::format("{}. See 'arclog {} --help'", error.what(), name))
          : error;
    }
    print(context, help(command));
    return 0;
  }
  throw Error(Fault::usage, fmt::format("there is no command '{}'. See 'arclog --help'", name));
}

}  // namespace

std::string Arguments::text(const Option& option, std::string_view otherwise) const {
  const auto found = values.find(option.name);
  return found != values.end() ? found->second : std::string(otherwise);
}

u64 Arguments::size(const Option& option, u64 otherwise) const {
  if (!has(option)) {
    return otherwise;
  }
  const std::string word = text(option);
  const bool hexadecimal = word.starts_with("0x") || word.starts_with("0X");
  const char* const last = word.data() + word.size();
  u64 number = 0;
  const auto [end, problem] =
      std::from_chars(word.data() + (hexadecimal ? 2 : 0), last, number, hexadecimal ? 16 : 10);
  const std::string_view suffix(end, last);
  const size_t unit =
      suffix.empty()
          ? 0
          : std::string_view("KMGT").find(static_cast<char>(std::toupper(suffix[0]))) + 1;
  const bool known_suffix =
      suffix.empty() || (unit != 0 && (suffix.size() == 1 || suffix.substr(1) == "iB"));
  if (problem != std::errc{} || !known_suffix || number > ~u64{0} >> (10 * unit)) {
    throw Error(Fault::usage,
                fmt::format("--{} needs a whole number below 2^64, not '{}'", option.name, word));
  }
  return number << (10 * unit);
}

size_t Arguments::threads() const {
  const u64 wanted = size(kThreads, 0);
  if (wanted > kMaxThreads) {
    throw Error(Fault::usage, fmt::format("--threads can be {} at most", kMaxThreads));
  }
  cpu_set_t cores{};
  const int available = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
  return wanted != 0 ? wanted : static_cast<size_t>(available);
}

int run(const std::vector<std::string>& words, Context& context) {
  int code = 0;
  const std::optional<Error> failure = attempt([&] { code = dispatch(words, context); });
  if (failure) {
    complain(context, failure->what());
  }
  return failure ? static_cast<int>(failure->fault()) : code;
}

}  // namespace arclog::cli
