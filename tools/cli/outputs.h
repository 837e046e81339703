#pragma once

#include <list>

#include "codec/base/output_file.h"
#include "tools/cli/command.h"

namespace arclog::cli {

/// Text files that belong together: none appears until all are written.
class Outputs {
 public:
  /// None of `inputs` is replaced, even with `replace`.
  Outputs(Context& context, bool replace, std::vector<std::string> inputs = {})
      : context_(context), replace_(replace), kept_(std::move(inputs)) {}

  /// `-` is standard output.
  void add(const Path& path, std::string text);
  void commit();

 private:
  Context& context_;
  bool replace_;
  std::vector<std::string> kept_;
  std::list<OutputFile> files_;
  std::string standard_;
};

}  // namespace arclog::cli
