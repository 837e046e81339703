#include "tools/vault/offload.h"

#include "codec/container/remains.h"
#include "codec/container/writer.h"
#include "codec/framing/luw/names.h"
#include "codec/framing/luw/pages.h"
#include "codec/reader/content.h"
#include "tools/vault/luw_logs.h"
#include "tools/vault/neighbours.h"
#include "tools/vault/protect.h"

namespace arclog::vault {
namespace {

using container::Summary;

class Offload {
 public:
  Offload(const Vault& vault, const InputFile& input, const Path& file_name,
          const OffloadOptions& options, const Workers& workers, u32 version = 1)
      : vault_(vault), files_(vault.files()), input_(input), options_(options), workers_(workers) {
    const bool packed = file_name.extension() == kArchiveSuffix;
    name_ = luw::versioned(packed ? file_name.stem() : file_name, version);
    path_ = vault.path_of(name_);
    Content& content = content_.emplace(input.regular(), packed, workers.pool);
    original_ = &content.original();
    if (options.unwrap && content.unwrap() != nullptr &&
        content.unwrap()->label().wrapper < transfer::Wrapper::aws &&
        content.data_sets().size() == 1) {
      original_ = &content.log();
    } else if (packed) {
      digest_ = content.archive()->summary().digest;
    }
    size_ = original_->size();
    require(size_ != 0, "it is empty, so it is no archive. Send it again");
  }

  Offloaded run() {
    vault_.prepare();
    std::optional<Offloaded> result = present(path_) ? std::nullopt : store_new();
    if (!result) {
      result = settle(false);
    }
    if (!result) {
      const auto lock = vault_.lock();
      result = settle(true);
    }
    if (!result) {
      throw Error(Fault::io, "the stored file cannot be replaced");
    }
    if (parity_ != 0 && (result->arrival != Arrival::known || !present(parity_path(path_)))) {
      add_parity(files_, path_, result->file.summary.digest, parity_);
    }
    return *std::move(result);
  }

  /// Whether the input and the stored file are Db2 LUW logs of one database and two chains.
  [[nodiscard]] bool is_other_chain() const {
    const InputFile stored(files_, path_);
    const Content content(stored.regular(), true, workers_.pool);
    std::array<std::array<u8, luw::kSeed + sizeof(u32)>, 2> heads{};
    if (std::min(size_, content.original().size()) < heads[0].size()) {
      return false;
    }
    original_->read_at(0, heads[0]);
    content.original().read_at(0, heads[1]);
    const auto agree = [&](size_t at) {
      return load_big<u32>(&heads[0][at]) == load_big<u32>(&heads[1][at]);
    };
    return luw::is_extent_header(heads[0]) && agree(luw::kSeed) && !agree(luw::kChainTime);
  }

 private:
  /// Does all but publish it.
  Stored write(OutputFile& out) {
    container::CompressOptions options{.codec = options_.codec, .name = name_, .size = size_};
    container::require_within_limit(size_);
    options.inside = look_inside(*original_, workers_);
    RangeReader source(*original_);
    CountingSource in(source, options_.on_read);
    Stored file(path_, vault_.source(), container::compress(in, out, options, workers_));
    file.stored_size = out.size();
    input_.require_unchanged();
    require(digest_.value_or(file.summary.digest) == file.summary.digest,
            "the hash of the whole does not match");
    // Stored, a file that was sent wrongly would keep the right one out.
    if (!file.companion() && !options.inside && (!file.placed() || !file.summary.flaws.empty())) {
      const Content sent(*original_, false, workers_.pool);
      if (file.series.family == Family::db2z) {
        std::ignore = sent.data_sets();
      }
      if (const std::string mishap = sent.mishap(); !mishap.empty()) {
        throw Error(Fault::damaged, mishap);
      }
    }
    const u64 unit = file.series.family == Family::wal
                         ? std::max(file.summary.stream.segment_size, 1U)
                         : bsds::kIntervalSize;
    if (options_.logs_only && file.series.family != Family::none &&
        !states_positions(file.series.family) && !file.flaws().empty() &&
        (file.summary.stream.format == LogFormat::other || file.summary.log_size() % unit != 0)) {
      throw Error(Fault::damaged, file.flaws().at(0));
    }
    require_same_cluster(vault_, file, workers_.pool);
    return file;
  }

