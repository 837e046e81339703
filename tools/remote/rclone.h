#pragma once

#include <optional>

#include "tools/remote/place.h"

namespace arclog::remote {

/// Runs rclone on one remote. Any thread may. A failure is Fault::io, with no secret in its
/// message.
class Rclone {
 public:
  struct Call {
    Names words;
    std::optional<Names> files{};  ///< It works on just these.
    bool may_be_absent = false;    ///< Then a folder that is not found is no failure.
    Names settings{};
  };

  explicit Rclone(Address address) : address_(std::move(address)) {}

  [[nodiscard]] const Address& address() const { return address_; }
  /// Returns its output.
  std::string run(const Call& call) const;

  /// All files, or those of the names that are there. A stamp is a time as in RFC 3339.
  [[nodiscard]] Listing list(const std::optional<Names>& names = {}) const;

 private:
  Address address_;
};

}  // namespace arclog::remote
