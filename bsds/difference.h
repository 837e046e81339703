#pragma once

#include "bsds/inventory.h"

namespace arclog::bsds {

struct Difference {
  enum class Kind : u8 { added, removed, changed };

  std::string member;
  Kind kind;
  std::string subject;  ///< As in "archive copy 1 DB2P.ARCHLOG1.A0004711 on ARC001".
  std::string before;   ///< The values that differ, or all of them if it was added or removed.
  std::string after;
};

/// Maps are paired by label, unless there is only one on each side.
std::vector<Difference> compare(const Inventory& before, const Inventory& after);

}  // namespace arclog::bsds
