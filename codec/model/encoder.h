#pragma once

#include "codec/base/records.h"
#include "codec/model/effort.h"

namespace arclog::model {

/// Appends the records of `split`, which has at least one, to `out`. Returns, by shape, roughly how
/// many of the appended bytes its records take.
std::vector<u64> encode(const Split& split, size_t block_size, const Effort& effort,
                        Workspace& workspace, Writer& out);

}  // namespace arclog::model
