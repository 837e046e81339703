#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace arclog {

/// What went wrong. Each value is also the program's exit code.
enum class Fault : std::uint8_t { absent = 1, usage = 2, damaged = 3, io = 4, conflict = 5 };

class Error : public std::runtime_error {
 public:
  Error(Fault fault, const std::string& message) : std::runtime_error(message), fault_(fault) {}
  [[nodiscard]] Fault fault() const { return fault_; }

 private:
  Fault fault_;
};

/// Runs `step`, and puts `subject` in front of the message of an Error that it throws.
auto concerning(const std::string& subject, auto&& step) {
  try {
    return step();
  } catch (const Error& error) {
    throw Error(error.fault(), subject + ": " + error.what());
  }
}

/// Refuses stored data that breaks a rule of the format.
inline void require(bool holds, const char* problem) {
  if (!holds) [[unlikely]] {
    throw Error(Fault::damaged, problem);
  }
}

}  // namespace arclog
