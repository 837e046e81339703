#pragma once

#include "codec/reader/log.h"

// Chunks of the logs whose positions are not offsets in their files.
namespace arclog::reader {

/// Reads up to `size` bytes from `offset` of a volume, and of what goes on from its end. Returns
/// false if there are no more.
using ReadOn = std::function<bool(u64 offset, size_t size, Bytes& bytes, Arena& arena)>;

/// Gives a chunk, whose range is set, the volume's records in that range.
void load_entries(const Volume& volume, const ReadOn& read_on, Chunk& chunk, Arena& arena);

/// Exports of one log differ in their bytes, so this compares what the records say.
bool same_entries(const Chunk& a, const Chunk& b);

}  // namespace arclog::reader
