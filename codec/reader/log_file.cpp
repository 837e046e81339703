#include "codec/reader/log_file.h"

#include <fmt/format.h>

#include "codec/container/archive.h"
#include "codec/container/stream_reader.h"
#include "codec/container/writer.h"

namespace arclog {
namespace {

using container::Archive;
using container::DamageError;

/// Passes on the bytes that lie in a range, and drops the others.
class Slice final : public Sink {
 public:
  Slice() = default;
  Slice(u64 offset, u64 length, Sink& out) : skip_(offset), left_(length), out_(&out) {}

  [[nodiscard]] bool full() const { return left_ == 0; }

  void write(Bytes bytes) override {
    const size_t skipped = std::min<u64>(skip_, bytes.size());
    const size_t kept = std::min<u64>(left_, bytes.size() - skipped);
    skip_ -= skipped;
    left_ -= kept;
    if (kept != 0) {
      out_->write(bytes.subspan(skipped, kept));
    }
  }

 private:
  u64 skip_ = 0;
  u64 left_ = 0;
  Sink* out_ = nullptr;
};

bool ends_like_archive(const RangeSource* ranges) {
  std::array<u8, container::Trailer::kSize> end{};
  if (ranges == nullptr || ranges->size() < end.size()) {
    return false;
  }
  ranges->read_at(ranges->size() - end.size(), end);
  return container::Trailer::resembles(end);
}

}  // namespace

LogFile::LogFile(InputFile& input, std::string name, const Workers& workers)
    : input_(input), name_(std::move(name)), workers_(workers) {
  compressed_ =
      container::FileHeader::resembles(input.peek(container::FileHeader::kSize)) ||
      ((name_.ends_with(kArchiveSuffix) || ends_like_archive(input.ranges())) && !recognised());
}

bool LogFile::recognised() {
  if (compressed_) {
    return true;
  }
  // Most logs show at once; the longer look is for one that starts with damage or a long record.
  return std::ranges::any_of(std::array{16 * kKiB, kMiB}, [&](size_t size) {
    const Bytes start = input_.peek(size);
    Buffer padded(start.size() + Arena::kSlack);
    std::ranges::copy(start, padded.begin());
    return detect_framing({Bytes(padded).first(start.size()), start.size()}, nullptr) != nullptr;
  });
}

FileInfo LogFile::describe() {
  if (!compressed_) {
    container::Summary summary = container::summarise(input_, name_, false, workers_);
    const u64 size = summary.size;
    return {std::move(summary), size, false};
  }
  if (const RangeSource* ranges = input_.ranges()) {
    return {Archive(*ranges, workers_.pool).summary(), ranges->size(), true};
  }
  CountingSource counted(input_);
  Slice nothing;
  container::Summary summary = container::decompress(counted, nothing, workers_);
  return {std::move(summary), counted.count(), true};
}

std::vector<std::string> LogFile::verify() {
  if (compressed_) {
    try {
      Slice nothing;
      container::decompress(input_, nothing, workers_);
      return {};
    } catch (const DamageError& error) {
      const std::vector<std::string> problems = damage_by_index();
      return problems.empty() ? std::vector<std::string>{error.what()} : problems;
    }
  }
  const container::Summary summary = container::summarise(input_, name_, true, workers_);
  if (summary.stream.format == LogFormat::other) {
    return {
        "this is neither an .arcz file nor a log that arclog knows, so nothing in it can be "
        "checked"};
  }
  std::vector<std::string> problems;
  for (const Range<u64>& flaw : summary.flaws) {
    const std::string positions =
        summary.base ? fmt::format(", RBA {}-{}", to_string(*summary.base + flaw.first),
                                   to_string(*summary.base + flaw.last))
                     : "";
    problems.push_back(
        fmt::format("damaged at bytes {}-{}{}: this is not a valid part of the log. Use another "
                    "copy of the file",
                    flaw.first, flaw.last, positions));
  }
  return problems;
}

std::vector<std::string> LogFile::damage_by_index() {
  try {
    const RangeSource* ranges = input_.ranges();
    return ranges != nullptr ? Archive(*ranges, workers_.pool).find_damage(workers_)
                             : std::vector<std::string>{};
  } catch (const DamageError&) {
    return {};
  }
}

container::Summary LogFile::decompress(Source& counted, Sink& out) {
  try {
    return container::decompress(counted, out, workers_);
  } catch (const DamageError& error) {
    // The index knows the block's true extent and its RBAs, which a damaged frame may not.
    if (const RangeSource* ranges = input_.ranges()) {
      Archive::explain(*ranges, error.stored().first, workers_.pool);
    }
    throw;
  }
}

void LogFile::read(u64 offset, u64 length, Sink& out) {
  const RangeSource* ranges = input_.ranges();
  if (compressed_ && ranges != nullptr) {
    Archive(*ranges, workers_.pool).read(offset, length, out, workers_);
    return;
  }
  Slice slice(offset, length, out);
  if (compressed_) {
    container::decompress(input_, slice, workers_);
    return;
  }
  Buffer buffer(kMiB / 4);
  if (ranges == nullptr) {
    for (size_t size = 0; !slice.full() && (size = input_.read(buffer)) != 0;) {
      slice.write(Bytes(buffer).first(size));
    }
    return;
  }
  const u64 start = std::min(offset, ranges->size());
  const u64 end = start + std::min(length, ranges->size() - start);
  for (u64 at = start; at < end; at += buffer.size()) {
    const MutableBytes part = MutableBytes(buffer).first(std::min<u64>(buffer.size(), end - at));
    ranges->read_at(at, part);
    out.write(part);
  }
}

}  // namespace arclog
