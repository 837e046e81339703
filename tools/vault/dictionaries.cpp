#include "tools/vault/dictionaries.h"

#include "codec/rows/db2z/harvest.h"

namespace arclog::vault {
namespace {

constexpr std::string_view kDictionaries = "dictionaries";

bool has_dictionary_from(const Stored& file, Rba position) {
  return (file.summary.incomplete & container::kLandmarksCut) != 0 ||
         std::ranges::any_of(file.summary.landmarks, [&](const Landmark& it) {
           return it.kind == Landmark::Kind::dictionary && it.position >= position;
         });
}

}  // namespace

Path dictionary_folder(const Path& folder) { return folder / kOwnFolder / kDictionaries; }
Path make_dictionary_folder(const Vault& vault) {
  return own_folder(vault.files(), vault.folder(), kDictionaries);
}

std::vector<std::string> harvest_arrival(const Vault& vault, const Stored& file,
                                         const Stored* before, const Workers& workers) {
  constexpr u64 kLongestRecord = 40 * kKiB;
  const std::optional<Range<Lrsn>>& lrsns = file.summary.extent.lrsns;
  if (file.series.family != Family::db2z || !file.placed() || !lrsns) {
    return {};
  }
  const Path folder = make_dictionary_folder(vault);
  const bool runs_on =
      before != nullptr &&
      has_dictionary_from(*before,
                          file.rbas().first - std::min(kLongestRecord, file.rbas().first.low));
  if (!runs_on && !has_dictionary_from(file, {})) {
    if (file.summary.flaws.empty()) {
      rows::DictionaryStore::note(vault.files(), folder,
                                  {file.summary.stream.member.value_or(0), file.rbas(), *lrsns});
    }
    return {};
  }
  std::vector<std::string> paths{file.path};
  if (runs_on) {
    paths.push_back(before->path);
  }
  const reader::Found found = reader::find_volumes(vault.files(), paths, workers);
  const reader::Logs logs(reader::plan_logs(found, std::nullopt, vault.files(), workers.pool),
                          found.unusable, vault.files(), workers);
  rows::DictionaryStore store(vault.files(), folder);
  return rows::harvest(logs, rows::BodyLayout(), store, true, vault.files()).problems;
}

void expire_dictionaries(const Vault& vault, const Contents& contents,
                         std::span<const Expiry> done) {
  std::set<const Stored*> gone;
  for (const Expiry& expiry : done) {
    gone.insert(expiry.removals.begin(), expiry.removals.end());
  }
  std::map<std::string, Lrsn> oldest;
  for (const Stored& file : contents.files()) {
    if (file.series.family == Family::db2z && !gone.contains(&file)) {
      const Lrsn first = file.summary.extent.lrsns.value_or(Range<Lrsn>{}).first;
      Lrsn& known = oldest.try_emplace(file.source, first).first->second;
      known = std::min(known, first);
    }
  }
  for (const auto& [source, lrsn] : oldest) {
    const bool expired = std::ranges::any_of(done, [&, own = source](const Expiry& it) {
      return it.log->source == own && !it.removals.empty();
    });
    for (const Path& path :
         expired ? rows::DictionaryStore(vault.files(), dictionary_folder(vault.root() / source))
                       .ended_before(lrsn)
                 : std::vector<Path>{}) {
      remove_file(vault.files(), path);
    }
  }
}

}  // namespace arclog::vault
