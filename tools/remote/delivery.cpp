#include "tools/remote/delivery.h"

#include <fmt/format.h>

#include <charconv>
#include <future>

#include "codec/base/error.h"
#include "codec/base/now.h"
#include "codec/base/random_id.h"

namespace arclog::remote {
namespace {

i64 seconds_now() {
  return std::chrono::floor<std::chrono::seconds>(now()).time_since_epoch().count();
}

/// What is left is swept later.
void try_purge(Place& place, const std::string& folder) try {
  place.purge(folder);
} catch (const Error&) {  // NOLINT(bugprone-empty-catch)
}

}  // namespace

std::vector<Delivered> deliver(Place& place, std::span<const Upload> files, const std::string& tag,
                               bool replace, const std::function<bool(size_t)>& is_fit) {
  using Outcome = Delivered::Outcome;
  const std::string folder =
      fmt::format("{}/{}-{}-{}", kIncoming, seconds_now(), random_id().substr(0, 4), tag);
  std::vector<Delivered> results(files.size());
  std::future<void> judging = std::async(std::launch::async, [&] {
    for (size_t at = 0; at < files.size(); ++at) {
      results[at].outcome = !is_fit || is_fit(at) ? Outcome::corrupted : Outcome::withheld;
    }
  });
  try {
    const std::vector<bool> matches = place.stage(files, folder);
    judging.get();
    Names proved;
    Names sought;
    for (size_t at = 0; at < files.size(); ++at) {
      if (matches[at] && results[at].outcome != Outcome::withheld) {
        results[at].outcome = Outcome::there;
        proved.push_back(files[at].name);
        sought.insert(sought.end(), {files[at].name, fmt::format("{}/{}", folder, files[at].name)});
      }
    }
    if (!proved.empty()) {
      place.move(folder, proved, replace);
    }
    const Listing found = proved.empty() ? Listing() : place.look(sought);
    for (size_t at = 0; at < files.size(); ++at) {
      if (results[at].outcome != Outcome::there) {
        continue;
      }
      if (!found.contains(files[at].name)) {
        results[at].outcome = Outcome::corrupted;
        continue;
      }
      results[at] = {found.contains(fmt::format("{}/{}", folder, files[at].name))
                         ? Outcome::name_taken
                         : Outcome::there,
                     found.at(files[at].name)};
    }
  } catch (const Error&) {
    try_purge(place, folder);
    throw;
  }
  try_purge(place, folder);
  return results;
}

void sweep_staging(Place& place, const Listing& listing, const std::string& tag) {
  constexpr i64 kDay = 86400;
  const std::string prefix = fmt::format("{}/", kIncoming);
  std::set<std::string> folders;
  for (auto it = listing.lower_bound(prefix); it != listing.end() && it->first.starts_with(prefix);
       ++it) {
    const std::string name =
        it->first.substr(prefix.size(), it->first.find('/', prefix.size()) - prefix.size());
    i64 made = 0;
    std::from_chars(name.data(), name.data() + name.size(), made);
    if (made != 0 && (name.ends_with(tag) || made + kDay < seconds_now())) {
      folders.insert(prefix + name);
    }
  }
  std::ranges::for_each(folders, [&](const std::string& folder) { try_purge(place, folder); });
}

}  // namespace arclog::remote
