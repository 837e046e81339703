#pragma once

#include <map>

#include "codec/model/mixer.h"

namespace arclog::model {

/// Codes a block's columns by context mixing, each with the help of earlier ones of its length.
class MixedColumns {
 public:
  struct Choice {
    u8 usual = 0;
    std::array<u32, 3> helpers{};  ///< How far back among those columns; 0 for none.
    size_t gain = 0;               ///< Roughly the bytes that the helpers foretell.
  };

  MixedColumns(Mixer mixer, Arena& arena) : mixer_(std::move(mixer)), arena_(arena) {}

  Mixer& mixer() { return mixer_; }
  [[nodiscard]] size_t stored_size() const { return mixer_.size(); }

  [[nodiscard]] Choice choose(Bytes column, u8 usual);
  /// A writer's `column` is left as it is, and a reader's is filled.
  void code(MutableBytes column, const Choice& choice);
  /// Copies a column, however it was stored, so that it can help later ones.
  void keep(Bytes column) { earlier_[column.size()].emplace_back(column.begin(), column.end()); }

 private:
  Mixer mixer_;
  Arena& arena_;
  std::map<size_t, std::vector<Buffer>> earlier_;
  u64 count_ = 0;
};

}  // namespace arclog::model
