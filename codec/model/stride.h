#pragma once

#include <array>

#include "codec/base/cursor.h"

// Long texts, such as page images, often hold rows of one size whose fields count up. Each 8-byte
// word is then predicted as 2·x[i−s] − x[i−2s], with a stride s chosen for each 64-byte chunk.
namespace arclog::model {

/// Shorter texts are stored as they are.
inline constexpr size_t kLongText = 512;

class StrideEncoder {
 public:
  /// Writes what is left of `text` after prediction, which is never longer, and returns its end.
  u8* put(Bytes text, u8* out);
  /// The choices, which the decoder needs.
  [[nodiscard]] Bytes runs() const { return runs_.bytes(); }

 private:
  size_t choose(Bytes text, size_t at, size_t current, unsigned misses);

  Writer runs_;
  std::array<size_t, 4> recent_{};
  /// Chunks earn credit and searches spend it, which bounds the time lost on text with no stride.
  i64 credit_ = 4000;
  /// Chunks to pass over before the recent strides are tried again; it grows while they fail.
  size_t rest_ = 0;
  size_t failures_ = 0;
};

/// Fills `text` from `runs` and `residues`.
void get_strided(Cursor& runs, Cursor& residues, MutableBytes text);

}  // namespace arclog::model
