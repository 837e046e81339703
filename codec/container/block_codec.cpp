#include "codec/container/block_codec.h"

#include <lz4.h>

#include <numeric>

#include "codec/base/checksum.h"
#include "codec/container/patches.h"
#include "codec/model/decoder.h"
#include "codec/model/encoder.h"

namespace arclog::container {
namespace {

constexpr ZstdSetting kPlainZstd{.level = 3};
/// So little output is mostly zstd's own block headers, which compress again.
constexpr size_t kTinyFrame = 16 * kKiB;
/// Below this size the model's own tables may outweigh what it saves.
constexpr size_t kSmallBlock = 256 * kKiB;

struct Payload {
  Coding coding;
  Bytes bytes;  ///< In the arena, with its slack.
};

Bytes copy_into(Arena& arena, Bytes bytes) {
  const MutableBytes copy = arena.take(bytes.size());
  std::ranges::copy(bytes, copy.begin());
  return copy;
}

/// All of a record payload but its patches.
void rebuild(Cursor& in, MutableBytes block, Workspace& workspace) {
  const Arena::Scope scope(workspace.arena);
  const Bytes layout = in.sized();
  const std::unique_ptr<Framing> framing = load_framing(layout, in.varint());
  model::Decoder decoder(in, block.size(), workspace);
  framing->place(decoder.records(), block.size());
  decoder.write(block);
  framing->finish(decoder.records(), block, workspace.arena);
}

void patch(Cursor& in, MutableBytes block, Workspace& workspace) {
  const Arena::Scope scope(workspace.arena);
  apply_patches(workspace.zstd.unpack(in, 2 * block.size(), workspace.arena), block);
  require(in.done(), "a block has bytes after its end");
}

void decode_payload(const Payload& payload, MutableBytes content, Workspace& workspace) {
  Cursor in(payload.bytes);
  if (payload.coding == Coding::records) {
    rebuild(in, content, workspace);
    patch(in, content, workspace);
  } else if (payload.coding == Coding::lz4) {
    const auto size = static_cast<int>(content.size());
    require(LZ4_decompress_safe(as_chars(payload.bytes.data()), as_chars(content.data()),
                                static_cast<int>(payload.bytes.size()), size) == size,
            "an LZ4 block does not decode to its stated size");
  } else if (payload.coding == Coding::zstd_twice) {
    const Bytes frame = workspace.zstd.unpack(in, kTinyFrame, workspace.arena);
    require(in.done(), "a block has bytes after its end");
    workspace.zstd.decompress(frame, content);
  } else {
    workspace.zstd.decompress(payload.bytes, content);
  }
}

Payload verified(const Payload& payload, Bytes content, Workspace& workspace) {
  const Arena::Scope scope(workspace.arena);
  const MutableBytes decoded = workspace.arena.take(content.size());
  decode_payload(payload, decoded, workspace);
  if (!same_bytes(decoded, content)) {
    throw Error(Fault::io,
                "a compressed block did not decode to its input. Test this machine's memory");
  }
  return payload;
}

Payload encode_lz4(Bytes block, Arena& arena) {
  const auto size = static_cast<int>(block.size());
  const MutableBytes out = arena.take(static_cast<size_t>(LZ4_compressBound(size)));
  const int stored = LZ4_compress_default(as_chars(block.data()), as_chars(out.data()), size,
                                          static_cast<int>(out.size()));
  return {Coding::lz4, out.first(static_cast<size_t>(stored))};
}

Payload encode_zstd(Bytes block, const ZstdSetting& setting, Workspace& workspace) {
  const Bytes frame = workspace.zstd.compress(block, setting, workspace.arena);
  Writer twice;
  if (frame.size() <= kTinyFrame) {
    workspace.zstd.pack(frame, setting, workspace.arena, twice);
  }
  return twice.size() != 0 && twice.size() < frame.size()
             ? Payload{Coding::zstd_twice, copy_into(workspace.arena, twice.bytes())}
             : Payload{Coding::zstd, frame};
}

/// A block's records as the model stores them, unverified and without patches.
struct Draft {
  Writer out;
  std::vector<u64> shape_costs;
  size_t parsed = 0;
  size_t unexplained = 0;
};

Draft draft_records(size_t size, const Framing& framing, const Split& split,
                    const model::Effort& effort, Workspace& workspace) {
  Writer layout;
  framing.save(layout);
  Draft draft;
  draft.out.sized(layout.bytes());
  draft.out.varint(framing.base());
  draft.shape_costs = model::encode(split, size, effort, workspace, draft.out);
  for (const Shape& shape : split.shapes) {
    (shape.form == 0 ? draft.unexplained : draft.parsed) += size_t{shape.length} * shape.count;
  }
  return draft;
}

struct Modelled {
  Payload payload;  ///< Verified.
  bool doubtful;    ///< Much of the block was not understood, so zstd may do better.
  std::vector<u64> shape_costs;
};

std::optional<Modelled> complete(Draft draft, Bytes block, const model::Effort& effort,
                                 Workspace& workspace) {
  auto& [out, shape_costs, parsed, unexplained] = draft;
  const size_t modelled = out.size();
  try {
    const Arena::Scope scope(workspace.arena);
    const MutableBytes decoded = workspace.arena.take(block.size());
    Cursor in(copy_into(workspace.arena, out.bytes()));
    rebuild(in, decoded, workspace);
    require(in.done(), "the decoder stopped early");
    // Finding no patch is itself the comparison.
    const Buffer patches = find_patches(block, decoded);
    unexplained += patches.size();
    workspace.zstd.pack(patches, effort.text, workspace.arena, out);
    Cursor stored_patches(out.bytes().subspan(modelled));
    patch(stored_patches, decoded, workspace);
    require(patches.empty() || same_bytes(decoded, block), "the patches do not restore the block");
  } catch (const Error&) {
    return std::nullopt;  // No input may depend on the model being right: zstd takes over.
  }
  const bool doubtful = parsed < kSmallBlock || unexplained > parsed ||
                        out.size() > block.size() / 2 || out.size() > 2 * modelled;
  return Modelled{
      {Coding::records, copy_into(workspace.arena, out.bytes())}, doubtful, std::move(shape_costs)};
}

/// Shares `size` among the tallies, by `weights` or, with none, by their bytes.
void share(size_t size, std::vector<u64> weights, Bytes block, Survey& survey) {
  u64 total = std::reduce(weights.begin(), weights.end());
  if (weights.empty()) {
    for (const Tally& tally : survey.tallies) {
      total += weights.emplace_back(std::min<u64>(tally.bytes, block.size()));
    }
  }
  for (size_t index = 0; index < weights.size() && total != 0; ++index) {
    const u64 part = size * weights[index] / total;
    survey.tallies[index].stored = part;
    size -= part;
    total -= weights[index];
  }
}

Bytes make_frame(const Payload& payload, Bytes content, u64 offset, Arena& arena) {
  const MutableBytes frame = arena.take(FrameHeader::kSize + payload.bytes.size());
  std::ranges::copy(payload.bytes, frame.begin() + FrameHeader::kSize);
  const FrameHeader header{payload.coding, offset, static_cast<u32>(content.size()),
                           static_cast<u32>(payload.bytes.size()), checksum(content)};
  header.seal(frame);
  return frame;
}

}  // namespace

EncodedBlock encode_block(const Window& window, const Framing* framing, Codec codec,
                          Workspace& workspace) {
  const Bytes block = window.block();
  const model::Effort& effort = codec == Codec::max ? model::kMaxEffort : model::kDefaultEffort;
  const bool models = codec == Codec::record || codec == Codec::max;
  std::optional<Survey> survey;
  std::optional<Draft> draft;
  if (framing != nullptr) {
    // The split's memory is free again when the draft is verified.
    const Arena::Scope scope(workspace.arena);
    Parsed parsed = framing->parse(window, {.for_model = models}, workspace.arena);
    if (models && parsed.split.records.count > 1) {
      draft = draft_records(block.size(), *framing, parsed.split, effort, workspace);
    }
    survey = std::move(parsed.survey);
  }
  std::optional<Modelled> modelled =
      draft ? complete(std::move(*draft), block, effort, workspace) : std::nullopt;
  Payload payload = modelled ? modelled->payload : Payload{};
  if (!modelled || modelled->doubtful) {
    const Payload plain =
        codec == Codec::lz4
            ? encode_lz4(block, workspace.arena)
            : encode_zstd(block, codec == Codec::max ? effort.text : kPlainZstd, workspace);
    if (!modelled || plain.bytes.size() < payload.bytes.size()) {
      payload = verified(plain, block, workspace);
    }
  }
  const Bytes frame = make_frame(payload, block, window.offset, workspace.arena);
  if (survey) {
    share(frame.size(), modelled ? std::move(modelled->shape_costs) : std::vector<u64>{}, block,
          *survey);
  }
  return {frame, std::move(survey)};
}

Bytes encode_summary_frame(Bytes summary, u64 original_size, Workspace& workspace) {
  const Payload payload{Coding::summary,
                        workspace.zstd.compress(summary, kPlainZstd, workspace.arena)};
  return make_frame(verified(payload, summary, workspace), summary, original_size, workspace.arena);
}

Bytes decode_frame(const FrameHeader& header, Bytes frame, Workspace& workspace) {
  FrameHeader::check(frame);
  const MutableBytes content = workspace.arena.take(header.size);
  decode_payload({header.coding, frame.subspan(FrameHeader::kSize)}, content, workspace);
  require(checksum(content) == header.content_checksum,
          "the decoded bytes do not match their checksum");
  return content;
}

}  // namespace arclog::container
