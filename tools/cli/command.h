#pragma once

#include <map>
#include <optional>
#include <ostream>
#include <string>
#include <vector>

#include "codec/base/error.h"
#include "codec/base/file_system.h"
#include "codec/base/workers.h"

namespace arclog::cli {

/// All that a command touches outside itself, so that tests can run it in their own process.
struct Context {
  FileSystem& files;
  int input;   ///< The descriptor that `-` stands for as an input.
  int output;  ///< And as an output. Reports go there too.
  std::ostream& errors;
  bool errors_on_terminal = false;
  /// Runs a step that the command need not wait for. No other thread of the command may be running.
  std::function<void(const std::function<void()>&)> detach = [](const auto& step) { step(); };
  WorkspacePool pool{};
};

struct Option {
  std::string_view name;
  char letter = 0;
  /// What the help calls its value: empty if it takes none, and in brackets if it may be left out.
  std::string_view value;
  std::string_view help;
};

inline constexpr Option kThreads{"threads", 'T', "N",
                                 "use N threads (default and 0: one for each core)"};
inline constexpr Option kQuiet{"quiet", 'q', "", "print errors only"};
inline constexpr Option kForce{"force", 'f', "", "replace existing output"};
inline constexpr Option kJson{"json", 0, "", "print JSON"};

/// A parsed command line. A value that does not parse is Fault::usage.
struct Arguments {
  std::vector<std::string> operands;
  std::map<std::string, std::vector<std::string>, std::less<>> values;

  [[nodiscard]] bool has(const Option& option) const { return values.contains(option.name); }
  /// Each value, in order. The other methods take the last.
  [[nodiscard]] std::vector<std::string> all(const Option& option) const;
  /// The value of an option that must be given.
  [[nodiscard]] std::string required(const Option& option) const;
  /// Refuses any other number of operands.
  void expect_operands(size_t count) const;
  [[nodiscard]] std::string text(const Option& option, std::string_view otherwise = {}) const;
  /// Decimal, hexadecimal after 0x, or decimal with K, M, G or T for powers of 1024.
  [[nodiscard]] u64 size(const Option& option, u64 otherwise) const;
  /// A decimal number in this range.
  [[nodiscard]] std::optional<u64> number(const Option& option, u64 least, u64 most) const;
  [[nodiscard]] size_t threads() const;
};

/// As `Arguments::number`, for one of an option's values.
u64 number_in(const std::string& word, const Option& option, u64 least, u64 most);

struct Command {
  std::string_view name;  ///< One word, or two for a command of a group.
  std::string_view operands;
  std::string_view summary;
  std::string_view details;  ///< With examples.
  std::vector<Option> options;
  int (*run)(const Arguments& arguments, Context& context);
  int failure_code = 0;  ///< For every failure, where the command's caller has codes of its own.
  bool takes_words = false;  ///< Its caller has a syntax of its own, so all words are operands.

  [[nodiscard]] std::string usage() const;
};

inline constexpr std::string_view kExitCodes =
    "Exit codes: 0 done, 1 findings or an absent file, 2 wrong usage or input past a limit,\n"
    "3 damaged input, 4 an I/O failure or no memory, 5 a conflict with what is there already.\n"
    "A closed output pipe ends it by SIGPIPE, with no message.\n"
    "restore and db2uext2 use their callers' codes.\n";

/// The exit code of `arclog WORDS...` for such a fault.
int failure_code(std::span<const std::string> words, Fault fault);

/// Runs `arclog WORDS...` and returns its exit code.
int run(const std::vector<std::string>& words, Context& context);

}  // namespace arclog::cli
