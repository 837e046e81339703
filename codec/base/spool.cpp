#include "codec/base/spool.h"

#include <fcntl.h>
#include <unistd.h>

#include "codec/base/error.h"

namespace arclog {
namespace {

constexpr size_t kSizeField = sizeof(u32);

Bytes last_entry(Bytes entries) {
  const size_t size = load_little<u32>(entries.last(kSizeField).data());
  return entries.last(size + kSizeField).first(size);
}

}  // namespace

SpoolSpace::Segment SpoolSpace::store(Bytes bytes) {
  const Path folder = std::filesystem::temp_directory_path();
  if (!file_) {
    std::string name = folder / "arclog-XXXXXX";
    if (file_.emplace(files_, mkostemp(name.data(), O_CLOEXEC)).number() < 0 ||
        files_.unlink(name) != 0) {
      throw_errno("create a file in " + folder.string() + ", which TMPDIR sets");
    }
  }
  const Segment segment{std::exchange(end_, end_ + bytes.size()), bytes.size()};
  if (!file_->write(bytes)) {
    throw_errno("write to " + folder.string() + ", which TMPDIR sets");
  }
  return segment;
}

void SpoolSpace::load(const Segment& segment, Buffer& into) const {
  into.resize(segment.size);
  for (size_t done = 0; done < into.size() && file_;) {
    const ssize_t count =
        files_.pread(file_->number(), MutableBytes(into).subspan(done), segment.offset + done);
    if (count == 0 || (count < 0 && errno != EINTR)) {
      throw_errno("read a temporary file");
    }
    done += static_cast<size_t>(std::max<ssize_t>(count, 0));
  }
}

void SpoolSpace::release(const Segment& segment) const {
  if (file_) {
    fallocate(file_->number(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
              static_cast<off_t>(segment.offset), static_cast<off_t>(segment.size));
  }
}

Spool::~Spool() {
  space_.used_ -= top_.size();
  for (const SpoolSpace::Segment& segment : segments_) {
    space_.release(segment);
  }
}

void Spool::push(std::initializer_list<Bytes> parts) {
  constexpr size_t kShares = 24;
  constexpr size_t kUsualRoom = 2 * kKiB;
  if (top_.size() > space_.memory_ / kShares || (space_.used_ > space_.memory_ && !top_.empty())) {
    segments_.push_back(space_.store(top_));
    space_.used_ -= std::exchange(top_, {}).size();
  }
  size_t size = 0;
  for (const Bytes part : parts) {
    size += part.size();
  }
  top_.reserve(kUsualRoom);
  const size_t start = top_.size();
  top_.resize(start + size + 2 * kSizeField);
  u8* at = &top_[start];
  store_little<u32>(std::exchange(at, at + kSizeField), static_cast<u32>(size));
  for (const Bytes part : parts) {
    at = std::ranges::copy(part, at).out;
  }
  store_little<u32>(at, static_cast<u32>(size));
  space_.used_ += top_.size() - start;
}

Bytes Spool::back() {
  if (top_.empty()) {
    space_.load(segments_.back(), top_);
    space_.release(segments_.back());
    segments_.pop_back();
    space_.used_ += top_.size();
  }
  return last_entry(top_);
}

void Spool::pop() {
  const size_t size = back().size() + 2 * kSizeField;
  top_.resize(top_.size() - size);
  space_.used_ -= size;
}

void Spool::for_each(bool backward, const std::function<void(Bytes)>& visit) const {
  Buffer loaded;
  for (size_t step = 0; step <= segments_.size(); ++step) {
    const size_t index = backward ? segments_.size() - step : step;
    if (index < segments_.size()) {
      space_.load(segments_[index], loaded);
    }
    for (Bytes rest = index < segments_.size() ? loaded : top_; !rest.empty();) {
      const Bytes entry =
          backward ? last_entry(rest) : rest.subspan(kSizeField, load_little<u32>(rest.data()));
      const size_t left = rest.size() - entry.size() - 2 * kSizeField;
      rest = backward ? rest.first(left) : rest.last(left);
      visit(entry);
    }
  }
}

}  // namespace arclog