  /// Null if another job took the name first.
  std::optional<Offloaded> store_new() {
    try {
      OutputFile out(files_, path_, false, Durability::lasting);
      Stored file = write(out);
      out.commit_for_folder(input_);
      return Offloaded{Arrival::stored, std::move(file)};
    } catch (const Error& error) {
      if (error.fault() != Fault::conflict || !present(path_)) {
        throw;
      }
      return std::nullopt;
    }
  }

  /// Compares the input with the file of its name. Null if that must be replaced, and may not be.
  std::optional<Offloaded> settle(bool may_replace) {
    InputFile stored = concerning(path_, [&] { return InputFile(files_, path_); });
    const container::Remains remains(stored.regular(), true, workers_.pool);
    const std::optional<Summary>& summary = remains.summary();
    if (!summary && remains.blocks() == 0) {
      throw Error(Fault::damaged,
                  fmt::format("{} is there but unreadable, so the two cannot be compared. If this "
                              "is the same archive, give it to 'arclog repair --from'",
                              path_.string()));
    }
    if (RangeReader original(*original_); !remains.leads(original)) {
      input_.require_unchanged();
      throw Error(Fault::conflict,
                  fmt::format("{} holds other bytes under this name, and is left as it is. If this "
                              "is from another system, give it a --source of its own",
                              path_.string()));
    }
    const bool same = summary && summary->size == size_;
    if (same && LogFile(stored, path_.filename(), workers_).verify().problems.empty()) {
      input_.require_unchanged();
      // Whoever stored it may have died before it was durable.
      if (files_.fsync(stored.descriptor()) != 0) {
        throw_errno("sync " + path_.string());
      }
      sync_folder(files_, vault_.folder());
      Stored file(path_, vault_.source(), *summary);
      file.stored_size = stored.regular().size();
      return Offloaded{Arrival::known, std::move(file)};
    }
    if (!may_replace) {
      return std::nullopt;
    }
    OutputFile out(files_, path_, true, Durability::lasting);
    Stored file = write(out);
    if (!summary) {
      keep_aside(files_, path_, own_folder(files_, vault_.folder(), "damaged"));
    }
    // The old parity could bring the old bytes back.
    parity_ = std::max(parity_, parity_percent(files_, path_));
    remove_file(files_, parity_path(path_));
    out.commit_for_folder(input_);
    return Offloaded{summary && !same ? Arrival::completed : Arrival::healed, std::move(file)};
  }

  const Vault& vault_;
  FileSystem& files_;
  const InputFile& input_;
  const OffloadOptions& options_;
  Workers workers_;
  unsigned parity_ = options_.parity;
  std::optional<Content> content_;
  const RangeSource* original_ = nullptr;
  std::optional<Digest> digest_;
  std::string name_;
  Path path_;
  u64 size_ = 0;
};

}  // namespace

Offloaded offload(const Vault& vault, const InputFile& input, const std::string& file_name,
                  const OffloadOptions& options, const Workers& workers) {
  const Path given = file_name;
  const std::string name = given.extension() == kArchiveSuffix ? given.stem() : given;
  const bool is_luw = luw::StoredName(name).number() && luw::StoredName(name).version == 1;
  std::vector<u32> versions = is_luw ? versions_of(vault, name) : std::vector<u32>{};
  for (u32 version = versions.empty() ? 1 : versions.front();;) {
    Offload attempt(vault, input, file_name, options, workers, version);
    try {
      return attempt.run();
    } catch (const Error& error) {
      if (error.fault() != Fault::conflict || !is_luw ||
          !(options.keeps_versions || attempt.is_other_chain())) {
        throw;
      }
    }
    const auto later = std::ranges::upper_bound(versions, version);
    version = later != versions.end() ? *later : version + 1;
  }
}

}  // namespace arclog::vault
