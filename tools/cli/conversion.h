#pragma once

#include "codec/container/block_codec.h"
#include "tools/cli/batch.h"

// What `compress` and `decompress` share: their options, and the safe way from input to output.
namespace arclog::cli {

inline constexpr Option kCodec{"codec", 0, "NAME",
                               "compress with record (default), max, zstd or lz4"};

std::vector<Option> conversion_options(bool compresses);
container::Codec chosen_codec(const Arguments& arguments);

struct Conversion {
  bool compresses = false;
  /// The output's name where the user gives none.
  std::function<Path(const Path& input)> output_for;
  /// Returns the size of the original. `in` reads the job's input.
  std::function<u64(const FileJob& job, Source& in, Sink& out)> convert;
};

int convert_files(const Arguments& arguments, Context& context, const Conversion& conversion);

}  // namespace arclog::cli
