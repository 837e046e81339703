#include "tools/vault/repair.h"

#include <list>

#include "bsds/text.h"
#include "codec/container/parity.h"
#include "codec/container/stream_reader.h"
#include "codec/container/writer.h"
#include "tools/vault/protect.h"

namespace arclog::vault {
namespace {

using container::Patchwork;
using container::Remains;
using container::Summary;
using Outcome = Repair::Outcome;

/// Null unless every byte of the file is as it should be.
std::optional<Summary> check(const RangeSource& file, const Workers& workers) {
  try {
    RangeReader in(file);
    NullSink nothing;
    return container::decompress(in, nothing, workers);
  } catch (const Error&) {
    return std::nullopt;
  }
}

/// Writes on what it reads.
class Tee final : public Source {
 public:
  Tee(Source& in, Sink& out) : in_(in), out_(out) {}
  size_t read(MutableBytes into) override {
    const size_t size = in_.read(into);
    out_.write(into.first(size));
    return size;
  }

 private:
  Source& in_;
  Sink& out_;
};

struct OpenDonor {
  OpenDonor(FileSystem& files, const Donor& given, const Workers& workers)
      : donor(given),
        input(files, given.path),
        remains(input.regular(), LogFile(input, given.path.filename(), workers).compressed(),
                workers.pool) {}

  const Donor& donor;
  InputFile input;
  Remains remains;
};

class Repairer {
 public:
  Repairer(FileSystem& files, const RepairJob& job, const Workers& workers)
      : files_(files), job_(job), workers_(workers), input_(files, job.path) {}

  Repair run() {
    if (const std::optional<Summary> summary = check(input_.regular(), workers_)) {
      digest_ = summary->digest;
    } else if (!rebuild()) {
      return result_;
    }
    const unsigned stored = parity_percent(files_, job_.path);
    const Digest digest = digest_.value_or(Digest{});
    if (stored != 0 ? !parity_fits(files_, job_.path, digest) : job_.parity != 0) {
      add_parity(files_, job_.path, digest, stored != 0 ? stored : job_.parity);
      result_.outcome = std::max(result_.outcome, Outcome::parity_written);
    }
    return result_;
  }

 private:
  bool rebuild() {
    std::optional<Remains> own(std::in_place, input_.regular(), true, workers_.pool);
    if (const std::optional<Summary>& summary = own->summary()) {
      digest_ = summary->digest;
    }
    if (open_parity() && mended_) {
      if (check(*mended_, workers_)) {
        OutputFile out(files_, job_.path, true, Durability::lasting);
        RangeReader in(*mended_);
        copy(in, out);
        out.commit(&input_);
        result_.outcome = Outcome::from_parity;
        return true;
      }
      own.emplace(*mended_, true, workers_.pool);
    }
    if (own->size() && own->summary() && piece_together({&*own}, own->size().value_or(0))) {
      result_.outcome = Outcome::from_itself;
      return true;
    }
    std::vector<Remains*> proved{&*own};
    hash_lost_ = !digest_;
    if (use_donors(*own, proved)) {
      result_.outcome = Outcome::from_copy;
      return true;
    }
    salvage(*own, proved);
    return false;
  }

  bool open_parity() {
    if (!present(parity_path(job_.path))) {
      return false;
    }
    const RangeSource& parity = parity_.emplace(files_, parity_path(job_.path)).regular();
    const auto header = container::ParityHeader::find(parity);
    if (!header || header->digest != digest_.value_or(header->digest)) {
      return false;
    }
    digest_ = header->digest;
    mended_.emplace(input_.regular(), parity, *header);
    return true;
  }

  /// `proved` gains those that are known to be copies, though they did not suffice.
  bool use_donors(Remains& own, std::vector<Remains*>& proved) {
    for (const Donor& donor : job_.donors) {
      OpenDonor& open = concerning(donor.path, [&] {
                          return std::ref(donors_.emplace_back(files_, donor, workers_));
                        }).get();
      Remains& copy = open.remains;
      const std::optional<Summary>& summary = copy.summary();
      const u64 size = own.size().value_or(copy.size().value_or(0));
      Patchwork alone({&copy, &own}, size);
      const bool fits = digest_ ? !summary || summary->digest == digest_
                                : (own.blocks() != 0 || donor.vouched) && own.leads(alone);
      if (!fits || size == 0 || (!digest_ && !fills_its_place({&own, &copy}, size))) {
        continue;
      }
      if (summary) {
        digest_ = summary->digest;
      }
      std::vector<Remains*> sources = proved;
      sources.push_back(&copy);
      if (piece_together(sources, size)) {
        result_.donor = donor.path;
        return true;
      }
      if (summary) {
        proved.push_back(&copy);
      }
    }
    return false;
  }

  /// With no hash to go by, the RBAs must be those that the file's name or its neighbours leave.
  bool fills_its_place(const std::vector<Remains*>& sources, u64 size) {
    if (!job_.start && !job_.end) {
      return true;
    }
    Patchwork original(sources, size);
    const Summary summary = container::summarise(original, "", {}, workers_);
    return summary.base && job_.start.value_or(*summary.base) == summary.base &&
           job_.end.value_or(*summary.base + (size - 1)) == *summary.base + (size - 1);
  }

