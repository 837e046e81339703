#pragma once

#include "bsds/inventory.h"
#include "codec/reader/reader.h"

namespace arclog::bsds {

struct LogRequest {
  std::vector<std::string> paths;
  /// If it is not empty, it chooses among the files: only those of its logs are read, copy 1 before
  /// copy 2, and without what conditional restarts have discarded.
  Inventory inventory;
  std::optional<u32> member;
  std::optional<u32> timeline;
  std::optional<Receiver> anchor{};  ///< A journal receiver that must keep its number.
};

std::unique_ptr<reader::Logs> open_logs(const LogRequest& request, FileSystem& files,
                                        const Workers& workers);

}  // namespace arclog::bsds
