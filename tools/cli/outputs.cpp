#include "tools/cli/outputs.h"

#include "tools/cli/report.h"

namespace arclog::cli {

void Outputs::add(const Path& path, std::string text) {
  if (path == "-") {
    standard_ = standard_.empty() ? std::move(text) : standard_ + text;
    return;
  }
  for (const std::string& other : kept_) {
    if (std::error_code absent; path == other || std::filesystem::equivalent(path, other, absent)) {
      throw Error(Fault::usage, path.string() + " is named twice. Give the output another name");
    }
  }
  kept_.push_back(path);
  files_.emplace_back(context_.files, path, replace_)
      .write(bytes_of(context_.files.shown(std::move(text))));
}

void Outputs::commit() {
  for (OutputFile& file : files_) {
    file.commit(nullptr);
  }
  print(context_, standard_);
}

}  // namespace arclog::cli