  bool piece_together(const std::vector<Remains*>& sources, u64 size) {
    Patchwork trial(sources, size);
    const Digest digest = digest_of(trial);
    if (!trial.lost().empty() || digest != digest_.value_or(digest)) {
      return false;
    }
    OutputFile out(files_, job_.path, true, Durability::lasting);
    Patchwork original(sources, size);
    const std::optional<Summary>& old = sources[0]->summary();
    const std::string name = old ? old->name : job_.path.stem().string();
    const container::CompressOptions options{
        .name = name, .size = size, .inside = old && old->inner ? old : std::nullopt};
    require(container::compress(original, out, options, workers_).digest == digest,
            "a copy changed while it was read");
    if (hash_lost_) {
      result_.end_proved = job_.end || sources[0]->size();
      result_.kept =
          keep_aside(files_, job_.path, own_folder(files_, folder_of(job_.path), "damaged"));
    }
    out.commit(&input_);
    digest_ = digest;
    return true;
  }

  void salvage(const Remains& own, const std::vector<Remains*>& sources) {
    result_.outcome = Outcome::salvaged;
    std::optional<u64> size;
    std::optional<Rba> base;
    u64 end = 0;
    for (const Remains* source : sources) {
      const std::optional<Summary>& summary = source->summary();
      size = size ? size : source->size();
      base = summary && !summary->inner ? summary->base : base;
      end = std::max(end, source->end());
    }
    Patchwork original(sources, size.value_or(end));
    if (end != 0) {
      if (!job_.salvage_folder.empty()) {
        std::filesystem::create_directories(job_.salvage_folder);
      }
      const Path folder = job_.salvage_folder.empty()
                              ? own_folder(files_, folder_of(job_.path), "salvaged")
                              : job_.salvage_folder;
      result_.salvage = folder / (job_.path.stem() += ".salvaged");
      OutputFile out(files_, result_.salvage, true);
      Tee in(original, out);
      const Summary summary = container::summarise(in, "", {}, workers_);
      base = base ? base : summary.base;
      out.commit(&input_);
    }
    base = base ? base : job_.start;
    const auto at = [&](u64 offset) { return base ? std::optional(*base + offset) : std::nullopt; };
    for (const Range<u64>& lost : original.lost()) {
      result_.losses.push_back({lost.first, lost.last, at(lost.first), at(lost.last)});
    }
    if (end == 0 && size) {
      result_.losses.push_back({0, *size - 1, at(0), at(*size - 1)});
    } else if (!size && (own.blocks() == 0 || !job_.end || at(end) <= job_.end)) {
      result_.losses.push_back({end, std::nullopt, at(end), job_.end});
    }
  }

  FileSystem& files_;
  const RepairJob& job_;
  Workers workers_;
  InputFile input_;
  std::optional<InputFile> parity_;
  std::optional<container::MendedRanges> mended_;
  std::list<OpenDonor> donors_;
  std::optional<Digest> digest_;  ///< Of the original, once something has shown it.
  bool hash_lost_ = false;
  Repair result_;
};

/// 0 unless it is named like a Db2 archive log.
u32 number_of(const Stored& file) {
  const std::string_view name = file.data_set.text();
  return name.empty() ? 0 : bsds::parse_number(name.substr(name.rfind('A') + 1)).value_or(0);
}

}  // namespace

void find_help(const Contents& contents, RepairJob& job) {
  const auto found = std::ranges::find(contents.files(), job.path, &Stored::path);
  if (found == contents.files().end()) {
    return;
  }
  const Stored& file = *found;
  const Log* log = contents.log_of(file);
  const Stored* before = nullptr;
  const Stored* after = nullptr;
  for (const Stored& other : contents.files()) {
    if (&other == &file) {
      continue;
    }
    const bool same_hash =
        !file.failure && !other.failure && other.summary.digest == file.summary.digest;
    const bool other_copy = !file.data_set.empty() && number_of(other) == number_of(file) &&
                            other.source == file.source && other.series != file.series;
    if (same_hash || other_copy) {
      job.donors.push_back({other.path, contents.log_of(other) == log});
    }
    if (other.placed() && !file.data_set.empty() && contents.log_of(other) == log) {
      before = number_of(other) + 1 == number_of(file) ? &other : before;
      after = number_of(other) == number_of(file) + 1 ? &other : after;
    }
  }
  const u32 size =
      log != nullptr && !log->chain.empty() ? log->newest().summary.stream.segment_size : 0;
  if (const auto segment = wal::SegmentName::parse(file.name); segment && size != 0) {
    job.start = segment->positions(size).first;
    job.end = segment->positions(size).last;
    return;
  }
  job.start = before != nullptr ? std::optional(before->rbas().last + 1) : std::nullopt;
  job.end = after != nullptr ? std::optional(after->rbas().first - 1) : std::nullopt;
}

bool is_sound(FileSystem& files, const RepairJob& job, const Workers& workers) {
  const std::optional<Summary> summary = check(InputFile(files, job.path).regular(), workers);
  return summary && parity_fits(files, job.path, summary->digest) &&
         (job.parity == 0 || present(parity_path(job.path)));
}

Repair repair(FileSystem& files, const RepairJob& job, const Workers& workers) {
  return Repairer(files, job, workers).run();
}

}  // namespace arclog::vault
