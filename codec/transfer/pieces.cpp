#include "codec/transfer/pieces.h"

#include <bzlib.h>
#include <fmt/format.h>
#include <zlib.h>

#include "codec/base/error.h"

namespace arclog::transfer {
namespace {

constexpr size_t kDescriptor = 4;
constexpr size_t kDescribedInterval = 4096 + kDescriptor;
constexpr size_t kLargestBlock = 2 * kMiB;

enum SegmentFlag : u8 { kLastSegment = 0x40, kControl = 0x20 };
enum ChunkFlag : u8 {
  kFirstChunk = 0x80,
  kTapeMark = 0x40,
  kLastChunk = 0x20,
  kBzip2 = 2,
  kZlib = 1
};

/// With the top bit set, all of a descriptor word is the length.
size_t described_length(const u8* word) {
  return (word[0] & 0x80) != 0 ? load_big<u32>(word) & 0x7FFF'FFFF : load_big<u16>(word);
}

}  // namespace

bool is_blocked_log(Bytes start, size_t size) {
  return start.size() >= 2 * kDescriptor && described_length(start.data()) == size &&
         size % kDescribedInterval == kDescriptor &&
         load_big<u32>(&start[kDescriptor]) == kDescribedInterval << 16;
}

void Pieces::check(bool holds, std::string_view problem) const {
  if (!holds) {
    throw Error(
        Fault::damaged,
        fmt::format("its {} wrapper is damaged before byte {}: {}. Send it again, in binary",
                    to_string(wrapper_), offset_, problem));
  }
}

Bytes Pieces::take(size_t size) {
  check(size <= file_.size() - offset_, "the file is cut short");
  if (size > ahead_.size()) {
    // A short read needs little, and a long one soon gets large buffers.
    buffer_.resize(std::min<u64>(std::max(size, std::clamp(2 * buffer_.size(), 64 * kKiB, kMiB)),
                                 file_.size() - offset_));
    file_.read_at(offset_, buffer_);
    ahead_ = buffer_;
  }
  offset_ += size;
  return std::exchange(ahead_, ahead_.subspan(size)).first(size);
}

Pieces::Piece Pieces::next() {
  if (offset_ == file_.size()) {
    return {};
  }
  if (wrapper_ == Wrapper::rdw || wrapper_ == Wrapper::bdw) {
    return {Kind::data, wrapper_ == Wrapper::rdw ? described() : without_descriptors(described())};
  }
  return wrapper_ == Wrapper::xmit ? segment() : tape_block();
}

Bytes Pieces::described() {
  const size_t length = described_length(take(kDescriptor).data());
  check(wrapper_ == Wrapper::rdw
            ? length >= kDescribedInterval && length <= kLargestBlock &&
                  length % (kDescribedInterval - kDescriptor) == kDescriptor
            : length % kDescribedInterval == kDescriptor && length <= kLargestBlock,
        "a descriptor word does not give the length of 4096-byte records");
  return take(length - kDescriptor);
}

Bytes Pieces::without_descriptors(Bytes block) {
  stripped_.clear();
  for (; !block.empty(); block = block.subspan(kDescribedInterval)) {
    check(described_length(block.data()) == kDescribedInterval, "a record is not of 4096 bytes");
    stripped_.insert(stripped_.end(), block.begin() + kDescriptor,
                     block.begin() + kDescribedInterval);
  }
  return stripped_;
}

Pieces::Piece Pieces::segment() {
  joined_.clear();
  for (;;) {
    const Bytes header = take(2);
    const u8 flags = header[1];
    check(header[0] >= 2, "a segment has no length");
    const Bytes data = take(header[0] - 2U);
    if ((flags & kControl) == 0) {
      return {Kind::data, data};
    }
    joined_.insert(joined_.end(), data.begin(), data.end());
    check(joined_.size() <= kLargestBlock, "a control record has no end");
    if ((flags & kLastSegment) != 0) {
      return {Kind::control, joined_};
    }
  }
}

Pieces::Piece Pieces::tape_block() {
  joined_.clear();
  u8 flags = 0;
  for (bool first = true; (flags & kLastChunk) == 0; first = false) {
    const Bytes header = take(6);
    const size_t length = load_little<u16>(header.data());
    flags = header[4];
    if (first && (flags & kTapeMark) != 0 && length == 0) {
      return {Kind::tape_mark};
    }
    check(first == ((flags & kFirstChunk) != 0) && joined_.size() + length <= kLargestBlock,
          "a block's header is impossible");
    const Bytes data = take(length);
    joined_.insert(joined_.end(), data.begin(), data.end());
  }
  Piece piece{Kind::data, joined_, (flags & (kZlib | kBzip2)) != 0};
  if (piece.compressed) {
    expanded_.resize(kLargestBlock / 8);
    uLongf inflated = expanded_.size();
    auto unpacked = static_cast<unsigned>(expanded_.size());
    const bool zlib = (flags & kZlib) != 0;
    check(zlib ? uncompress(expanded_.data(), &inflated, joined_.data(), joined_.size()) == Z_OK
               : BZ2_bzBuffToBuffDecompress(as_chars(expanded_.data()), &unpacked,
                                            as_chars(joined_.data()),
                                            static_cast<unsigned>(joined_.size()), 0, 0) == BZ_OK,
          "a block does not decompress");
    piece.bytes = Bytes(expanded_).first(zlib ? inflated : unpacked);
  }
  if (is_blocked_log(piece.bytes, piece.bytes.size())) {
    piece.bytes = without_descriptors(piece.bytes.subspan(kDescriptor));
  }
  return piece;
}

}  // namespace arclog::transfer
