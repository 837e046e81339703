#pragma once

#include "codec/base/io.h"
#include "codec/base/workers.h"
#include "codec/container/block_codec.h"
#include "codec/container/summary.h"

// Reads a plain input block by block.
namespace arclog::container {

struct CompressOptions {
  Codec codec = Codec::record;
  std::string name;
  unsigned block_log = 0;         ///< 0 for the codec's own.
  std::optional<u64> size;        ///< Of the input, if it is known.
  std::optional<Summary> inside;  ///< Of the log that the input is a wrapper around.

  [[nodiscard]] FileHeader header() const;
};

/// Throws Fault::usage for an input that needs too many blocks, by default of the largest size.
void require_within_limit(u64 size, const FileHeader& header = {FileHeader::kLargestBlockLog});

/// Writes a whole .arcz file, whose bytes do not depend on the number of threads.
Summary compress(Source& in, Sink& out, const CompressOptions& options, const Workers& workers);

/// How `summarise` cuts its input.
inline constexpr FileHeader kSurveyBlocks{23};

/// As the summary that `compress` would store, but with those blocks and no stored sizes.
Summary summarise(Source& in, std::string name, const ParseOptions& options,
                  const Workers& workers);

}  // namespace arclog::container
