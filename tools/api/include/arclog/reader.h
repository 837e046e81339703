// The C++ interface. arclog.h describes the ranges, results and statuses.
#pragma once

#include <arclog/arclog.h>

#include <array>
#include <chrono>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

namespace arclog::api {

/// For a status after which reading cannot go on.
class Failure : public std::runtime_error {
 public:
  Failure(arclog_status status, const char* message)
      : std::runtime_error(message), status_(status) {}
  [[nodiscard]] arclog_status status() const { return status_; }

 private:
  arclog_status status_;
};

/// From up to 20 hexadecimal digits. Anything else is std::invalid_argument.
inline arclog_point point(const std::string& digits) {
  arclog_point result{};
  if (digits.empty() || digits.size() > 2 * sizeof result.bytes ||
      digits.find_first_not_of("0123456789ABCDEFabcdef") != std::string::npos) {
    throw std::invalid_argument("'" + digits + "' is not up to 20 hexadecimal digits");
  }
  const std::string padded = std::string(2 * sizeof result.bytes - digits.size(), '0') + digits;
  for (std::size_t at = 0; at < sizeof result.bytes; ++at) {
    result.bytes[at] = static_cast<std::uint8_t>(std::stoul(padded.substr(2 * at, 2), nullptr, 16));
  }
  return result;
}

inline std::string to_string(const arclog_point& point) {
  std::string digits;
  for (const std::uint8_t byte : point.bytes) {
    digits += {"0123456789ABCDEF"[byte >> 4], "0123456789ABCDEF"[byte & 15]};
  }
  return digits;
}

inline arclog_limit rba(const arclog_point& point) { return {ARCLOG_RBA, point, 0}; }
/// Of 10 bytes.
inline arclog_limit lrsn(const arclog_point& point) { return {ARCLOG_LRSN, point, 0}; }
inline arclog_limit time(std::chrono::sys_time<std::chrono::microseconds> time) {
  return {ARCLOG_TIME, {}, time.time_since_epoch().count()};
}

struct Result : arclog_result {
  arclog_status status;

  explicit operator bool() const { return status != ARCLOG_END; }
  [[nodiscard]] std::span<const std::uint8_t> bytes() const { return {data, length}; }
};

struct Options {
  std::vector<std::string> bsds{};
  unsigned member = 0;
  unsigned threads = 1;
};

class Reader {
 public:
  explicit Reader(const std::vector<std::string>& paths, const arclog_range& range = {},
                  const Options& options = {}) {
    const std::vector<const char*> files = pointers(paths);
    const std::vector<const char*> maps = pointers(options.bsds);
    const arclog_request request{files.data(),   files.size(),    maps.data(), maps.size(),
                                 options.member, options.threads, range};
    arclog_reader* opened = nullptr;
    const arclog_status status = arclog_open(&request, &opened);
    reader_.reset(opened);
    check(status);
  }

  /// Look at its status: a gap, a break and damage are results too.
  [[nodiscard]] Result get() {
    Result result{};
    result.status = check(arclog_get(reader_.get(), &result));
    return result;
  }
  void seek(const arclog_range& range) { check(arclog_seek(reader_.get(), &range)); }
  [[nodiscard]] std::string message() const { return arclog_message(reader_.get()); }

  [[nodiscard]] std::string notes() { return arclog_notes(reader_.get()); }

 private:
  static std::vector<const char*> pointers(const std::vector<std::string>& texts) {
    std::vector<const char*> all;
    all.reserve(texts.size());
    for (const std::string& text : texts) {
      all.push_back(text.c_str());
    }
    return all;
  }

  arclog_status check(arclog_status status) {
    if (status >= ARCLOG_FORK) {
      throw Failure(status, arclog_message(reader_.get()));
    }
    return status;
  }

  std::unique_ptr<arclog_reader, void (*)(arclog_reader*)> reader_{nullptr, arclog_close};
};

}  // namespace arclog::api
