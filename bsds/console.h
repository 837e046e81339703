#pragma once

#include "bsds/deck/deck.h"

namespace arclog::bsds {

/// An archive log, as its DSNJ003I messages describe it.
struct Offload {
  unsigned copy = 1;
  std::vector<LogEntry> volumes;  ///< At least one, by RBA.

  [[nodiscard]] Span span() const;
};

struct Console {
  std::map<DataSetName, Offload> offloads;
  Notes problems;  ///< The messages that are cut or not understood, with their lines.
};

/// Adds the DSNJ003I messages in a console or job log. Other text is passed over.
void read_console(std::string text, Console& console);

}  // namespace arclog::bsds
