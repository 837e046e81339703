#include "tools/vault/listings.h"

#include <ranges>

#include "bsds/inventory_file.h"

namespace arclog::vault {
namespace {

/// How many files of one naming scheme are tried, from the newest back.
constexpr size_t kMostTried = 3;

bool may_be_listing(const Stored& file) {
  const std::optional<bsds::DataSetName> name = bsds::DataSetName::parse(upper_case(file.name));
  return file.series.family == Family::none && !wal::SegmentName::leading(file.name) &&
         !wal::history_timeline(file.name) &&
         !(name && (name->numbered('B') || name->numbered('C'))) &&
         file.summary.size <= bsds::kMaxTextSize;
}

auto recency(const bsds::Bsds& map) {
  return std::pair(map.highest_written_time, map.highest_written);
}

}  // namespace

bsds::Inventory newest_listings(const Contents& contents, const bsds::TextForm& form,
                                FileSystem& files, WorkspacePool& pool, bsds::Notes& notes) {
  std::map<std::string, Track> schemes;
  for (const Stored& file : contents.files()) {
    if (may_be_listing(file)) {
      schemes[without_numbers(file.label())].push_back(&file);
    }
  }
  std::map<std::string, std::pair<bsds::Bsds, const Stored*>> newest;
  for (const auto& [scheme, candidates] : schemes) {
    for (const Stored* file : candidates | std::views::reverse | std::views::take(kMostTried)) {
      bool suspect = true;
      try {
        std::string text = read_original(files, file->path, pool);
        suspect = upper_case(file->name).contains("DSNJU004") || text.contains("LOG MAP");
        for (bsds::Bsds& map : bsds::parse_bsds(std::move(text), form)) {
          const std::string label = map.label();
          if (!newest.contains(label) || recency(newest[label].first) <= recency(map)) {
            newest[label] = {std::move(map), file};
          }
        }
        break;
      } catch (const Error& error) {
        if (error.fault() == Fault::io) {
          throw;
        }
        if (suspect) {
          notes.push_back(fmt::format("{} is passed over: {}", file->label(), error.what()));
        }
      }
    }
  }
  bsds::Inventory inventory;
  for (auto& [label, found] : newest) {
    notes.push_back(fmt::format("{}: the log map is that of {}", label, found.second->label()));
    inventory.push_back(std::move(found.first));
  }
  return inventory;
}

}  // namespace arclog::vault
