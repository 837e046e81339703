#include "codec/base/input_file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "codec/base/error.h"

namespace arclog {
namespace {

int open_input(FileSystem& files, const Path& path) {
  const int file = files.open(path, O_RDONLY, 0);
  if (file < 0 && (errno == ENOENT || errno == ENOTDIR)) {
    throw Error(Fault::absent, "no such file");
  }
  if (file < 0) {
    throw_errno("open the file");
  }
  return file;
}

/// Calls `read_some` until `into` is full or the data ends.
size_t read_fully(MutableBytes into, auto read_some) {
  size_t done = 0;
  while (done < into.size()) {
    const ssize_t count = read_some(into.subspan(done), done);
    if (count == 0) {
      break;
    }
    if (count < 0 && errno != EINTR) {
      throw_errno("read the file");
    }
    done += static_cast<size_t>(std::max<ssize_t>(count, 0));
  }
  return done;
}

bool same_contents(const struct stat& a, const struct stat& b) {
  return a.st_dev == b.st_dev && a.st_ino == b.st_ino && a.st_size == b.st_size &&
         a.st_mtim.tv_sec == b.st_mtim.tv_sec && a.st_mtim.tv_nsec == b.st_mtim.tv_nsec;
}

}  // namespace

InputFile::InputFile(FileSystem& files, const Path& path)
    : files_(files), file_(files, open_input(files, path)) {
  examine();
}

InputFile::InputFile(FileSystem& files, int stream) : files_(files), file_(files, dup(stream)) {
  examine();
}

void InputFile::examine() {
  status_ = file_.status();
  if (S_ISDIR(status_.st_mode)) {
    throw Error(Fault::usage, "is a folder. Name the files in it");
  }
  if (S_ISREG(status_.st_mode) && lseek(file_.number(), 0, SEEK_CUR) == 0) {
    ranges_.emplace(*this);
  } else if (S_ISFIFO(status_.st_mode)) {
    fcntl(file_.number(), F_SETPIPE_SZ, kMiB);  // Fewer wake-ups, if the system allows it.
  }
}

size_t InputFile::read(MutableBytes into) {
  const auto kept = static_cast<std::ptrdiff_t>(std::min(peeked_.size(), into.size()));
  std::copy_n(peeked_.begin(), kept, into.begin());
  peeked_.erase(peeked_.begin(), peeked_.begin() + kept);
  const auto done = static_cast<size_t>(kept);
  return done + read_fully(into.subspan(done), [&](MutableBytes rest, size_t) {
           return files_.read(file_.number(), rest);
         });
}

void require_size(u64 size, u64 limit) {
  if (size > limit) {
    throw Error(Fault::usage, fmt::format("it is larger than the limit of {} MiB", limit / kMiB));
  }
}

std::string InputFile::read_all(size_t limit) {
  std::string all;
  for (size_t wanted = ranges_ ? ranges_->size() + 1 : 64 * kKiB;;
       wanted = std::min(2 * wanted, std::max(wanted, limit) + 1)) {
    require_size(wanted - 1, limit);
    const size_t done = all.size();
    all.resize(wanted);
    all.resize(done + read(mutable_bytes_of(all).subspan(done)));
    if (all.size() < wanted) {
      return all;
    }
  }
}

Bytes InputFile::peek(size_t size) {
  Buffer bytes(std::max(size, peeked_.size()));
  bytes.resize(read(bytes));
  peeked_ = std::move(bytes);
  return Bytes(peeked_).first(std::min(size, peeked_.size()));
}

void InputFile::Ranges::read_at(u64 offset, MutableBytes into) const {
  const size_t done = read_fully(into, [&](MutableBytes rest, size_t before) {
    return input_.files_.pread(input_.file_.number(), rest, offset + before);
  });
  require(done == into.size(), "the file ends too early");
}

const RangeSource& InputFile::regular() const {
  if (!ranges_) {
    throw Error(Fault::usage, "it is not a regular file");
  }
  return *ranges_;
}

void InputFile::require_unchanged() const {
  if (ranges_ && !same_contents(status_, file_.status())) {
    throw Error(Fault::io,
                "the file changed while it was read. Wait until its writer has finished");
  }
}

void InputFile::remove(const Path& path) {
  struct stat now{};
  if (stat(path.c_str(), &now) != 0 || !same_contents(status_, now)) {
    throw Error(Fault::io, "the file was changed or replaced meanwhile, so it was not removed");
  }
  if (files_.unlink(path) != 0) {
    throw_errno("remove the file");
  }
}

}  // namespace arclog
