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

/// The largest input, given its blocks' size.
inline u64 size_limit(const FileHeader& header) { return u64{kMaxBlocks} * header.block_size(); }
/// Throws Fault::usage for a larger one.
void require_within_limit(u64 size, const FileHeader& header);

/// Writes a whole .arcz file, whose bytes do not depend on the number of threads.
Summary compress(Source& in, Sink& out, const CompressOptions& options, const Workers& workers);

/// How `summarise` cuts its input.
inline constexpr FileHeader kSurveyBlocks{23};

/// The summary that `compress` would store, without the stored sizes.
Summary summarise(Source& in, std::string name, const ParseOptions& options,
                  const Workers& workers);

}  // namespace arclog::container
