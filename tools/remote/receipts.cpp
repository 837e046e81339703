#include "tools/remote/receipts.h"

#include <fcntl.h>

#include "bsds/text.h"

namespace arclog::remote {
namespace {

std::string state_of(const Parcel& parcel) {
  return fmt::format("{} {}", parcel.size, parcel.modified.time_since_epoch().count());
}
std::string state_of(const Entry& entry) { return fmt::format("{} {}", entry.size, entry.stamp); }

}  // namespace

// The last field shows that the line is whole. A later line takes the place of an earlier one.
std::string Receipts::line(const std::string& own, const Receipt& receipt) {
  return fmt::format("{}\t{}\t{}\t{}\t{}\n", own, receipt.name, receipt.own_state,
                     receipt.target_state,
                     receipt.name.empty() ? "withdrawn"
                     : receipt.expired    ? "expired"
                     : receipt.sent       ? "shipped"
                                          : "found");
}

Receipts::Receipts(const vault::Vault& vault, const std::string& id, bool lasting)
    : files_(vault.files()), path_(shipping_path(vault, id, ".receipts")), lasting_(lasting) {
  const std::string text =
      present(path_)
          ? concerning(path_, [&] { return InputFile(files_, path_).read_all(4096 * kMiB); })
          : "";
  for (const std::string_view entry : bsds::split_at(text, '\n')) {
    const std::vector<std::string_view> fields = bsds::split_at(entry, '\t');
    ++lines_;
    if (fields.size() == 5 &&
        (fields[4] == "shipped" || fields[4] == "found" || fields[4] == "expired")) {
      receipts_[std::string(fields[0])] = {std::string(fields[1]), std::string(fields[2]),
                                           std::string(fields[3]), fields[4] != "found",
                                           fields[4] == "expired"};
    } else if (!fields.empty()) {
      receipts_.erase(std::string(fields[0]));
    }
  }
}

bool Receipts::covers(const Parcel& parcel) const {
  const auto found = receipts_.find(parcel.own);
  return found != receipts_.end() && !found->second.expired &&
         found->second.own_state == state_of(parcel);
}

bool Receipts::covers(const Parcel& parcel, const Entry& entry) const {
  return covers(parcel) && receipts_.at(parcel.own).target_state == state_of(entry);
}

std::vector<std::pair<std::string, std::string>> Receipts::expired() const {
  std::vector<std::pair<std::string, std::string>> all;
  for (const auto& [own, receipt] : receipts_) {
    if (receipt.expired) {
      all.emplace_back(own, receipt.name);
    }
  }
  std::ranges::sort(all);
  return all;
}

void Receipts::add(const Parcel& parcel, const Entry& entry, bool sent) {
  sent = sent || receipts_[parcel.own].sent;
  unsaved_ += line(parcel.own,
                   receipts_[parcel.own] = {parcel.name, state_of(parcel), state_of(entry), sent});
}

void Receipts::withdraw(const std::string& own) {
  if (receipts_.erase(own) != 0) {
    unsaved_ += line(own, {});
  }
}

void Receipts::mark_expired(const std::string& own) {
  if (const auto found = receipts_.find(own); found != receipts_.end() && found->second.sent) {
    found->second.expired = true;
    unsaved_ += line(own, found->second);
  }
}

void Receipts::match(const Listing& listing) {
  std::vector<std::string> gone;
  for (const auto& [own, receipt] : receipts_) {
    const auto entry = listing.find(receipt.name);
    // What took the place of an expired file is not ours to remove.
    if (entry == listing.end() ||
        (receipt.expired && receipt.target_state != state_of(entry->second))) {
      gone.push_back(own);
    }
  }
  std::ranges::for_each(gone, [&](const std::string& own) { withdraw(own); });
}

void Receipts::save(bool tidy) {
  constexpr size_t kSpareLines = 1000;
  const std::string text = std::exchange(unsaved_, {});
  lines_ += static_cast<size_t>(std::ranges::count(text, '\n'));
  if (lasting_ && tidy && lines_ > 2 * receipts_.size() + kSpareLines) {
    std::string all;
    for (const auto& [own, receipt] : receipts_) {
      all += line(own, receipt);
    }
    vault::write_note(files_, path_, all, true);
    lines_ = receipts_.size();
  } else if (lasting_ && !text.empty()) {
    if (!present(path_)) {
      vault::write_note(files_, path_, "", false, Durability::cached);
    }
    const Descriptor file(files_, files_.open(path_, O_WRONLY | O_APPEND, 0));
    if (file.number() < 0) {
      throw_errno("write " + path_.string());
    }
    OutputFile(files_, file.number()).write(bytes_of("\n" + text));
  }
}

}  // namespace arclog::remote
