#pragma once

#include "codec/base/zstd.h"

namespace arclog::model {

/// How hard the encoder tries. The decoder does not need to know.
struct Effort {
  size_t sample_rows = 0;  ///< A multiple of 64, up to 192.
  size_t least_rows_to_learn = 0;
  size_t least_rows_for_keys = 0;
  size_t sources_to_try = 0;
  bool mixes = false;  ///< Whether to use context mixing, which is slow to decode too.
  ZstdSetting text;
  ZstdSetting much_text;  ///< For more than a mebibyte, which zstd's usual tables forget.
  ZstdSetting notes;
};

inline constexpr Effort kDefaultEffort{.sample_rows = 64,
                                       .least_rows_to_learn = 48,
                                       .least_rows_for_keys = 1024,
                                       .sources_to_try = 2,
                                       .text = {.level = 3},
                                       .much_text = {.level = 3, .window_log = 24, .hash_log = 18},
                                       .notes = {.level = 1}};

inline constexpr Effort kMaxEffort{.sample_rows = 192,
                                   .least_rows_to_learn = 16,
                                   .least_rows_for_keys = 128,
                                   .sources_to_try = 8,
                                   .mixes = true,
                                   .text = {.level = 12},
                                   .much_text = {.level = 12, .window_log = 24},
                                   .notes = {.level = 15}};

}  // namespace arclog::model
