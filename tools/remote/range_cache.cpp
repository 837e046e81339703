#include "tools/remote/range_cache.h"

#include <fmt/format.h>

#include <future>

#include "codec/base/error.h"
#include "codec/container/frames.h"
#include "codec/reader/log_file.h"

namespace arclog::remote {
namespace {

constexpr u64 kHead = container::FileHeader::kSize;
/// No server sends less for a request.
constexpr u64 kSmall = 32 * kKiB;
constexpr u64 kWindow = 32 * kMiB;
constexpr size_t kMemory = 192 * kMiB;
constexpr size_t kMostProcesses = 16;
constexpr size_t kLeastForEach = 32;

std::string folder_name(const std::string& name) { return Path(name).parent_path(); }

}  // namespace

Bytes RangeCache::cached(File file, u64 offset) const {
  for (auto piece = std::make_reverse_iterator(pieces_.upper_bound({&file->first, offset}));
       piece != pieces_.rend() && piece->first.first == &file->first; ++piece) {
    if (offset - piece->first.second < piece->second.size()) {
      return bytes_of(piece->second).subspan(offset - piece->first.second);
    }
  }
  return {};
}

void RangeCache::read(const std::string& name, u64 offset, MutableBytes into) {
  // After so many, the remote is taken for dead, so that thousands of files do not each wait for
  // it.
  constexpr int kMostFailures = 3;
  const std::lock_guard lock(mutex_);
  const auto file = std::as_const(listing_).find(name);
  while (!into.empty()) {
    const Bytes found = cached(file, offset);
    if (found.empty() && failures_ < kMostFailures) {
      try {
        fetch(file, offset, into.size());
        failures_ = 0;
      } catch (const Error& error) {
        ++failures_;
        failure_ = error.what();
        throw;
      }
    } else if (found.empty()) {
      throw Error(Fault::io, failure_);
    }
    const size_t size = std::min(found.size(), into.size());
    std::ranges::copy(found.first(size), into.begin());
    into = into.subspan(size);
    offset += size;
  }
}

void RangeCache::fetch(File file, u64 offset, size_t size) {
  wanted_ = file;
  const u64 total = file->second.size;
  const bool is_end = offset + size <= kHead || total - offset <= tail_;
  if (is_end && !reads_whole_) {
    std::vector<File> small;
    std::vector<File> large;
    for (const File it : batch(file, ends_, std::max(tail_, kSmall))) {
      (it->second.size <= std::max(tail_, kSmall) ? small : large).push_back(it);
    }
    fetch_all(small, 0, std::max(tail_, kSmall));
    fetch_all(large, std::nullopt, tail_);
    fetch_all(large, 0, kHead);
  } else if (total <= kWindow &&
             (offset <= kHead + container::FrameHeader::kSize || reads_whole_)) {
    fetch_all(batch(file, bodies_, kWindow), 0, kWindow);
  } else {
    // The reader of a summary has read the end marker.
    if (total - offset <= kMiB && !cached(file, total - 1).empty()) {
      tail_ = std::max(tail_, (total - offset) * 5 / 4);
    }
    fetch_all({&file, 1}, offset, kWindow);
  }
  if (cached(file, offset).empty()) {
    throw Error(Fault::io, "the remote did not give the bytes that its listing promised");
  }
}

std::vector<RangeCache::File> RangeCache::batch(File file, Streak& streak, u64 most_each) {
  constexpr size_t kGrowth = 8;
  constexpr size_t kMostFiles = 8192;
  const std::string folder = folder_name(file->first);
  const bool goes_on = !streak.last.empty() && folder_name(streak.last) == folder;
  streak.count =
      goes_on ? std::min(kMostFiles, streak.count * (most_each == kWindow ? 2 : kGrowth)) : 1;
  streak.last = file->first;
  std::vector<File> files{file};
  u64 bytes = 0;
  for (File next = std::next(file); next != listing_.end() && next->first.starts_with(folder) &&
                                    files.size() < streak.count && bytes < kWindow;
       ++next) {
    const u64 size = next->second.size;
    if (size != 0 && next->first.ends_with(kArchiveSuffix) && folder_name(next->first) == folder &&
        (most_each != kWindow
             ? cached(next, size - 1).empty()
             : size <= kWindow && cached(next, std::min(kHead, size - 1)).empty())) {
      files.push_back(next);
      bytes += std::min(size, most_each);
    }
  }
  return files;
}

void RangeCache::fetch_all(std::span<const File> files, std::optional<u64> offset, u64 most) {
  const auto size_of = [&](File file) {
    return std::min(most, file->second.size - offset.value_or(0));
  };
  // rclone writes the files of one folder in the order of their names.
  const auto cat = [&](std::span<const File> some) {
    Rclone::Call call{{"cat", rclone_.address().at(folder_name(some[0]->first))}, Names()};
    std::ranges::transform(some, std::back_inserter(*call.files),
                           [](File it) { return Path(it->first).filename(); });
    call.words.insert(call.words.end(),
                      {"--no-traverse", offset ? fmt::format("--offset={}", *offset)
                                               : fmt::format("--tail={}", most)});
    if (offset) {
      call.words.push_back(fmt::format("--count={}", most));
    }
    // Otherwise it asks an SFTP server for megabytes, however few bytes are wanted.
    call.settings = most != kWindow ? Names{"RCLONE_SFTP_DISABLE_CONCURRENT_READS=true"} : Names();
    return rclone_.run(call);
  };
  const size_t each = std::max(kLeastForEach, (files.size() + kMostProcesses - 1) / kMostProcesses);
  std::vector<std::pair<std::span<const File>, std::future<std::string>>> runs;
  for (size_t at = 0; at < files.size(); at += each) {
    const std::span<const File> some = files.subspan(at, std::min(each, files.size() - at));
    runs.emplace_back(some, std::async(std::launch::async, cat, some));
  }
  const auto take = [&](std::span<const File> some, std::string_view bytes) {
    u64 wanted = 0;
    std::ranges::for_each(some, [&](File it) { wanted += size_of(it); });
    for (const File file : wanted == bytes.size() ? some : std::span<const File>()) {
      keep(file, offset.value_or(file->second.size - size_of(file)),
           bytes.substr(0, size_of(file)));
      bytes.remove_prefix(size_of(file));
    }
    return bytes.empty() && wanted != 0;
  };
  // One of several may have gone or changed. Only the one that is being read must come.
  for (auto& [some, run] : runs) {
    bool is_whole = false;
    try {
      is_whole = take(some, run.get());
    } catch (const Error&) {
      if (files.size() == 1 && files[0] == wanted_) {
        throw;
      }
    }
    if (!is_whole && files.size() != 1 && some[0] == wanted_) {
      take(some.first(1), cat(some.first(1)));
      ends_ = bodies_ = {};
    }
  }
}

void RangeCache::keep(File file, u64 offset, std::string_view bytes) {
  const auto [piece, is_new] = pieces_.try_emplace({&file->first, offset});
  used_ += bytes.size() - piece->second.size();
  piece->second = bytes;
  if (!is_new) {
    order_.erase(std::ranges::find(order_, piece->first));
  }
  for (order_.push_back(piece->first); used_ > kMemory; order_.pop_front()) {
    used_ -= pieces_.extract(order_.front()).mapped().size();
  }
}

}  // namespace arclog::remote
