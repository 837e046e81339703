#include "codec/base/output_file.h"
#include "codec/reader/log_file.h"
#include "tools/cli/batch.h"
#include "tools/cli/commands.h"
#include "tools/cli/vault/options.h"

namespace arclog::cli {
namespace {

constexpr Option kOffset{"offset", 0, "N", "start at byte N of the original (default 0)"};
constexpr Option kLength{"length", 0, "N", "write at most N bytes (default: to the end)"};

int cat(const Arguments& arguments, Context& context) {
  if (arguments.operands.size() != 1) {
    throw Error(Fault::usage, "name one file");
  }
  const u64 offset = arguments.size(kOffset, 0);
  const u64 length = arguments.size(kLength, ~u64{0});
  return for_each_file({{log_paths(arguments, context)[0]}}, {arguments.threads()}, context,
                       [&](const FileJob& job) {
                         LogFile file(job.input, job.operand.name(), job.workers);
                         require(file.recognised(),
                                 "this is neither an .arcz file nor a log that arclog knows");
                         OutputFile out(context.files, context.output);
                         if (out.is(job.input)) {
                           throw Error(Fault::usage, "the output is the input itself");
                         }
                         file.read(offset, length, out);
                         out.commit(nullptr);
                         return Epilogue{};
                       });
}

}  // namespace

Command cat_command() {
  return {"cat",
          "FILE",
          "Write the original bytes of FILE, or a range of them, to standard output",
          R"(Only the blocks that hold the range are decoded. FILE may also be a plain log. N may be
hexadecimal (0x1000) or end in K, M, G or T. A range stops at the end of the original.

Examples:
  arclog cat A0004711.arcz | sha256sum
  arclog cat A0004711.arcz --offset 0x2A000 --length 4K | xxd
)",
          {kOffset, kLength, kVault, kSource, kThreads},
          cat};
}

}  // namespace arclog::cli
