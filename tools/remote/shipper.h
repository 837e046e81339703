#pragma once

#include "tools/remote/receipts.h"

namespace arclog::remote {

struct ShipOptions {
  bool checks_all = false;  ///< Even the files that have receipts.
  bool removes = false;     ///< From the target, what has expired here.
  bool recreates = false;   ///< A target's vault that is gone.
};

struct Shipment {
  u64 files = 0;
  u64 bytes = 0;
  u64 removed = 0;
  std::vector<Error> problems;
};

/// Ships to one target. A failure is in the result, and may be followed by another attempt.
class Shipper {
 public:
  Shipper(const vault::Vault& vault, Target target, const ShipOptions& options,
          WorkspacePool& pool);

  /// Sends all that the target lacks. Unless `looks_again` is set, it trusts the last listing.
  Shipment catch_up(const vault::Contents& contents, bool looks_again);
  /// Sends one file, whatever else is missing.
  Shipment send_now(const vault::Stored& file);

 private:
  using Parcels = std::vector<const Parcel*>;
  enum class Likeness : u8 { same, shorter, damaged, other };

  Shipment attempt(const std::function<void()>& work);
  /// Adds the marker to what a new target is to get.
  void require_vault(std::vector<Parcel>& parcels);
  void ship(const std::vector<Parcel>& parcels, Receipts& receipts);
  /// Those that may be sent, of the ones that the target lacks.
  Parcels missing(const std::vector<Parcel>& parcels, const Receipts& receipts);
  void send_in_batches(const Parcels& parcels, Receipts& receipts);
  void send(const Parcels& parcels, bool replace, Receipts& receipts, Parcels& taken);
  void settle(const Parcels& parcels, Receipts& receipts);
  Likeness likeness(const Parcel& parcel);
  static Error conflict(const Parcel& parcel, Likeness like);
  void remove_expired(Receipts& receipts);
  [[nodiscard]] std::vector<Upload> uploads(const Parcels& parcels) const;

  const vault::Vault& vault_;
  Contact contact_;
  ShipOptions options_;
  WorkspacePool& pool_;
  bool keeps_notes_;  ///< A vault that cannot be written to can still be shipped.
  std::string tag_;
  std::unique_ptr<Place> place_;
  Listing listing_;  ///< Empty until it is read, and after a failure.
  std::map<std::string, std::pair<std::string, Error>>
      conflicts_;                  ///< By name, with what was compared.
  std::set<std::string> foreign_;  ///< Those of the conflicts where the target's file is sound.
  Shipment result_;
};

/// Returns once each active synchronous remote has the file. Otherwise it throws.
void ship_synchronously(const vault::Vault& vault, const vault::Stored& file, WorkspacePool& pool);

}  // namespace arclog::remote
