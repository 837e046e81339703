#include "codec/model/stride.h"

#include <algorithm>

namespace arclog::model {
namespace {

constexpr size_t kChunk = 64;
constexpr size_t kMinStride = 8;
constexpr size_t kMaxStride = 255;
constexpr unsigned kUsefulMisses = 12;
constexpr i64 kSearchCost = 400;

using Chunk = std::array<u8, kChunk>;

u64 predicted(const u8* at, size_t stride) {
  return 2 * load_little<u64>(at - stride) - load_little<u64>(at - 2 * stride);
}

[[gnu::always_inline]] inline Chunk residue(const u8* at, size_t stride) {
  Chunk chunk;
  for (size_t i = 0; i < kChunk; i += 8) {
    store_little<u64>(&chunk[i], load_little<u64>(at + i) - predicted(at + i, stride));
  }
  return chunk;
}

/// How many of a chunk's bytes the stride fails to predict.
ARCLOG_VECTORISED
unsigned count_misses(const u8* at, size_t stride) {
  const Chunk chunk = residue(at, stride);
  u8 misses = 0;
  for (const u8 byte : chunk) {
    misses = static_cast<u8>(misses + (byte != 0 ? 1 : 0));
  }
  return misses;
}

/// How many of the next `limit` chunks the stride predicts exactly.
ARCLOG_VECTORISED
size_t count_exact(const u8* at, size_t stride, size_t limit) {
  for (size_t chunk = 0; chunk < limit; ++chunk, at += kChunk) {
    u64 wrong = 0;
    for (size_t i = 0; i < kChunk; i += 8) {
      wrong |= load_little<u64>(at + i) - predicted(at + i, stride);
    }
    if (wrong != 0) {
      return chunk;
    }
  }
  return limit;
}

/// Restores `size` bytes in place. A null `residues` stands for zeros.
ARCLOG_VECTORISED
void restore(u8* at, size_t size, size_t stride, const u8* residues) {
  if (residues == nullptr) {
    for (size_t i = 0; i < size; i += 8) {
      store_little<u64>(at + i, predicted(at + i, stride));
    }
    return;
  }
  for (size_t i = 0; i < size; i += 8) {
    store_little<u64>(at + i, load_little<u64>(residues + i) + predicted(at + i, stride));
  }
}

}  // namespace

size_t StrideEncoder::choose(Bytes text, size_t at, size_t current, unsigned misses) {
  if (current == 0 && rest_ != 0) {
    --rest_;
    return 0;
  }
  const u8* chunk = &text[at];
  const bool look_ahead = at + 3 * kChunk <= text.size();
  const auto later_misses = [&](size_t stride) {
    return count_misses(chunk + kChunk, stride) + count_misses(chunk + 2 * kChunk, stride);
  };
  size_t best = current;
  for (const size_t stride : recent_) {
    if (stride == 0 || stride == current || 2 * stride > at) {
      continue;
    }
    unsigned found = count_misses(chunk, stride);
    if (found + 2 < misses && look_ahead) {
      found = std::max(found, later_misses(stride) / 2);
    }
    if (found + 2 < misses) {
      misses = found;
      best = stride;
    }
  }
  if (misses > 4 && credit_ > 0 && at >= 2 * kMaxStride && look_ahead) {
    credit_ -= kSearchCost;
    unsigned fewest = std::min(3 * misses - 6, 2 * kUsefulMisses);
    for (size_t stride = kMinStride; stride <= kMaxStride; ++stride) {
      unsigned found = count_misses(chunk, stride);
      found += found < fewest ? later_misses(stride) : 0;
      if (found < fewest) {
        fewest = found;
        misses = found / 3;
        best = stride;
      }
    }
  }
  if (misses > kUsefulMisses) {
    rest_ = std::min<size_t>(++failures_ / 16, 15);
    return 0;
  }
  failures_ = 0;
  auto* place = std::find(recent_.begin(), recent_.end() - 1, best);
  std::rotate(recent_.begin(), place, place + 1);
  recent_[0] = best;
  return best;
}

u8* StrideEncoder::put(Bytes text, u8* out) {
  const size_t end = text.size() / kChunk * kChunk;
  credit_ += static_cast<i64>(end / kChunk);
  size_t stride = 0;
  size_t stored = 0;
  const auto close_run = [&](size_t exact) {
    if (stored + exact != 0) {
      runs_.byte(static_cast<u8>(stride));
      runs_.varint(stored);
      runs_.varint(exact);
    }
    stored = 0;
  };
  for (size_t at = 0; at < end;) {
    const unsigned misses = stride != 0 ? count_misses(&text[at], stride) : kChunk;
    if (misses > 2) {
      if (const size_t chosen = choose(text, at, stride, misses); chosen != stride) {
        close_run(0);
        stride = chosen;
      }
    }
    if (const size_t exact = stride != 0 ? count_exact(&text[at], stride, (end - at) / kChunk) : 0;
        exact != 0) {
      close_run(exact);
      at += exact * kChunk;
      continue;
    }
    std::memcpy(out, stride != 0 ? residue(&text[at], stride).data() : &text[at], kChunk);
    out += kChunk;
    at += kChunk;
    ++stored;
  }
  close_run(0);
  return std::ranges::copy(text.subspan(end), out).out;
}

void get_strided(Cursor& runs, Cursor& residues, MutableBytes text) {
  size_t at = 0;
  while (text.size() - at >= kChunk) {
    const size_t stride = runs.byte();
    const size_t left = (text.size() - at) / kChunk;
    const Bytes stored = residues.take(runs.bounded(left) * kChunk);
    const size_t exact = runs.bounded(left - stored.size() / kChunk) * kChunk;
    if (stride == 0) {
      require(exact == 0, "a run with no stride has exact chunks");
      std::ranges::copy(stored, &text[at]);
    } else {
      require(stride >= kMinStride && 2 * stride <= at, "a stride reaches outside its text");
      restore(&text[at], stored.size(), stride, stored.data());
      restore(text.data() + at + stored.size(), exact, stride, nullptr);
    }
    at += stored.size() + exact;
  }
  std::ranges::copy(residues.take(text.size() - at), text.data() + at);
}

}  // namespace arclog::model
