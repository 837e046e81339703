#include "tools/remote/backlog.h"

#include "tools/remote/receipts.h"

namespace arclog::remote {
namespace {

using Seconds = std::chrono::duration<double>;

/// Each archive's bytes are spread over the time since the one before it ended.
void measure_rates(const vault::Contents& contents, const Target& target, Backlog& backlog) {
  constexpr std::chrono::hours kHour(1);
  std::vector<std::pair<Range<Time>, double>> spans;
  std::optional<Range<Time>> all;
  for (const vault::Log& log : contents.logs()) {
    for (const auto& [number, track] : log.tracks) {
      std::optional<Time> before;
      for (const vault::Stored* file : target.redirect(log.source) ? track : vault::Track{}) {
        const Time start =
            before.value_or(file->summary.extent.times.value_or(Range<Time>{file->dated}).first);
        spans.emplace_back(Range<Time>{std::min(start, file->dated), file->dated},
                           8.0 * static_cast<double>(file->stored_size + file->parity_size));
        widen(all, start);
        widen(all, file->dated);
        before = file->dated;
      }
    }
  }
  if (!all || all->first == all->last) {
    return;
  }
  const Range<Time> week{std::max(all->first, all->last - std::chrono::weeks(1)), all->last};
  std::map<i64, double> hours;
  double total = 0;
  for (const auto& [span, bits] : spans) {
    for (i64 hour = (week.last - span.last) / kHour; week.last - hour * kHour > week.first;
         ++hour) {
      const Time end = week.last - hour * kHour;
      const Seconds inside = std::min(end, span.last) - std::max(end - kHour, span.first);
      const double share =
          span.first == span.last ? bits : bits * (inside / (span.last - span.first));
      hours[hour] += share;
      total += share;
      if (end - kHour <= span.first) {
        break;
      }
    }
  }
  const Seconds length = week.last - week.first;
  double most = 0;
  std::ranges::for_each(hours, [&](const auto& it) { most = std::max(most, it.second); });
  backlog.mean_rate = total / length.count();
  backlog.peak_rate =
      std::max(total / length.count(), most / std::min(length, Seconds(kHour)).count());
}

Backlog measure(const vault::Vault& vault, const vault::Contents& contents, const std::string& id,
                Contact contact, Time now) {
  Backlog backlog{std::move(contact)};
  const Receipts receipts(vault, id);
  Time oldest = Time::max();
  for (const Parcel& parcel : manifest(vault, contents, backlog.contact.target)) {
    if (parcel.kind == Parcel::Kind::parity || parcel.is_cluster() || receipts.covers(parcel)) {
      continue;
    }
    ++backlog.files;
    backlog.bytes += parcel.size + (parcel.file != nullptr ? parcel.file->parity_size : 0);
    // The sender's clock may be ahead.
    if (const Time written = std::min(parcel.modified, parcel.arrived); written < oldest) {
      oldest = written;
      backlog.oldest = parcel.file != nullptr ? parcel.file->label() : parcel.own;
      backlog.age =
          std::chrono::ceil<std::chrono::seconds>(std::max(now - oldest, Time::duration(1)));
    }
    if (const std::optional<Range<Time>> times =
            parcel.file != nullptr ? parcel.file->summary.extent.times : std::nullopt) {
      backlog.log_time = std::min(backlog.log_time.value_or(times->first), times->first);
    }
  }
  measure_rates(contents, backlog.contact.target, backlog);
  return backlog;
}

}  // namespace

Backlog backlog_of(const vault::Vault& vault, const vault::Contents& contents, const Target& target,
                   Time now) {
  return measure(vault, contents, target.id(), read_contact(vault, target), now);
}

std::vector<Backlog> backlogs(const vault::Vault& vault, const vault::Contents& contents,
                              Time now) {
  std::vector<Backlog> all;
  for (const Target& target : read_targets(vault)) {
    all.push_back(backlog_of(vault, contents, target, now));
  }
  for (const auto& [id, contact] :
       all.empty() ? read_contacts(vault) : std::map<std::string, Contact>{}) {
    all.push_back(measure(vault, contents, id, contact, now));
  }
  return all;
}

std::map<std::string, std::set<const vault::Stored*>> unshipped(const vault::Vault& vault,
                                                                const vault::Contents& contents,
                                                                std::vector<Error>& failures) {
  std::map<std::string, std::set<const vault::Stored*>> all;
  for (const Target& target : read_targets(vault)) {
    if (!target.active) {
      continue;
    }
    Listing listing;
    try {
      listing = open_place(Address(target.address), vault.files())->list();
    } catch (const Error& error) {
      failures.emplace_back(
          error.fault(),
          fmt::format("the remote {} cannot show what it has, so all is kept for it: {}",
                      target.name, error.what()));
    }
    const Receipts receipts(vault, target.id());
    const std::map<const vault::Stored*, const vault::Stored*> owners = contents.owners();
    for (const Parcel& parcel : manifest(vault, contents, target)) {
      const auto entry = listing.find(parcel.name);
      if (parcel.kind == Parcel::Kind::archive &&
          (entry == listing.end() || !receipts.covers(parcel, entry->second))) {
        all[target.name].insert(owners.contains(parcel.file) ? owners.at(parcel.file)
                                                             : parcel.file);
      }
    }
  }
  return all;
}

void note_expired(const vault::Vault& vault, const vault::Track& files) {
  for (const auto& [id, contact] :
       files.empty() ? std::map<std::string, Contact>{} : read_contacts(vault)) {
    Receipts receipts(vault, id);
    for (const vault::Stored* file : files) {
      const Path own = file->source / file->path.filename();
      receipts.mark_expired(own);
      receipts.mark_expired(vault::parity_path(own));
    }
    receipts.save();
  }
}

}  // namespace arclog::remote
