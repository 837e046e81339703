#include "tools/remote/manifest.h"

#include "codec/container/parity.h"
#include "tools/vault/dictionaries.h"
#include "tools/vault/points.h"

namespace arclog::remote {
namespace {

using Kind = Parcel::Kind;
using vault::Stored;

Time time_of(const timespec& time) {
  return Time(std::chrono::seconds(time.tv_sec) + std::chrono::microseconds(time.tv_nsec / 1000));
}

class Builder {
 public:
  Builder(const vault::Vault& vault, const Target& target) : vault_(vault), target_(target) {}

  /// The cluster's note comes first, since it keeps another cluster's WAL out.
  void add_cluster(const std::string& source) {
    add(Kind::note, source, Path(kOwnFolder) / "cluster", nullptr);
  }

  void add_notes(const std::string& source) {
    add_cluster(source);
    const Path folder = vault::dictionary_folder(vault_.root() / source);
    for (const std::string& name :
         present(folder) ? list_folder(vault_.files(), folder) : std::vector<std::string>{}) {
      if (name[0] != '.' && name.ends_with(".edict")) {
        add(Kind::note, source, vault::dictionary_folder("") / name, nullptr);
      }
    }
  }

  void add_file(const Stored& file, bool may_have_parity) {
    add(Kind::archive, file.source, file.path.filename(), &file);
    if (may_have_parity) {
      add(Kind::parity, file.source, vault::parity_path(file.path.filename()), &file);
    }
  }

  std::vector<Parcel> parcels;

 private:
  void add(Kind kind, const std::string& source, const Path& name, const Stored* file) {
    const std::optional<std::string> there = target_.redirect(source);
    const Path own = source / name;
    if (struct stat status{}; there && stat((vault_.root() / own).c_str(), &status) == 0) {
      parcels.push_back({kind, own, *there / name, static_cast<u64>(status.st_size),
                         time_of(status.st_mtim), time_of(status.st_ctim), file});
    } else if (there && errno != ENOENT) {
      throw_errno("examine " + (vault_.root() / own).string());
    }
  }

  const vault::Vault& vault_;
  const Target& target_;
};

std::set<const Stored*> before_start(const vault::Contents& contents, const Target& target) {
  std::set<const Stored*> early;
  for (const vault::Log& log : contents.logs()) {
    if (!target.from.empty() && !log.chain.empty() &&
        (target.log.empty() || log.answers_to(target.log))) {
      const Rba start =
          vault::position_from(log, vault::parse_point(target.from, bsds::Edge::start));
      for (const auto& [number, track] : log.tracks) {
        std::ranges::copy_if(track, std::inserter(early, early.end()),
                             [&](const Stored* it) { return it->rbas().last < start; });
      }
    }
  }
  return early;
}

}  // namespace

std::vector<Parcel> manifest(const vault::Vault& vault, const vault::Contents& contents,
                             const Target& target) {
  const std::set<const Stored*> early = before_start(contents, target);
  const std::map<const Stored*, const Stored*> owners = contents.owners();
  std::set<std::string> sources;
  std::vector<std::tuple<Time, const Stored*, bool, const Stored*>> order;
  for (const Stored& file : contents.files()) {
    const Stored* owner = owners.contains(&file) ? owners.at(&file) : &file;
    sources.insert(file.source);
    // A recovery reads a timeline's history before its segments.
    if (!early.contains(owner)) {
      order.emplace_back(wal::history_timeline(file.name) ? Time::min() : owner->dated, owner,
                         owner != &file, &file);
    }
  }
  std::ranges::sort(order);
  Builder builder(vault, target);
  sources.insert(vault.source());
  std::ranges::for_each(sources, [&](const std::string& source) { builder.add_notes(source); });
  for (const auto& [time, owner, follows, file] : order) {
    builder.add_file(*file, file->parity_size != 0);
  }
  return std::move(builder.parcels);
}

std::vector<Parcel> manifest_of(const vault::Vault& vault, const Stored& file,
                                const Target& target) {
  Builder builder(vault, target);
  builder.add_cluster(file.source);
  builder.add_file(file, true);
  return std::move(builder.parcels);
}

}  // namespace arclog::remote
