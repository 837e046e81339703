#pragma once

#include <string>
#include <vector>

namespace arclog::remote {

struct Finished {
  int code = 0;  ///< Above 128 for a signal.
  std::string output;
  std::string errors;
};

/// Runs a program from PATH with no shell, and waits for it. It dies with the caller. `settings`,
/// as NAME=VALUE, join the environment unless that has their names. A missing program is Fault::io.
Finished run_program(const std::vector<std::string>& words,
                     const std::vector<std::string>& settings, std::string_view input);

}  // namespace arclog::remote
