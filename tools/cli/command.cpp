#include "tools/cli/command.h"

#include <fmt/format.h>
#include <sched.h>

#include <boost/program_options.hpp>
#include <charconv>

#include "tools/cli/commands.h"
#include "tools/cli/remote/remote_vault.h"
#include "tools/cli/report.h"

namespace arclog::cli {
namespace {

namespace po = boost::program_options;

constexpr Option kHelp{"help", 'h', "", "print this help"};
constexpr u64 kMaxThreads = 1024;

/// Of the commands whose names start with `group`.
std::string overview(std::string_view group = "") {
  std::string text =
      "arclog compresses and manages database archive logs.\n\nUsage: arclog COMMAND [OPTIONS]\n\n";
  for (const Command& command : all_commands()) {
    if (command.name.starts_with(group)) {
      text += fmt::format("  {:19}{}\n", command.name, command.summary);
    }
  }
  return text +
         "\nRun 'arclog COMMAND --help' for options and examples, or 'arclog --version'.\n\n" +
         std::string(kExitCodes);
}

std::string help(const Command& command) {
  std::string text = fmt::format("Usage: {}\n\n{}.\n\n", command.usage(), command.summary);
  size_t width = 0;
  for (const Option& option : command.options) {
    width = std::max(width, option.name.size() + option.value.size() + 5);
  }
  for (const Option& option : command.options) {
    const std::string letter = option.letter != 0 ? fmt::format("-{},", option.letter) : "";
    text += fmt::format("  {:4}{:{}}{}\n", letter,
                        fmt::format("--{} {}", option.name, option.value), width, option.help);
  }
  return text + "\n" + std::string(command.details);
}

Arguments parse(const Command& command, const std::vector<std::string>& words) {
  if (command.takes_words && !std::ranges::contains(words, "--help")) {
    return {words};
  }
  po::options_description known;
  for (const Option& option : command.options) {
    const std::string names =
        std::string(option.name) + (option.letter != 0 ? std::string{',', option.letter} : "");
    if (option.value.empty()) {
      known.add_options()(names.c_str(), "");
    } else if (option.value.starts_with('[')) {
      known.add_options()(names.c_str(), po::value<std::string>()->implicit_value(""), "");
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
        arguments.values[word.string_key].push_back(value);
      }
    }
  } catch (const po::error& error) {
    throw Error(Fault::usage, error.what());
  }
  return arguments;
}

bool asks_for_help(std::string_view word) {
  return word == "help" || word == "--help" || word == "-h";
}

int execute(Command command, const std::vector<std::string>& words, bool wants_help,
            Context& context) {
  command.options.push_back(kHelp);
  try {
    const Arguments arguments = parse(command, words);
    if (!wants_help && !arguments.has(kHelp)) {
      return run_with_remotes(command, arguments, context);
    }
  } catch (const Error& error) {
    throw error.fault() == Fault::usage
        ? Error(Fault::usage, fmt::format("{}. See 'arclog {} --help'", error.what(), command.name))
        : error;
  }
  print(context, help(command));
  return 0;
}

int dispatch(std::span<const std::string> words, Context& context) {
  if (words.empty()) {
    context.errors << overview();
    return static_cast<int>(Fault::usage);
  }
  const bool wants_help = asks_for_help(words[0]);
  if (words[0] == "--version" || words[0] == "-V" || (wants_help && words.size() == 1)) {
    print(context, wants_help ? overview() : "arclog " ARCLOG_VERSION "\n");
    return 0;
  }
  words = words.subspan(wants_help ? 1 : 0);
  const std::vector<Command> commands = all_commands();
  const std::string group = words[0] + " ";
  const auto exists = [&](const std::string& name) {
    return std::ranges::contains(commands, name, &Command::name);
  };
  // A group's name may be a command too.
  const bool grouped = exists(words[0])
                           ? words.size() > 1 && exists(group + words[1])
                           : std::ranges::any_of(commands, [&](const Command& command) {
                               return command.name.starts_with(group);
                             });
  if (grouped && (words.size() == 1 ? wants_help : asks_for_help(words[1]))) {
    print(context, overview(group));
    return 0;
  }
  if (grouped && words.size() == 1) {
    context.errors << overview(group);
    return static_cast<int>(Fault::usage);
  }
  const std::string name = grouped ? group + words[1] : words[0];
  const auto command = std::ranges::find(commands, name, &Command::name);
  if (command == commands.end()) {
    throw Error(Fault::usage, fmt::format("there is no command '{}'. See 'arclog --help'", name));
  }
  return execute(*command, {words.begin() + (grouped ? 2 : 1), words.end()}, wants_help, context);
}

}  // namespace

std::string Command::usage() const {
  return fmt::format("arclog {} [OPTIONS]{}{}", name, operands.empty() ? "" : " ", operands);
}

int failure_code(std::span<const std::string> words, Fault fault) {
  const std::vector<Command> commands = all_commands();
  // The command need not be the first word, so that a misplaced option fails in the same way.
  for (const std::string& word : words) {
    if (const auto command = std::ranges::find(commands, word, &Command::name);
        command != commands.end()) {
      return command->failure_code != 0 ? command->failure_code : static_cast<int>(fault);
    }
  }
  return static_cast<int>(fault);
}

std::string Arguments::text(const Option& option, std::string_view otherwise) const {
  const auto found = values.find(option.name);
  return found != values.end() ? found->second.back() : std::string(otherwise);
}

std::vector<std::string> Arguments::all(const Option& option) const {
  const auto found = values.find(option.name);
  return found != values.end() ? found->second : std::vector<std::string>{};
}

std::string Arguments::required(const Option& option) const {
  if (text(option).empty()) {
    throw Error(Fault::usage, fmt::format("--{} {} is needed", option.name, option.value));
  }
  return text(option);
}

void Arguments::expect_operands(size_t count) const {
  if (operands.size() != count) {
    throw Error(Fault::usage, fmt::format("this takes {} operand{}, not {}", count,
                                          count == 1 ? "" : "s", operands.size()));
  }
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

u64 number_in(const std::string& word, const Option& option, u64 least, u64 most) {
  u64 number = 0;
  const auto [end, problem] = std::from_chars(word.data(), word.data() + word.size(), number);
  if (problem != std::errc{} || end != word.data() + word.size() || number < least ||
      number > most) {
    throw Error(Fault::usage, fmt::format("--{} takes a whole number from {} to {}, not '{}'",
                                          option.name, least, most, word));
  }
  return number;
}

std::optional<u64> Arguments::number(const Option& option, u64 least, u64 most) const {
  return has(option) ? std::optional(number_in(text(option), option, least, most)) : std::nullopt;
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
  return failure ? failure_code(words, failure->fault()) : code;
}

}  // namespace arclog::cli
