#include "codec/container/remains.h"

#include "codec/container/block_codec.h"

namespace arclog::container {
namespace {

constexpr size_t kLeastBlock = size_t{1} << FileHeader::kLeastBlockLog;
constexpr size_t kLargestBlock = size_t{1} << FileHeader::kLargestBlockLog;

bool try_read(const RangeSource& source, u64 offset, MutableBytes into) {
  try {
    source.read_at(offset, into);
    return true;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

void ForgivingRanges::read_at(u64 offset, MutableBytes into) const {
  const size_t inside = std::min<u64>(into.size(), size() - std::min(offset, size()));
  std::ranges::fill(into.subspan(inside), 0);
  if (inside == 0 || try_read(source_, offset, into.first(inside))) {
    return;
  }
  for (size_t done = 0; done < inside;) {
    const MutableBytes part =
        into.subspan(done, std::min(inside - done, kSector - (offset + done) % kSector));
    if (!try_read(source_, offset + done, part)) {
      std::ranges::fill(part, 0);
    }
    done += part.size();
  }
}

Remains::Remains(const RangeSource& source, bool compressed, WorkspacePool& pool)
    : source_(source), plain_(compressed ? nullptr : &source), pool_(pool) {
  if (compressed) {
    std::array<u8, FileHeader::kSize> header{};
    source_.read_at(0, header);
    FileHeader::refuse_newer(header);
  }
  for (u64 at = FileHeader::kSize; compressed && !summary_ && at < source.size();) {
    const std::optional<FrameHeader> header = header_at(at);
    const u64 after = header ? at + FrameHeader::kSize + header->stored_size : 0;
    // A damaged payload is not searched if the next frame is where the header says.
    const bool delimited = header && (take({*header, at}) || header_at(after));
    at = delimited ? after : next_marker(at + 1);
  }
}

std::optional<FrameHeader> Remains::header_at(u64 at) const {
  std::array<u8, FrameHeader::kSize> bytes{};
  source_.read_at(at, bytes);
  try {
    const FrameHeader header = FrameHeader::parse(bytes, kLargestBlock);
    const bool fits = at + FrameHeader::kSize + header.stored_size <= source_.size() &&
                      header.offset >= end() && header.offset <= u64{kMaxBlocks} * kLargestBlock &&
                      (header.coding == Coding::summary || header.offset % kLeastBlock == 0);
    return fits ? std::optional(header) : std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

u64 Remains::next_marker(u64 from) const {
  Buffer window(16 * kKiB);
  for (; from < source_.size(); from += window.size() - FrameHeader::kMagic.size()) {
    source_.read_at(from, window);
    if (const auto found = std::ranges::search(window, FrameHeader::kMagic)) {
      return from + static_cast<u64>(found.begin() - window.begin());
    }
  }
  return from;
}

Bytes Remains::load(const Frame& frame, Arena& arena) const {
  const MutableBytes bytes = arena.take(FrameHeader::kSize + frame.header.stored_size);
  source_.read_at(frame.at, bytes);
  return bytes;
}

bool Remains::take(const Frame& frame) {
  const WorkspacePool::Lease workspace(pool_);
  try {
    const Bytes bytes = load(frame, workspace->arena);
    FrameHeader::check(bytes);
    if (frame.header.coding == Coding::summary) {
      summary_ = parse_summary(decode_frame(frame.header, bytes, *workspace));
    } else {
      frames_.push_back(frame);
    }
    return true;
  } catch (const Error&) {
    return false;
  }
}

std::optional<u64> Remains::size() const {
  if (summary_) {
    return summary_->size;
  }
  // Only the last block is short.
  return plain_ != nullptr || end() % kLeastBlock != 0 ? std::optional(end()) : std::nullopt;
}

u64 Remains::end() const {
  return plain_ != nullptr ? plain_->size() : frames_.empty() ? 0 : frames_.back().end();
}

std::vector<Remains::Frame>::const_iterator Remains::reaching(u64 offset) const {
  return std::ranges::upper_bound(frames_, offset, {}, &Frame::end);
}

u64 Remains::next_intact(u64 offset) const {
  return offset >= end()     ? ~u64{0}
         : plain_ != nullptr ? offset
                             : std::max(offset, reaching(offset)->header.offset);
}

size_t Remains::read(u64 offset, MutableBytes into) {
  if (next_intact(offset) != offset) {
    return 0;
  }
  if (plain_ != nullptr) {
    return RangeReader(*plain_, offset).read(into);
  }
  const Frame& frame = *reaching(offset);
  if (&frame != decoded_) {
    decoded_ = nullptr;
    Workspace& workspace = *workspace_.emplace(pool_);
    content_ = decode_frame(frame.header, load(frame, workspace.arena), workspace);
    decoded_ = &frame;
  }
  const size_t size = std::min<u64>(into.size(), frame.end() - offset);
  std::ranges::copy(content_.subspan(offset - frame.header.offset, size), into.begin());
  return size;
}

bool Remains::leads(Source& original) const {
  Hasher whole;
  Buffer buffer;
  u64 offset = 0;
  const auto read_to = [&](u64 end) {
    while (offset < end) {
      buffer.resize(std::min<u64>(end - offset, kLargestBlock));
      if (original.read(buffer) != buffer.size()) {
        return false;
      }
      whole.write(buffer);
      offset += buffer.size();
    }
    return true;
  };
  if (summary_) {
    return read_to(summary_->size) && whole.digest() == summary_->digest;
  }
  return std::ranges::all_of(frames_, [&](const Frame& frame) {
    return read_to(frame.header.offset) && read_to(frame.end()) &&
           checksum(buffer) == frame.header.content_checksum;
  });
}

size_t Patchwork::read(MutableBytes into) {
  const size_t size = std::min<u64>(into.size(), size_ - offset_);
  for (size_t done = 0; done < size;) {
    const size_t part = read_some(into.subspan(done, size - done));
    done += part;
    offset_ += part;
  }
  return size;
}

size_t Patchwork::read_some(MutableBytes into) {
  for (Remains* source : sources_) {
    if (const size_t size = source->read(offset_, into); size != 0) {
      return size;
    }
    into = into.first(std::min<u64>(into.size(), source->next_intact(offset_) - offset_));
  }
  std::ranges::fill(into, 0);
  if (lost_.empty() || lost_.back().last + 1 != offset_) {
    lost_.push_back({offset_, offset_});
  }
  lost_.back().last = offset_ + into.size() - 1;
  return into.size();
}

}  // namespace arclog::container
