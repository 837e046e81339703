#include "codec/container/writer.h"
#include "codec/reader/log_file.h"
#include "tools/cli/commands.h"
#include "tools/cli/conversion.h"

namespace arclog::cli {
namespace {

int compress(const Arguments& arguments, Context& context) {
  const container::Codec codec = chosen_codec(arguments);
  const auto output_for = [](Path input) { return input += kArchiveSuffix; };
  const auto convert = [&](const FileJob& job, Source& in, Sink& out) {
    container::CompressOptions options{.codec = codec, .name = job.operand.name()};
    if (const RangeSource* ranges = job.input.ranges()) {
      options.size = ranges->size();
      container::require_within_limit(ranges->size());
      options.inside = look_inside(*ranges, job.workers);
    }
    return container::compress(in, out, options, job.workers).size;
  };
  return convert_files(arguments, context, {true, output_for, convert});
}

}  // namespace

Command compress_command() {
  return {
      "compress",
      "FILE...",
      "Compress each FILE to FILE.arcz",
      R"(Every block is decoded and compared before it is written. The record codec knows the logs of Db2
for z/OS, Db2 LUW, IBM i and PostgreSQL, and uses zstd for anything else; max is smaller, and much
slower to write and to read.
With no FILE, or with -, it reads standard input.

Examples:
  arclog compress DB2P.ARCHLOG1.A0004711
  arclog compress --rm -o /archive /incoming/*
  cat DB2P.ARCHLOG1.A0004711 | arclog compress > A0004711.arcz
)",
      conversion_options(true),
      compress};
}

}  // namespace arclog::cli
