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

bool looks_like_log(Bytes part) {
  Buffer padded(part.size() + Arena::kSlack);
  std::ranges::copy(part, padded.begin());
  return detect_framing({Bytes(padded).first(part.size()), part.size()}, nullptr) != nullptr;
}

FileInfo plain(container::Summary summary) {
  const u64 size = summary.size;
  return {std::move(summary), size, false};
}

}  // namespace

std::vector<std::string> describe_flaws(const container::Summary& summary) {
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
        fmt::format("damaged at bytes {}-{}{}: this does not parse as log, or its addresses do not "
                    "go on from the pages "
                    "before it. Use another copy of the file",
                    flaw.first, flaw.last, positions));
  }
  const u32 segment = summary.stream.segment_size;
  if (const u64 part =
          segment != 0 && summary.base ? (summary.base->low + summary.size) % segment : 0;
      part != 0) {
    problems.push_back(fmt::format(
        "cut short: bytes {}-{} of its segment are missing. Use another copy of the file", part,
        segment - 1));
  }
  return problems;
}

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
  // Most logs show at once. The other looks are for one that starts with damage or a long record.
  if (looks_like_log(input_.peek(16 * kKiB)) || looks_like_log(input_.peek(kMiB))) {
    return true;
  }
  constexpr u64 kLooks = 16;
  const RangeSource* ranges = input_.ranges();
  for (u64 look = 1; ranges != nullptr && ranges->size() > kMiB && look <= kLooks; ++look) {
    Buffer part(64 * kKiB);
    ranges->read_at((ranges->size() - part.size()) / kLooks * look / part.size() * part.size(),
                    part);
    if (looks_like_log(part)) {
      return true;
    }
  }
  return false;
}

FileInfo LogFile::read_through() {
  CountingSource counted(input_);
  Slice nothing;
  container::Summary summary = container::decompress(counted, nothing, workers_);
  return {std::move(summary), counted.count(), true};
}

FileInfo LogFile::describe() {
  if (!compressed_) {
    return plain(container::summarise(input_, name_, {}, workers_));
  }
  const RangeSource* ranges = input_.ranges();
  return ranges != nullptr
             ? FileInfo{Archive(*ranges, workers_.pool).summary(), ranges->size(), true}
             : read_through();
}

FileInfo LogFile::verify() {
  if (compressed_) {
    try {
      return read_through();
    } catch (const DamageError& error) {
      const std::vector<std::string> problems = damage_by_index();
      return {.compressed = true,
              .problems = problems.empty() ? std::vector<std::string>{error.what()} : problems};
    }
  }
  FileInfo info = plain(container::summarise(input_, name_, {.check = true}, workers_));
  info.problems = describe_flaws(info.summary);
  return info;
}

void LogFile::scan(const std::function<void(const RecordFacts&)>& observer) {
  if (!compressed_) {
    container::summarise(input_, name_, {.observer = observer}, workers_);
    return;
  }
  const RangeSource* ranges = input_.ranges();
  if (ranges == nullptr) {
    throw Error(Fault::usage, "the records of a compressed pipe cannot be read. Name a file");
  }
  const Archive archive(*ranges, workers_.pool);
  container::ArchiveSource original(archive, workers_.pool);
  container::summarise(original, name_, {.observer = observer}, workers_);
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

std::string LogFile::read_all(size_t limit) {
  class Text final : public Sink {
   public:
    explicit Text(size_t most) : most_(most) {}
    void write(Bytes bytes) override {
      if (bytes.size() > most_ - text.size()) {
        throw Error(Fault::usage,
                    fmt::format("it is larger than the limit of {} MiB", most_ / kMiB));
      }
      text.append(bytes.begin(), bytes.end());
    }
    std::string text;

   private:
    size_t most_;
  };
  if (!compressed_) {
    return input_.read_all(limit);
  }
  Text all(limit);
  decompress(input_, all);
  return std::move(all.text);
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
