#include "codec/container/stream_reader.h"

#include "codec/base/pipeline.h"
#include "codec/container/archive.h"
#include "codec/container/block_codec.h"

namespace arclog::container {
namespace {

class StreamReader {
 public:
  StreamReader(Source& in, Sink& out, const Workers& workers)
      : in_(in), out_(out), workers_(workers) {}

  Summary run() {
    const auto first_bytes = read(FileHeader::kSize);
    FileHeader::refuse_newer(first_bytes);
    file_header_ = locating([] { return Damage{.stored = {0, FileHeader::kSize - 1}}; },
                            [&] { return FileHeader::parse(first_bytes); });
    read_frame_header();
    Pipeline(workers_.threads, [&] { return next_job(); }).run();
    if (bad_header_) {
      std::rethrow_exception(bad_header_);
    }
    const u64 start = offsets_.back();
    const u64 end = position_ + header_.stored_size + Trailer::kSize;
    Summary summary =
        locating([&] { return Damage{.stored = {start, end - 1}}; }, [&] { return read_end(); });
    locating([&] { return Damage{.stored = {end, end}}; },
             [&] { require(read(1).empty(), "other data follows the end marker"); });
    return summary;
  }

 private:
  struct Job {
    Job(StreamReader& owner, const Damage& where)
        : reader(owner), workspace(owner.workers_.pool), header(owner.header_), place(where) {}

    void work() {
      content =
          locating([&] { return place; }, [&] { return decode_frame(header, frame, *workspace); });
    }
    void finish() {
      reader.hasher_.write(content);
      reader.out_.write(content);
    }

    StreamReader& reader;
    WorkspacePool::Lease workspace;
    FrameHeader header;
    Damage place;
    Bytes frame;
    Bytes content;
    bool last = false;
  };

  Buffer read(size_t size) {
    Buffer bytes(size);
    bytes.resize(in_.read(bytes));
    position_ += bytes.size();
    return bytes;
  }

  /// A failure is kept until the blocks before it are written.
  void read_frame_header() {
    const u64 start = position_;
    offsets_.push_back(start);
    try {
      locating(
          [&] {
            return Damage{.stored = {start, start + FrameHeader::kSize - 1}, .first_lost = size_};
          },
          [&] {
            header_bytes_ = read(FrameHeader::kSize);
            header_ = FrameHeader::parse(header_bytes_, file_header_.block_size());
            require(
                header_.offset == size_ && offsets_.size() <= kMaxBlocks + 1 &&
                    (header_.coding == Coding::summary || size_ % file_header_.block_size() == 0),
                "a frame is out of its place");
          });
    } catch (const DamageError&) {
      bad_header_ = std::current_exception();
    }
  }

  Bytes read_frame(Arena& arena) {
    const MutableBytes frame = arena.take(FrameHeader::kSize + header_.stored_size);
    std::ranges::copy(header_bytes_, frame.begin());
    const size_t size = in_.read(frame.subspan(FrameHeader::kSize));
    position_ += size;
    require(size == header_.stored_size, "the file is cut short");
    return frame;
  }

  [[nodiscard]] bool has_block() const { return !bad_header_ && header_.coding != Coding::summary; }

  std::unique_ptr<Job> next_job() {
    if (!has_block()) {
      return nullptr;
    }
    Damage place{.stored = {offsets_.back(), position_ + header_.stored_size - 1},
                 .first_lost = size_};
    auto job = std::make_unique<Job>(*this, place);
    job->frame = locating([&] { return place; }, [&] { return read_frame(job->workspace->arena); });
    size_ += header_.size;
    job->place.last_lost = size_ - 1;
    read_frame_header();
    job->last = !has_block();
    return job;
  }

  Summary read_end() {
    const WorkspacePool::Lease workspace(workers_.pool);
    Summary summary =
        parse_summary(decode_frame(header_, read_frame(workspace->arena), *workspace));
    require(Trailer::parse(read(Trailer::kSize)).summary_offset == offsets_.back(),
            "the end marker is wrong");
    require(summary.size == size_ && frame_offsets(summary, file_header_.block_size()) == offsets_,
            "the index does not fit the file");
    require(summary.digest == hasher_.digest(), "the hash of the whole does not match");
    return summary;
  }

  Source& in_;
  Sink& out_;
  const Workers& workers_;
  FileHeader file_header_;
  u64 position_ = 0;
  u64 size_ = 0;  ///< Of the blocks read so far.
  std::vector<u64> offsets_;
  Buffer header_bytes_;  ///< Of the next frame.
  FrameHeader header_;
  std::exception_ptr bad_header_;
  Hasher hasher_;
};

}  // namespace

Summary decompress(Source& in, Sink& out, const Workers& workers) {
  return StreamReader(in, out, workers).run();
}

}  // namespace arclog::container
