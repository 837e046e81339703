#pragma once

#include "codec/reader/sources.h"

namespace arclog::reader {

/// Makes one log of Db2 LUW files, or of a journal's exports. It numbers receivers along their
/// chain, drops what a later log chain superseded, and closes the distances between files that are
/// no gaps. `anchor` is a receiver that must keep its number.
void link_volumes(LogPlan& plan, std::optional<u32> chain = {},
                  const std::optional<Receiver>& anchor = {});

/// Of a Db2 LUW file: the number of its chain's folder, and the time that its header ties to the
/// chain.
using Chain = std::pair<u32, u32>;
Chain chain_of(const Volume& volume);
/// Keeps the Db2 LUW files on the way to that chain, or to the latest. Each chain gives place to
/// the next where that starts. Chains count by their folders or, without those, from 0.
void follow_chain(std::vector<Volume>& volumes, std::optional<u32> wanted);

}  // namespace arclog::reader
