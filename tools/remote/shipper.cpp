#include "tools/remote/shipper.h"

#include <unistd.h>

#include <future>

#include "codec/base/code_page.h"
#include "codec/base/random_id.h"
#include "codec/container/remains.h"
#include "codec/reader/content.h"
#include "tools/remote/delivery.h"

namespace arclog::remote {
namespace {

using Kind = Parcel::Kind;
using Outcome = Delivered::Outcome;

constexpr size_t kFilesInBatch = 2000;

/// Whether the first's original is the start of the second's, or all of it.
bool leads(const InputFile& first, const InputFile& second, WorkspacePool& pool) {
  const Content content(second.regular(), true, pool);
  RangeReader original(content.original());
  return container::Remains(first.regular(), true, pool).leads(original);
}

std::string source_of(const Parcel& parcel) {
  const size_t slash = parcel.own.find('/');
  return parcel.own[0] == '.' || slash == std::string::npos ? "" : parcel.own.substr(0, slash);
}

}  // namespace

Shipper::Shipper(const vault::Vault& vault, Target target, const ShipOptions& options,
                 WorkspacePool& pool)
    : vault_(vault),
      contact_{std::move(target)},
      options_(options),
      pool_(pool),
      keeps_notes_(!vault.files().is_remote(vault.root()) &&
                   access(vault.root().c_str(), W_OK) == 0),
      tag_(random_id()),
      place_(open_place(Address(contact_.target.address), vault.files())) {}

Shipment Shipper::attempt(const std::function<void()>& work) {
  const auto guarded = [&](const std::function<void()>& step) {
    try {
      step();
    } catch (const Error& error) {
      // What is absent on the way is no finding about the vault.
      result_.problems.emplace_back(error.fault() == Fault::absent ? Fault::io : error.fault(),
                                    error.what());
      listing_.clear();
    }
  };
  guarded([&] {
    if (keeps_notes_) {
      prepare_shipping(vault_);
      contact_ = read_contact(vault_, contact_.target);
    }
    work();
  });
  contact_.error = result_.problems.empty() ? "" : result_.problems.back().what();
  guarded([&] { keeps_notes_ ? write_contact(vault_, contact_) : void(); });
  return std::exchange(result_, {});
}

Shipment Shipper::catch_up(const vault::Contents& contents, bool looks_again) {
  return attempt([&] {
    const std::string id = contact_.target.id();
    std::optional<FileLock> lock;
    if (keeps_notes_) {
      const Path path = shipping_path(vault_, id, ".lock");
      vault::write_note(vault_.files(), path, "", false, Durability::cached);
      lock.emplace(vault_.files(), path, FileLock::Mode::exclusive);
      tag_ = id;
    }
    Receipts receipts(vault_, id, keeps_notes_);
    std::vector<Parcel> parcels = manifest(vault_, contents, contact_.target);
    const std::string marker(vault::kMarker);
    const auto is_same_vault = [&] {
      const Listing found = place_->look({marker});
      return !found.empty() && found.at(marker).stamp == listing_.at(marker).stamp;
    };
    if (parcels.empty() && !(contact_.target.source + contact_.target.strip).empty() &&
        !contents.files().empty()) {
      result_.problems.emplace_back(
          Fault::absent, "no source in the vault has the name or the prefix that is to be shipped");
      return;
    }
    if (looks_again || !listing_.contains(marker) || !is_same_vault()) {
      listing_ = place_->list();
      receipts.match(listing_);
      receipts.save();
      require_vault(parcels);
      sweep_staging(*place_, listing_, tag_);
    }
    ship(parcels, receipts);
    if (options_.removes && result_.problems.empty()) {
      remove_expired(receipts);
    }
    receipts.save(true);
    options_.checks_all = options_.recreates = false;
  });
}

Shipment Shipper::send_now(const vault::Stored& file) {
  return attempt([&] {
    std::vector<Parcel> parcels = manifest_of(vault_, file, contact_.target);
    Receipts receipts(vault_, contact_.target.id(), keeps_notes_);
    Names names{std::string(vault::kMarker)};
    std::ranges::transform(parcels, std::back_inserter(names), &Parcel::name);
    if (!parcels.empty()) {
      listing_ = place_->look(names);
      if (!listing_.contains(names[0])) {
        receipts.match({});
        receipts.save();
      }
      require_vault(parcels);
      ship(parcels, receipts);
    }
  });
}

void Shipper::require_vault(std::vector<Parcel>& parcels) {
  const std::string marker(vault::kMarker);
  if (!listing_.contains(marker)) {
    if (contact_.has_vault && !options_.recreates) {
      throw Error(
          Fault::io,
          fmt::format("it had a vault, and has no {} now. Check that it is mounted or, if it "
                      "was lost, give --recreate",
                      marker));
    }
    parcels.insert(parcels.begin(), {Kind::note, marker, marker});
  } else if (!contact_.has_vault) {
    place_->examine(marker, [](FileSystem& files, const Path& path) {
      try {
        std::ignore = vault::Vault(files, folder_of(path), "");
      } catch (const Error& error) {
        throw Error(error.fault(), files.shown(error.what()));
      }
    });
    contact_.has_vault = true;
  }
}

std::vector<Upload> Shipper::uploads(const Parcels& parcels) const {
  std::vector<Upload> files(parcels.size());
  std::ranges::transform(parcels, files.begin(), [&](const Parcel* it) {
    return Upload{vault_.root() / it->own, it->name};
  });
  return files;
}

void Shipper::ship(const std::vector<Parcel>& parcels, Receipts& receipts) {
  Parcels doubtful;
  for (const Parcel& parcel : parcels) {
    const auto entry = listing_.find(parcel.name);
    if (entry == listing_.end() || !receipts.covers(parcel, entry->second)) {
      receipts.withdraw(parcel.own);
    }
    if (entry != listing_.end() && (options_.checks_all || !receipts.covers(parcel))) {
      doubtful.push_back(&parcel);
    }
  }
  receipts.save();
  settle(doubtful, receipts);

  send_in_batches(missing(parcels, receipts), receipts);
}

Shipper::Parcels Shipper::missing(const std::vector<Parcel>& parcels, const Receipts& receipts) {
  std::set<std::string> barred;
  // How many more of a log's names have other bytes there than the same.
  std::map<vault::SeriesKey, int> strangeness;
  for (const Parcel& parcel : parcels) {
    if (parcel.is_cluster() && foreign_.contains(parcel.name)) {
      barred.insert(source_of(parcel));
    }
    if (parcel.kind == Kind::archive && parcel.file->placed()) {
      strangeness[parcel.file->series] += foreign_.contains(parcel.name) ? 1
                                          : receipts.covers(parcel)      ? -1
                                                                         : 0;
    }
  }
  const bool is_remote = Address(contact_.target.address).is_remote();
  CodePage utf8("UTF-8");
  Parcels all;
  for (const Parcel& parcel : parcels) {
    // Parity fits only the very bytes that it was made for.
    const auto archive = parcel.kind == Kind::parity
                             ? listing_.find(Path(parcel.name).replace_extension())
                             : listing_.end();
    if (listing_.contains(parcel.name) || barred.contains(source_of(parcel)) ||
        (parcel.file != nullptr && strangeness[parcel.file->series] > 1) ||
        (archive != listing_.end() && (archive->second.size != parcel.file->stored_size ||
                                       conflicts_.contains(archive->first)))) {
      continue;
    }
    // rclone quotes with that character.
    if (is_remote && (!utf8.decode(bytes_of(parcel.name)) || parcel.name.contains("\u201B"))) {
      result_.problems.emplace_back(
          Fault::usage, parcel.own + " is not shipped, since rclone would change its name");
    } else {
      all.push_back(&parcel);
    }
  }
  return all;
}

void Shipper::send_in_batches(const Parcels& parcels, Receipts& receipts) {
  constexpr u64 kStep = 8;
  for (auto first = parcels.begin(); first != parcels.end();) {
    Parcels batch;
    u64 bytes = 0;
    size_t archives = 0;
    for (auto it = first; it != parcels.end() && ((*it)->kind != Kind::archive || archives == 0 ||
                                                  (archives < kFilesInBatch &&
                                                   bytes + (*it)->size <= contact_.batch_size));
         ++it) {
      batch.push_back(*it);
      bytes += (*it)->size;
      archives += (*it)->kind == Kind::archive ? 1U : 0U;
    }
    Parcels taken;
    try {
      send(batch, false, receipts, taken);
    } catch (const Error&) {
      // A line that often drops, or a disk that is nearly full, may still take less.
      if (archives <= 1) {
        throw;
      }
      contact_.batch_size = bytes / kStep;
      continue;
    }
    settle(taken, receipts);
    contact_.batch_size = std::min(Contact().batch_size, std::max(contact_.batch_size, 4 * bytes));
    first += std::ssize(batch);
  }
}

void Shipper::send(const Parcels& parcels, bool replace, Receipts& receipts, Parcels& taken) {
  if (parcels.empty()) {
    return;
  }
  const std::vector<Upload> files = uploads(parcels);
  std::map<const vault::Stored*, Error> faults;
  // A damaged file at the target would keep the repaired one out.
  const auto is_fit = [&](size_t at) {
    const Parcel& parcel = *parcels[at];
    try {
      if (parcel.kind == Kind::archive) {
        const InputFile input(vault_.files(), files[at].path);
        container::Archive(input.regular(), pool_).check_frames();
      }
    } catch (const Error& error) {
      faults.emplace(parcel.file, error);
    }
    return !faults.contains(parcel.file);
  };
  const std::vector<Delivered> results = deliver(*place_, files, tag_, replace, is_fit);
  for (size_t at = 0; at < parcels.size(); ++at) {
    const Parcel& parcel = *parcels[at];
    const auto& [outcome, entry] = results[at];
    if (parcel.name == vault::kMarker && outcome != Outcome::corrupted) {
      listing_[parcel.name] = entry;
      contact_.has_vault = true;
    } else if (outcome == Outcome::there) {
      receipts.add(parcel, listing_[parcel.name] = entry, true);
      ++result_.files;
      result_.bytes += parcel.size;
    } else if (outcome == Outcome::name_taken) {
      listing_[parcel.name] = entry;
      taken.push_back(&parcel);
    } else if (outcome == Outcome::corrupted) {
      result_.problems.emplace_back(
          Fault::io,
          parcel.own + ": its checksum at the target did not match, so the copy was removed");
    } else if (parcel.kind == Kind::archive) {
      const Error& fault = faults.at(parcel.file);
      result_.problems.emplace_back(
          fault.fault(), fmt::format("{} is not shipped, and needs 'arclog repair': {}", parcel.own,
                                     fault.what()));
    }
  }
  receipts.save();
}

Shipper::Likeness Shipper::likeness(const Parcel& parcel) {
  Likeness found = Likeness::other;
  place_->examine(parcel.name, [&](FileSystem& files, const Path& path) {
    InputFile theirs(files, path);
    const InputFile own(vault_.files(), vault_.root() / parcel.own);
    try {
      const FileInfo info = LogFile(theirs, path.filename(), {pool_}).verify();
      found = !info.compressed || !info.problems.empty()           ? Likeness::damaged
              : info.summary.digest == parcel.file->summary.digest ? Likeness::same
              : info.summary.size < parcel.file->summary.size
                  ? (leads(theirs, own, pool_) ? Likeness::shorter : Likeness::other)
              : !parcel.file->failure && leads(own, theirs, pool_) ? Likeness::same
                                                                   : Likeness::other;
    } catch (const Error& error) {
      if (error.fault() != Fault::damaged) {
        throw;
      }
      found = Likeness::damaged;
    }
  });
  return found;
}

Error Shipper::conflict(const Parcel& parcel, Likeness like) {
  const char* const how =
      parcel.name.ends_with(".edict") ? "with another dictionary. Remove the wrong one"
      : like == Likeness::damaged     ? "and damaged, and is left as it is. Mend it with 'arclog "
                                        "repair --vault TARGET --from VAULT'"
                                      : "with other bytes, and is left as it is. If it is another "
                                        "system's, ship with a --prefix";
  return {Fault::conflict, fmt::format("{} is there {}", parcel.name, how)};
}

void Shipper::settle(const Parcels& all, Receipts& receipts) {
  const auto states = [&](const Parcel& it) {
    return fmt::format("{} {} {}", it.size, listing_.at(it.name).size, listing_.at(it.name).stamp);
  };
  Parcels parcels;
  for (const Parcel* parcel : all) {
    if (const auto known = conflicts_.find(parcel->name);
        known != conflicts_.end() && known->second.first == states(*parcel)) {
      result_.problems.push_back(known->second.second);
    } else {
      conflicts_.erase(parcel->name);
      foreign_.erase(parcel->name);
      parcels.push_back(parcel);
    }
  }
  const std::vector<bool> matches =
      parcels.empty() ? std::vector<bool>() : place_->compare(uploads(parcels));
  std::set<const vault::Stored*> unlike;
  Parcels outdated;
  for (size_t at = 0; at < parcels.size(); ++at) {
    const Parcel& parcel = *parcels[at];
    const Likeness like = matches[at]                    ? Likeness::same
                          : parcel.kind == Kind::archive ? likeness(parcel)
                          : parcel.kind == Kind::note    ? Likeness::other
                          : unlike.contains(parcel.file) ? Likeness::same
                                                         : Likeness::shorter;
    if (!matches[at] && like != Likeness::shorter) {
      unlike.insert(parcel.file);
    }
    like == Likeness::same ? receipts.add(parcel, listing_.at(parcel.name), false)
                           : receipts.withdraw(parcel.own);
    if (like == Likeness::shorter) {
      outdated.push_back(&parcel);
    } else if (like != Likeness::same) {
      const Error error = conflict(parcel, like);
      conflicts_.insert({parcel.name, {states(parcel), error}});
      result_.problems.push_back(error);
      if (like == Likeness::other) {
        foreign_.insert(parcel.name);
      }
    }
  }
  receipts.save();
  Parcels none;
  send(outdated, true, receipts, none);
}

void Shipper::remove_expired(Receipts& receipts) {
  std::vector<std::pair<std::string, std::string>> going = receipts.expired();
  std::erase_if(going, [&](const auto& it) { return present(vault_.root() / it.first); });
  if (going.empty()) {
    return;
  }
  if (std::ranges::any_of(listing_, [](const auto& it) {
        return it.first.starts_with(".arclog/holds/") || it.first.starts_with(".arclog/remotes/");
      })) {
    throw Error(
        Fault::conflict,
        "nothing is removed, since it has holds or remotes of its own. Run 'arclog expire' there");
  }
  Names names(going.size());
  std::ranges::transform(going, names.begin(), [](const auto& it) { return it.second; });
  place_->remove(names);
  for (const auto& [own, name] : going) {
    receipts.withdraw(own);
    listing_.erase(name);
  }
  result_.removed = going.size();
}

void ship_synchronously(const vault::Vault& vault, const vault::Stored& file, WorkspacePool& pool) {
  std::vector<std::pair<std::string, std::future<Shipment>>> lines;
  for (const Target& target : read_targets(vault)) {
    if (target.active && target.sync) {
      lines.emplace_back(target.name, std::async(std::launch::async, [&, target] {
                           return Shipper(vault, target, {.checks_all = true}, pool).send_now(file);
                         }));
    }
  }
  for (auto& [name, line] : lines) {
    if (const Shipment shipment = line.get(); !shipment.problems.empty()) {
      throw Error(shipment.problems[0].fault(),
                  fmt::format("it is in the vault, but not at the synchronous remote {0}: {1}. "
                              "'arclog remote deactivate' goes on without that",
                              name, shipment.problems[0].what()));
    }
  }
}

}  // namespace arclog::remote
