#include "tools/cli/report.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "codec/base/output_file.h"

namespace arclog::cli {

void print(Context& context, std::string_view text) {
  OutputFile(context.files, context.output).write(bytes_of(context.files.shown(std::string(text))));
}

std::string json_text(const nlohmann::ordered_json& json) {
  // A file's name need not be UTF-8.
  return json.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
}

nlohmann::ordered_json or_null(const std::string& text) {
  return text.empty() ? nlohmann::ordered_json() : nlohmann::ordered_json(text);
}

void print_json(Context& context, const nlohmann::ordered_json& json) {
  print(context, json_text(json));
}

void complain(Context& context, std::string_view message) {
  context.errors << "arclog: " + printable(context.files.shown(std::string(message))) + "\n";
}

std::string printable(std::string_view text) {
  std::string shown;
  u8 previous = 0;
  for (const char character : text) {
    const auto byte = static_cast<u8>(character);
    if (previous == 0xC2 && byte >= 0x80 && byte < 0xA0) {
      shown.pop_back();
      shown += fmt::format("\\u{:04x}", byte);
    } else {
      shown +=
          byte < 0x20 || byte == 0x7F ? fmt::format("\\x{:02x}", byte) : std::string{character};
    }
    previous = byte;
  }
  return shown;
}

std::string human_size(u64 bytes) {
  constexpr std::array kUnits{"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  if (bytes < kKiB) {
    return fmt::format("{} B", bytes);
  }
  const auto unit = static_cast<size_t>(std::bit_width(bytes) - 1) / 10;
  return fmt::format("{:.1f} {}",
                     static_cast<double>(bytes) / static_cast<double>(u64{1} << (10 * unit)),
                     kUnits[unit - 1]);
}

std::string grouped(u64 number) { return fmt::format("{}", fmt::group_digits(number)); }

std::string counted(u64 count, std::string_view noun) {
  return fmt::format("{} {}{}", grouped(count), noun, count == 1 ? "" : "s");
}

std::string html_text(std::string_view text) {
  std::string escaped;
  for (const char character : printable(text)) {
    if (std::string_view("&<>\"'").contains(character)) {
      escaped += fmt::format("&#{};", int{character});
    } else {
      escaped += character;
    }
  }
  return escaped;
}

std::string csv_text(std::string_view text) {
  std::string field = text.find_first_of("=+-@\t\r") == 0 ? "'" : "";
  for (const char character : text) {
    field.append(character == '"' ? 2 : 1, character);
  }
  return field.find_first_of(",;\"\t\r\n") != std::string::npos ? '"' + field + '"' : field;
}

std::optional<Error> attempt(const std::function<void()>& step) {
  try {
    step();
    return std::nullopt;
  } catch (const Error& error) {
    return error;
  } catch (const std::bad_alloc&) {
    return Error(Fault::io, "out of memory. Use fewer threads with -T");
  } catch (const std::exception& error) {
    return Error(Fault::io, error.what());
  }
}

Progress::Progress(Context& context, bool wanted, u64 total)
    : terminal_(wanted && context.errors_on_terminal ? &context.errors : nullptr), total_(total) {}

void Progress::advance(u64 bytes) {
  constexpr size_t kWidth = 30;
  constexpr std::chrono::milliseconds kPause(200);
  const std::lock_guard lock(mutex_);
  done_ += bytes;
  const auto now = std::chrono::steady_clock::now();
  if (terminal_ == nullptr || now - drawn_ < kPause) {
    return;
  }
  drawn_ = now;
  shown_ = true;
  std::string line = human_size(done_);
  if (total_ >= done_ && total_ != 0) {
    line = fmt::format("[{:{}}] {} of {}", std::string(done_ * kWidth / total_, '#'), kWidth, line,
                       human_size(total_));
  }
  *terminal_ << fmt::format("\r{}\x1b[K", line) << std::flush;
}

void Progress::interrupt(const std::function<void()>& write) {
  const std::lock_guard lock(mutex_);
  clear();
  write();
}

void Progress::clear() {
  if (std::exchange(shown_, false)) {
    *terminal_ << "\r\x1b[K" << std::flush;
  }
}

}  // namespace arclog::cli
