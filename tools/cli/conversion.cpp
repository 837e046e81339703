#include "tools/cli/conversion.h"

#include <fmt/format.h>
#include <unistd.h>

#include <set>

#include "codec/base/output_file.h"
#include "tools/vault/luw_logs.h"

namespace arclog::cli {
namespace {

namespace fs = std::filesystem;

constexpr Option kOutput{"output", 'o', "OUT",
                         "write to this file or into this folder; - is standard output"};
constexpr Option kRemove{"rm", 0, "", "remove each input once its output is verified and on disk"};

/// Says where each input's result goes. `-` is standard output.
class Destination {
 public:
  Destination(const Arguments& arguments, const Conversion& conversion)
      : conversion_(conversion), given_(arguments.has(kOutput)), path_(arguments.text(kOutput)) {
    std::error_code ignored;
    folder_ = given_ && path_ != "-" && fs::is_directory(path_, ignored);
    if (given_ && !folder_ && !path_.has_filename()) {
      throw Error(Fault::usage,
                  fmt::format("-o names no file, and no folder that exists: '{}'", path_.string()));
    }
    if (path_ == "/dev/stdout" || path_ == "/dev/fd/1" || path_ == "/proc/self/fd/1") {
      path_ = "-";
    }
  }

  [[nodiscard]] Path of(const Operand& operand) const {
    if (given_ && !folder_) {
      return path_;
    }
    if (operand.standard() && folder_) {
      throw Error(Fault::usage, "standard input has no name, so -o must name a file");
    }
    if (operand.standard()) {
      return "-";
    }
    const Path beside = conversion_.output_for(operand.path);
    return folder_ ? path_ / beside.filename() : beside == "-" ? "./-" : beside;
  }

 private:
  const Conversion& conversion_;
  bool given_;
  Path path_;
  bool folder_ = false;
};

/// Refuses, before anything is written, a command whose files would get in each other's way.
/// Returns whether any output is standard output.
bool check_outputs(const std::vector<Operand>& operands, const Destination& destination,
                   bool compresses) {
  const auto identity = [](const Path& path) {
    std::error_code ignored;
    return fs::weakly_canonical(fs::absolute(path, ignored).parent_path(), ignored) /
           path.filename();
  };
  std::set<Path> inputs;
  std::set<Path> outputs;
  size_t streams = 0;
  for (const Operand& operand : operands) {
    if (operands.size() > 1 && !operand.standard()) {
      inputs.insert(identity(operand.path));
    }
  }
  for (const Operand& operand : operands) {
    const Path output = destination.of(operand);
    if (output == "-") {
      ++streams;
    } else if (operands.size() > 1 && output != "/dev/null" &&
               (!outputs.insert(identity(output)).second || inputs.contains(identity(output)))) {
      throw Error(
          Fault::usage,
          fmt::format("{} would be written twice, or both read and written. With several inputs, "
                      "leave out -o or let it name a folder",
                      output.string()));
    }
  }
  if (compresses && streams > 1) {
    throw Error(Fault::usage, "only one file can be compressed to standard output");
  }
  return streams != 0;
}

}  // namespace

std::vector<Option> conversion_options(bool compresses) {
  // decompress takes the same options, so that a script can pass one set to both.
  constexpr Option kAnyCodec{kCodec.name, 0, kCodec.value, "ignored: each file names its own"};
  return {kOutput, kThreads, kQuiet, kForce, kRemove, compresses ? kCodec : kAnyCodec};
}

container::Codec chosen_codec(const Arguments& arguments) {
  using container::Codec;
  const std::map<std::string, Codec> codecs{
      {"record", Codec::record}, {"max", Codec::max}, {"zstd", Codec::zstd}, {"lz4", Codec::lz4}};
  const std::string name = arguments.text(kCodec, "record");
  if (!codecs.contains(name)) {
    throw Error(Fault::usage,
                fmt::format("there is no codec '{}'; choose record, max, zstd or lz4", name));
  }
  return codecs.at(name);
}

int convert_files(const Arguments& arguments, Context& context, const Conversion& conversion) {
  std::vector<Operand> operands;
  operands.reserve(arguments.operands.size());
  for (const std::string& word : arguments.operands) {
    operands.push_back({word});
  }
  if (operands.empty() && isatty(context.input) != 0) {
    throw Error(Fault::usage, "name at least one file");
  }
  if (operands.empty()) {
    operands.push_back({"-"});
  }
  const Destination destination(arguments, conversion);
  const bool streams = check_outputs(operands, destination, conversion.compresses);
  const bool force = arguments.has(kForce);
  if (streams && !force && isatty(context.output) != 0) {
    throw Error(Fault::usage,
                "the output is binary and would go to a terminal. Use -o, or -f to insist");
  }
  const bool talk = !arguments.has(kQuiet);

  return for_each_file(
      operands, {arguments.threads(), talk, streams}, context, [&](const FileJob& job) -> Epilogue {
        const Path path = destination.of(job.operand);
        OutputFile out = path == "-" ? OutputFile(context.files, context.output)
                                     : OutputFile(context.files, path, force);
        if (out.is(job.input)) {
          throw Error(Fault::usage, "the output is the input itself. Choose another with -o");
        }
        const bool remove = arguments.has(kRemove) && !job.operand.standard();
        if (remove && (!out.durable() || job.input.ranges() == nullptr)) {
          throw Error(Fault::usage,
                      "--rm needs a regular file as both input and output, or nothing shows that "
                      "the data is safe");
        }
        if (remove && vault::is_active_log(job.operand.path)) {
          throw Error(Fault::usage, "it is in an active log path of Db2 LUW, so --rm is refused");
        }
        CountingSource in(job.input, [&](size_t size) { job.progress.advance(size); });
        const u64 original = conversion.convert(job, in, out);
        if (conversion.compresses) {
          job.input.require_unchanged();
        }
        out.commit(&job.input);
        if (remove) {
          job.input.remove(job.operand.path);
        }
        if (!talk || path == "-") {
          return {};
        }
        const u64 stored = conversion.compresses ? out.size() : in.count();
        const std::string line =
            fmt::format("{}: {} -> {} ({:.2f}x), {}", job.operand.label(), human_size(in.count()),
                        human_size(out.size()),
                        static_cast<double>(original) / static_cast<double>(stored), path.string());
        return [&context, line] { context.errors << printable(line) + "\n"; };
      });
}

}  // namespace arclog::cli
