#include "codec/container/frames.h"

#include <fmt/format.h>

#include <algorithm>

#include "codec/base/checksum.h"
#include "codec/base/cursor.h"
#include "codec/base/version.h"

namespace arclog::container {
namespace {

/// As in PNG, the high bit and the line ends show a transfer in text mode.
constexpr std::array<u8, 8> kFileMagic{0x89, 'A', 'R', 'C', 'Z', '\r', '\n', 0x1A};
constexpr std::array<u8, 8> kEndMagic{'A', 'R', 'C', 'Z', '.', 'E', 'N', 'D'};
constexpr size_t kCheckedHeader = FileHeader::kSize - sizeof(u32);
constexpr size_t kCheckedFrameHeader = FrameHeader::kSize - sizeof(u64);

template <size_t Size>
std::array<u8, Size> to_array(const Writer& out) {
  std::array<u8, Size> bytes{};
  std::ranges::copy(out.bytes(), bytes.begin());
  return bytes;
}

u64 frame_checksum(Bytes frame) {
  return checksum(frame.subspan(FrameHeader::kSize), checksum(frame.first(kCheckedFrameHeader)));
}

bool sealed(Bytes header) {
  return same_bytes(header.first(kFileMagic.size()), kFileMagic) &&
         load_little<u32>(&header[kCheckedHeader]) ==
             static_cast<u32>(checksum(header.first(kCheckedHeader)));
}

}  // namespace

std::array<u8, FileHeader::kSize> FileHeader::bytes() const {
  Writer out;
  out.append(kFileMagic);
  out.little<u16>(kVersion);
  out.little<u16>(static_cast<u16>(block_log));
  out.little<u32>(static_cast<u32>(checksum(out.bytes())));
  return to_array<kSize>(out);
}

void FileHeader::refuse_newer(Bytes bytes) {
  if (bytes.size() == kSize && sealed(bytes)) {
    require_version("the file", load_little<u16>(&bytes[kFileMagic.size()]), kVersion);
  }
}

FileHeader FileHeader::parse(Bytes bytes) {
  require(resembles(bytes), "this is not an .arcz file, or its header is lost");
  require(bytes.size() == kSize, "the file is cut short in its header");
  require(sealed(bytes), "the header's checksum does not match");
  const FileHeader header{load_little<u16>(&bytes[kFileMagic.size() + sizeof kVersion])};
  require(header.block_log >= kLeastBlockLog && header.block_log <= kLargestBlockLog,
          "the block size is out of range");
  return header;
}

bool FileHeader::resembles(Bytes start) {
  const size_t size = std::min(start.size(), kFileMagic.size());
  size_t differences = 0;
  for (size_t at = 0; at < size; ++at) {
    differences += start[at] != kFileMagic[at] ? 1U : 0U;
  }
  return size != 0 && differences <= size / 4;
}

void FrameHeader::seal(MutableBytes frame) const {
  Writer out;
  out.append(kMagic);
  out.byte(static_cast<u8>(coding));
  out.little<u64>(offset);
  out.little<u32>(size);
  out.little<u32>(stored_size);
  out.little<u64>(content_checksum);
  std::ranges::copy(out.bytes(), frame.begin());
  store_little<u64>(&frame[kCheckedFrameHeader], frame_checksum(frame));
}

FrameHeader FrameHeader::parse(Bytes bytes, size_t block_size) {
  require(bytes.size() >= kSize, "the file is cut short");
  Cursor in(bytes);
  require(same_bytes(in.take(kMagic.size()), kMagic), "a frame's marker is missing");
  const FrameHeader header{static_cast<Coding>(in.byte()), in.little<u64>(), in.little<u32>(),
                           in.little<u32>(), in.little<u64>()};
  const size_t limit = header.coding == Coding::summary ? kMaxSummarySize : block_size;
  require(header.coding <= Coding::records && header.size != 0 && header.size <= limit &&
              header.stored_size <= header.size + header.size / 128 + kKiB,
          "a frame's header is impossible");
  return header;
}

void FrameHeader::check(Bytes frame) {
  require(load_little<u64>(&frame[kCheckedFrameHeader]) == frame_checksum(frame),
          "the checksum does not match");
}

std::array<u8, Trailer::kSize> Trailer::bytes() const {
  Writer out;
  out.little<u64>(summary_offset);
  out.append(kEndMagic);
  return to_array<kSize>(out);
}

Trailer Trailer::parse(Bytes bytes) {
  require(resembles(bytes),
          "the end marker is missing, so the file is cut short or its end is overwritten");
  return {load_little<u64>(bytes.data())};
}

bool Trailer::resembles(Bytes bytes) {
  return bytes.size() == kSize && same_bytes(bytes.last(kEndMagic.size()), kEndMagic);
}

}  // namespace arclog::container
