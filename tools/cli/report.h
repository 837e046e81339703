#pragma once

#include <chrono>
#include <nlohmann/json_fwd.hpp>
#include <optional>

#include "tools/cli/command.h"

// Words for people, on the two output streams.
namespace arclog::cli {

/// To standard output.
void print(Context& context, std::string_view text);
std::string json_text(const nlohmann::ordered_json& json);
/// Null for an empty text.
nlohmann::ordered_json or_null(const std::string& text);
void print_json(Context& context, const nlohmann::ordered_json& json);
/// One line to standard error, after the program's name.
void complain(Context& context, std::string_view message);

/// With control characters written out, so that a name from a file cannot steer a terminal.
std::string printable(std::string_view text);
/// As in "31.9 MiB".
std::string human_size(u64 bytes);

/// As in "1 archive" or "12,000 archives".
std::string counted(u64 count, std::string_view noun);
/// With commas between the thousands.
std::string grouped(u64 number);
/// As text of an element or of an attribute.
std::string html_text(std::string_view text);
/// As a field, which a spreadsheet will not take for a formula.
std::string csv_text(std::string_view text);

/// Runs `step` and returns its failure, if any.
std::optional<Error> attempt(const std::function<void()>& step);

/// A bar on standard error, if that is a terminal and the job is slow enough to need one.
class Progress {
 public:
  /// `total` is 0 if unknown.
  Progress(Context& context, bool wanted, u64 total);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { clear(); }

  /// Any thread may call these.
  void advance(u64 bytes);
  /// Runs `write` on a clean line.
  void interrupt(const std::function<void()>& write);

 private:
  void clear();

  std::ostream* terminal_;
  u64 total_;
  std::mutex mutex_;
  u64 done_ = 0;
  bool shown_ = false;
  std::chrono::steady_clock::time_point drawn_ = std::chrono::steady_clock::now();
};

}  // namespace arclog::cli
