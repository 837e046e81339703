#pragma once

#include "codec/base/input_file.h"
#include "tools/cli/report.h"

// Runs a command on each of its files. A file that fails is reported, and the others go on.
namespace arclog::cli {

struct Operand {
  Path path;                 ///< `-` is standard input.
  bool from_folder = false;  ///< Found in a folder, so it need not be a log.

  [[nodiscard]] bool standard() const { return path == "-"; }
  [[nodiscard]] std::string label() const { return standard() ? "standard input" : path.string(); }
  /// Empty for standard input.
  [[nodiscard]] std::string name() const { return standard() ? "" : path.filename().string(); }
  [[nodiscard]] std::unique_ptr<InputFile> open(Context& context) const;
};

/// With each folder replaced by the files under it, in the order of their names.
std::vector<Operand> find_logs(std::span<const std::string> words);

struct FileJob {
  const Operand& operand;
  InputFile& input;
  Workers workers;
  Progress& progress;
};

/// What is left to do once a file's work is done, such as printing. These run in the files' order.
using Epilogue = std::function<void()>;

struct BatchOptions {
  size_t threads = 1;
  bool show_progress = false;
  bool one_at_a_time = false;  ///< The files' outputs must not mingle.
};

/// Returns the highest exit code.
int for_each_file(const std::vector<Operand>& operands, const BatchOptions& options,
                  Context& context, const std::function<Epilogue(const FileJob&)>& work);

}  // namespace arclog::cli
