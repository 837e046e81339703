#include "codec/reader/log_file.h"

#include <fmt/format.h>

#include "codec/container/archive.h"
#include "codec/container/stream_reader.h"
#include "codec/container/writer.h"
#include "codec/reader/content.h"
#include "codec/transfer/mishap.h"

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

bool may_be_mishap(const container::Summary& summary) {
  return summary.stream.format == LogFormat::other || !summary.flaws.empty();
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
  compressed_ = container::FileHeader::resembles(input.peek(container::FileHeader::kSize)) ||
                ((name_.ends_with(kArchiveSuffix) || ends_like_archive(input.ranges())) &&
                 !starts_like_log());
}

bool LogFile::starts_like_log() {
  const RangeSource* ranges = input_.ranges();
  return ranges != nullptr ? looks_like_log(*ranges) : looks_like_log(input_.peek(kMiB));
}

bool LogFile::recognised() {
  if (compressed_) {
    return true;
  }
  if (const RangeSource* ranges = input_.ranges();
      ranges != nullptr &&
      transfer::wrapper_of(input_.peek(transfer::kTelling)) != transfer::Wrapper::none) {
    return Content(*ranges, false, workers_.pool).unwrap() != nullptr;
  }
  return starts_like_log() || transfer::is_ruined_log(input_.peek(transfer::kMishapSample));
}

std::optional<container::Summary> look_inside(const RangeSource& file, const Workers& workers) try {
  Content content(file, false, workers.pool);
  const transfer::Unwrapped* log = content.unwrap();
  return log != nullptr ? std::optional(summarise_inside(*log, {}, workers)) : std::nullopt;
} catch (const Error& error) {
  if (error.fault() == Fault::io) {
    throw;
  }
  return std::nullopt;
}

FileInfo LogFile::describe_plain(const ParseOptions& options) {
  container::require_within_limit(input_.ranges() != nullptr ? input_.ranges()->size() : 0);
  if (transfer::wrapper_of(input_.peek(transfer::kTelling)) != transfer::Wrapper::none) {
    if (input_.ranges() == nullptr) {
      throw Error(Fault::usage, "a wrapped archive cannot be read from a pipe. Name its file");
    }
    Content content(input_.regular(), false, workers_.pool);
    if (const transfer::Unwrapped* log = content.unwrap()) {
      container::Summary summary = summarise_inside(*log, options, workers_);
      summary.name = name_;
      summary.size = input_.regular().size();
      return plain(std::move(summary));
    }
  }
  const Bytes peeked = input_.peek(transfer::kMishapSample);
  const Buffer start(peeked.begin(), peeked.end());
  FileInfo info = plain(container::summarise(input_, name_, options, workers_));
  if (const std::string mishap = may_be_mishap(info.summary) ? transfer::find_mishap(start) : "";
      !mishap.empty()) {
    throw Error(Fault::damaged, mishap);
  }
  return info;
}

FileInfo LogFile::read_through() {
  CountingSource counted(input_);
  Slice nothing;
  container::Summary summary = container::decompress(counted, nothing, workers_);
  return {std::move(summary), counted.count(), true};
}

FileInfo LogFile::describe() {
  const RangeSource* ranges = input_.ranges();
  if (!compressed_ || ranges == nullptr) {
    return compressed_ ? read_through() : describe_plain({});
  }
  Content content(*ranges, true, workers_.pool);
  FileInfo info{
      content.archive()->summary(), ranges->size(), true, {}, content.archive()->block_size()};
  if (!may_be_mishap(info.summary) || info.summary.inner) {
    return info;
  }
  // It may be a wrapper that was compressed from a pipe.
  bool ruined = false;
  try {
    if (const transfer::Unwrapped* log = content.unwrap()) {
      info.summary.adopt(summarise_inside(*log, {}, workers_));
    } else {
      ruined = content.is_ruined_log();
    }
  } catch (const DamageError&) {
    return info;  // The summary outlives damage to the blocks.
  }
  if (ruined) {
    throw Error(Fault::damaged, content.mishap());
  }
  return info;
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
  FileInfo info;
  try {
    info = describe_plain({.check = true});
    info.problems = describe_flaws(info.summary);
  } catch (const Error& error) {
    if (error.fault() != Fault::damaged) {
      throw;
    }
    info.problems = {error.what()};
  }
  return info;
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
      require_size(text.size() + bytes.size(), most_);
      text.append(bytes.begin(), bytes.end());
    }
    std::string text;

   private:
    size_t most_;
  };
  if (!compressed_) {
    return input_.read_all(limit);
  }
  if (const RangeSource* ranges = input_.ranges()) {
    require_size(Archive(*ranges, workers_.pool).summary().size, limit);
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
