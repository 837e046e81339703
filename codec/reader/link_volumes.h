#pragma once

#include "codec/reader/sources.h"

namespace arclog::reader {

/// Makes one log of Db2 LUW files, or of a journal's exports. It numbers receivers along their
/// chain, drops what a later log chain superseded, and closes the distances between files that are
/// no gaps. `anchor` is a receiver that must keep its number.
void link_volumes(LogPlan& plan, std::optional<u32> chain = {},
                  const std::optional<Receiver>& anchor = {});

/// The name of a receiver without its number.
std::string stem_of(const std::string& receiver);

}  // namespace arclog::reader
