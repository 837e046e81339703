#pragma once

#include <unordered_map>

#include "tools/remote/manifest.h"
#include "tools/remote/place.h"

namespace arclog::remote {

/// The files whose checksums have matched at one target. Losing a receipt only costs another check,
/// so they are appended to a file with no lock.
class Receipts {
 public:
  /// Unless `lasting` is set, none is written.
  Receipts(const vault::Vault& vault, const std::string& id, bool lasting = true);

  /// Whether the parcel was shipped as it is now.
  [[nodiscard]] bool covers(const Parcel& parcel) const;
  /// And whether the target's file has not changed since.
  [[nodiscard]] bool covers(const Parcel& parcel, const Entry& entry) const;
  /// The paths in the vault, and the names at the target, of shipped files that `expire` has
  /// removed.
  [[nodiscard]] std::vector<std::pair<std::string, std::string>> expired() const;

  /// Unless this vault `sent` it, now or before, it never counts as expired.
  void add(const Parcel& parcel, const Entry& entry, bool sent);
  /// Nothing happens for a path that has no receipt.
  void withdraw(const std::string& own);
  void mark_expired(const std::string& own);
  /// Withdraws those whose files the target does not have.
  void match(const Listing& listing);
  /// With `tidy`, which needs the target's lock, it may write the file anew.
  void save(bool tidy = false);

 private:
  struct Receipt {
    std::string name;
    std::string own_state;
    std::string target_state;
    bool sent = false;
    bool expired = false;
  };

  static std::string line(const std::string& own, const Receipt& receipt);

  FileSystem& files_;
  Path path_;
  bool lasting_;
  std::unordered_map<std::string, Receipt> receipts_;
  size_t lines_ = 0;
  std::string unsaved_;
};

}  // namespace arclog::remote
