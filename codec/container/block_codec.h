#pragma once

#include "codec/base/zstd.h"
#include "codec/container/frames.h"
#include "codec/framing/framing.h"

// One block to one frame and back.
namespace arclog::container {

enum class Codec : u8 { record, max, zstd, lz4 };

struct EncodedBlock {
  Bytes frame;                   ///< In the arena. It has been decoded and compared with the block.
  std::optional<Survey> survey;  ///< Its tallies have their shares of the frame's size.
};

/// `framing` is null if the block is no log.
EncodedBlock encode_block(const Window& window, const Framing* framing, Codec codec,
                          Workspace& workspace);

Bytes encode_summary_frame(Bytes summary, u64 original_size, Workspace& workspace);

/// Checks a frame and returns its content, in the arena. Arena::kSlack bytes after the frame must
/// be readable.
Bytes decode_frame(const FrameHeader& header, Bytes frame, Workspace& workspace);

}  // namespace arclog::container
