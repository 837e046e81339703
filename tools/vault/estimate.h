#pragma once

#include "codec/base/file_system.h"
#include "codec/base/workers.h"
#include "codec/container/block_codec.h"

namespace arclog::vault {

struct Estimate {
  u64 size = 0;
  u64 sampled_size = 0;
  u64 stored_size = 0;
  u64 margin = 0;  ///< Two standard errors of the stored size.
};

/// Compresses blocks of the plain files, in a fixed random order, until the margin is small.
Estimate estimate(FileSystem& files, const std::vector<std::pair<Path, u64>>& sizes,
                  container::Codec codec, const Workers& workers);

}  // namespace arclog::vault
