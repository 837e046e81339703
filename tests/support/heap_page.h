#pragma once

#include "tests/support/random.h"

namespace arclog::test {

/// A simulated PostgreSQL table page, whose rows come, go and move.
class HeapPage {
 public:
  explicit HeapPage(u32 number) : number_(number) {}

  /// Deletes a few rows, perhaps compacts the page, and nearly fills it again.
  void change(Random& random);
  /// Without the free space.
  [[nodiscard]] Buffer image() const;

 private:
  struct Slot {
    Buffer row;      ///< Empty for a line pointer with no item.
    u32 offset = 0;  ///< Or the slot that it redirects to.
    u32 state = 0;
  };

  u32 number_;
  u32 upper_ = 8192;
  u32 next_id_ = number_ * 1000;
  std::vector<Slot> slots_;
};

}  // namespace arclog::test
