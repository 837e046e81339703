#pragma once

#include <fcntl.h>
#include <gtest/gtest.h>

#include <fstream>
#include <sstream>

#include "tools/cli/command.h"

namespace arclog::test {

inline Buffer read_file(const Path& path) {
  std::ifstream in(path, std::ios::binary);
  std::ostringstream all;
  all << in.rdbuf();
  const std::string text = all.str();
  return {text.begin(), text.end()};
}

inline void write_file(const Path& path, Bytes bytes) {
  std::ofstream(path, std::ios::binary) << std::string(bytes.begin(), bytes.end());
}

struct Outcome {
  int code;
  std::string output;
  std::string errors;
};

/// Runs commands in this process, in an empty folder of the test's own.
class CliTest : public testing::Test {
 protected:
  void SetUp() override {
    std::string pattern = std::filesystem::temp_directory_path() / "arclog-test-XXXXXX";
    ASSERT_NE(mkdtemp(pattern.data()), nullptr);
    root_ = pattern;
    std::filesystem::create_directory(root_ / "work");
    std::filesystem::current_path(root_ / "work");
  }

  void TearDown() override {
    std::filesystem::current_path(before_);
    std::filesystem::remove_all(root_);
  }

  Outcome run_with(FileSystem& files, const std::vector<std::string>& words, Bytes input = {}) {
    FileSystem plain;
    write_file(root_ / "in", input);
    const Descriptor in(plain, plain.open(root_ / "in", O_RDONLY, 0));
    const Descriptor out(plain, plain.open(root_ / "out", O_WRONLY | O_CREAT | O_TRUNC, 0600));
    std::ostringstream errors;
    cli::Context context{files, in.number(), out.number(), errors};
    const int code = cli::run(words, context);
    const Buffer output = read_file(root_ / "out");
    return {code, {output.begin(), output.end()}, errors.str()};
  }

  Outcome run(const std::vector<std::string>& words, Bytes input = {}) {
    FileSystem files;
    return run_with(files, words, input);
  }

  /// The names in the working folder, hidden ones too.
  static std::set<std::string> listing() {
    std::set<std::string> names;
    for (const auto& entry : std::filesystem::directory_iterator(".")) {
      names.insert(entry.path().filename());
    }
    return names;
  }

 private:
  Path before_ = std::filesystem::current_path();
  Path root_;
};

}  // namespace arclog::test
