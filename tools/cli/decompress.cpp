#include "codec/reader/log_file.h"
#include "tools/cli/commands.h"
#include "tools/cli/conversion.h"

namespace arclog::cli {
namespace {

Path without_suffix(const Path& input) {
  if (input.extension() != kArchiveSuffix) {
    throw Error(Fault::usage,
                input.string() + " does not end in .arcz, so name the output with -o");
  }
  return Path(input).replace_extension();
}

int decompress(const Arguments& arguments, Context& context) {
  chosen_codec(arguments);  // The file names its own, but a wrong word is still wrong.
  const auto convert = [](const FileJob& job, Source& in, Sink& out) {
    return LogFile(job.input, job.operand.name(), job.workers).decompress(in, out).size;
  };
  return convert_files(arguments, context, {false, without_suffix, convert});
}

}  // namespace

Command decompress_command() {
  return {
      "decompress",
      "FILE.arcz...",
      "Restore each FILE.arcz to FILE",
      R"(The output appears only once every checksum has matched. With no FILE, or with -, it reads
standard input.

Examples:
  arclog decompress DB2P.ARCHLOG1.A0004711.arcz
  arclog decompress -o /restore /archive/*.arcz
  arclog decompress < A0004711.arcz | cmp - DB2P.ARCHLOG1.A0004711
)",
      conversion_options(false),
      decompress};
}

}  // namespace arclog::cli
