#pragma once

#include "codec/model/table.h"

// Sorts a block's records into classes whose rows line up.
namespace arclog::model {

struct ClassInfo {
  RowLayout layout;
  u8 form = 0;
  bool closes = false;
  u32 rows = 0;
};

struct Classes {
  std::vector<ClassInfo> classes;  ///< None is empty.
  Bytes class_of;                  ///< By record, in the arena.
};

Classes classify(const Split& split, Arena& arena);

}  // namespace arclog::model
