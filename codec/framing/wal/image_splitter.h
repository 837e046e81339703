#pragma once

#include <optional>

#include "codec/base/arena.h"
#include "codec/framing/wal/page_items.h"

namespace arclog::wal {

/// Takes the items out of one block's page images, so that the model sees rows and index entries.
/// ImageJoiner is its inverse.
class ImageSplitter {
 public:
  struct Piece {
    Bytes bytes;
    u8 flags;
  };

  /// `places` receives the numbers that the scripts call for.
  ImageSplitter(std::vector<u64>& places, Arena& arena) : places_(places), arena_(arena) {}

  /// The record without its images' bodies, and then each body's script and new items. Empty if no
  /// image is worth it. The list lasts until the next call, and `record` must outlast the splitter.
  std::span<const Piece> split(Bytes record, u16 magic);

 private:
  /// `lead` is how many of the record's bytes lie between the last body and this one.
  void split_body(const u8* header, size_t lead);
  /// The index of an earlier item with these bytes, if one is found.
  std::optional<u32> find(Bytes item, u32 expected);

  std::vector<u64>& places_;
  Arena& arena_;
  std::vector<Piece> pieces_;
  std::vector<SeenItem> seen_;
  std::span<u32> by_hash_;
  Writer script_;
};

}  // namespace arclog::wal
