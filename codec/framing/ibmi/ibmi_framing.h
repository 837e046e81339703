#pragma once

#include "codec/framing/framing.h"

namespace arclog::ibmi {

/// Saved QjoRetrieveJournalEntries buffers in RJNE0200, or a *TYPE5 outfile.
std::unique_ptr<Framing> learn_framing(const Window& window);
std::unique_ptr<Framing> load_framing(LogFormat format, Cursor& in);

}  // namespace arclog::ibmi
