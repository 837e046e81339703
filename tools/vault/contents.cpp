#include "tools/vault/contents.h"

#include <fmt/ranges.h>

#include "bsds/text.h"
#include "codec/base/pipeline.h"
#include "codec/container/parity.h"

namespace arclog::vault {
namespace {

constexpr size_t kFilesPerJob = 64;

struct ReadJob {
  void work() { std::ranges::transform(names, std::back_inserter(files), read); }
  void finish() { std::ranges::for_each(files, keep); }

  const std::function<Stored(const std::string&)>& read;
  const std::function<void(Stored&)>& keep;
  std::span<const std::string> names;
  bool last;
  std::vector<Stored> files{};
};

bool remove_suffix(std::string& name, std::string_view suffix) {
  const bool found = name.ends_with(suffix);
  name.resize(name.size() - (found ? suffix.size() : 0));
  return found;
}

}  // namespace

RbaSet coverage(const Track& track) {
  std::vector<Range<Rba>> ranges;
  std::ranges::transform(track, std::back_inserter(ranges), &Stored::rbas);
  return RbaSet(std::move(ranges));
}

bool Log::answers_to(const std::string& word) const {
  const std::string wanted = upper_case(word);
  const auto is_part = [&](const std::string& prefix) {
    const std::string whole = upper_case(prefix);
    return ("." + whole + ".").contains("." + wanted + ".") ||
           upper_case(source) + "/" + whole == wanted;
  };
  return wanted == upper_case(label) || word == source ||
         (member != 0 && wanted == fmt::format("MEMBER{}", member)) ||
         std::ranges::any_of(prefixes, is_part);
}

std::string Log::track_name(u32 track) const {
  return fmt::format("{} {}",
                     family == Family::wal    ? "timeline"
                     : family == Family::db2z ? "copy"
                                              : "chain",
                     track);
}

const Stored& Log::newest() const {
  // After a restart that uses RBAs again, the highest is not the newest.
  const auto age = [](const Stored* file) {
    return std::pair(file->summary.extent.lrsns, file->rbas());
  };
  return *(family != Family::db2z ? tracks.rbegin()->second.back()
                                  : std::ranges::max(chain, {}, age));
}

Contents::Contents(const Vault& vault, const Workers& workers, const Visitor& visit) {
  vault.require_mounted();
  for (const std::string& name : read_folder(vault, vault.source(), workers, visit)) {
    if (std::error_code unknown; vault.source().empty() && name != "lost+found" &&
                                 std::filesystem::is_directory(vault.root() / name, unknown) &&
                                 !present(vault.root() / name / kMarker)) {
      read_folder(vault, name, workers, visit);
    }
  }
  logs_ = gather_logs(files_);
  for (const Log& log : logs_) {
    const auto add = [&](const Stored* file) { by_series_.try_emplace(file->series, &log); };
    std::ranges::for_each(log.unplaced, add);
    for (const auto& [number, track] : log.tracks) {
      std::ranges::for_each(track, add);
    }
  }
}

std::vector<std::string> Contents::read_folder(const Vault& vault, const std::string& source,
                                               const Workers& workers, const Visitor& visit) {
  const Path folder = vault.root() / source;
  const auto path_of = [&](std::string name) { return folder / name.append(kArchiveSuffix); };
  const std::string parity_suffix = std::string(kArchiveSuffix).append(container::kParitySuffix);
  std::vector<std::string> names;
  std::set<std::string> with_parity;
  std::vector<std::string> others;
  for (std::string& name : list_folder(vault.files(), folder)) {
    if (name.starts_with(kTemporaryPrefix) && name.ends_with(".tmp")) {
      temporaries_.push_back(folder / name);
    } else if (name[0] != '.' && remove_suffix(name, parity_suffix)) {
      with_parity.insert(std::move(name));
    } else if (name[0] != '.') {
      (remove_suffix(name, kArchiveSuffix) ? names : others).push_back(std::move(name));
    }
  }
  std::ranges::sort(names);
  std::ranges::sort(others);
  for (const std::string& name : with_parity) {
    if (!std::ranges::binary_search(names, name)) {
      orphans_.push_back(parity_path(path_of(name)));
    }
  }

  const std::function read = [&](const std::string& name) {
    Stored file = Stored::read(vault.files(), path_of(name), source, workers.pool);
    if (const auto parity =
            with_parity.contains(name) ? status_of(parity_path(file.path)) : std::nullopt) {
      file.parity_size = std::max<u64>(static_cast<u64>(parity->st_size), 1);
    }
    return file;
  };
  const std::function keep = [&](Stored& file) {
    if (file.failure && !present(file.path)) {
      return;  // It has expired meanwhile.
    }
    if (visit) {
      visit(file);
    }
    const auto drop = [](auto& list) { std::decay_t<decltype(list)>().swap(list); };
    drop(file.summary.blocks);
    drop(file.summary.layouts);
    drop(file.summary.tallies);
    drop(file.summary.names);
    files_.push_back(std::move(file));
  };
  Pipeline(workers.threads, [&, rest = std::span<const std::string>(names)]() mutable {
    const auto part = rest.first(std::min(rest.size(), kFilesPerJob));
    rest = rest.subspan(part.size());
    return std::make_unique<ReadJob>(ReadJob{read, keep, part, rest.empty()});
  }).run();
  return others;
}

const Stored* Contents::find(const std::string& source, const std::string& name) const {
  const auto key = [](const Stored& file) { return std::tie(file.source, file.name); };
  const auto found = std::ranges::lower_bound(files_, std::tie(source, name), {}, key);
  return found != files_.end() && key(*found) == std::tie(source, name) ? &*found : nullptr;
}

const Log* Contents::log_of(const Stored& file) const {
  const auto found = by_series_.find(file.series);
  return found != by_series_.end() ? found->second : nullptr;
}

std::map<const Stored*, const Stored*> Contents::owners() const {
  std::map<const Stored*, const Stored*> found;
  if (std::ranges::none_of(files_, &Stored::companion)) {
    return found;
  }
  std::map<std::pair<std::string, std::string>, const Stored*> archives;
  for (const Stored& file : files_) {
    // A .partial segment has no whole one on its own timeline.
    if (const std::string key =
            wal::SegmentName::parse(file.name) ? file.name.substr(8) : file.data_set.text();
        file.placed() && !key.empty()) {
      archives.emplace(std::pair(file.source, key), &file);
    }
  }
  for (const Stored& file : files_) {
    const auto owner = file.companion()
                           ? archives.find({file.source, wal::SegmentName::leading(file.name)
                                                             ? file.name.substr(8, 16)
                                                             : file.goes_with().text()})
                           : archives.end();
    if (owner != archives.end()) {
      found.emplace(&file, owner->second);
    }
  }
  return found;
}

std::vector<const Log*> Contents::choose(const std::string& word) const {
  std::vector<const Log*> chosen;
  std::vector<std::string_view> labels;
  for (const Log& log : logs_) {
    labels.push_back(log.label);
    if (word.empty() || log.answers_to(word)) {
      chosen.push_back(&log);
    }
  }
  if (chosen.empty() && !word.empty()) {
    throw Error(Fault::usage, fmt::format("the vault has no log '{}'. Its logs are: {}", word,
                                          fmt::join(labels, ", ")));
  }
  return chosen;
}

}  // namespace arclog::vault
