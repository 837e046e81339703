#pragma once

#include "codec/base/zstd.h"
#include "codec/container/frames.h"
#include "codec/framing/framing.h"

// One block to one frame and back.
namespace arclog::container {

enum class Codec : u8 { record, max, zstd, lz4 };

/// Returns a frame, in the arena, that has been decoded and compared with `block`. `parsed` is
/// null if the block is no log; its tallies gain their shares of the frame's size.
Bytes encode_block(Bytes block, u64 offset, const Framing* framing, Parsed* parsed, Codec codec,
                   Workspace& workspace);

Bytes encode_summary_frame(Bytes summary, u64 original_size, Workspace& workspace);

/// Checks a frame and returns its content, in the arena. Arena::kSlack bytes after the frame must
/// be readable.
Bytes decode_frame(const FrameHeader& header, Bytes frame, Workspace& workspace);

}  // namespace arclog::container
