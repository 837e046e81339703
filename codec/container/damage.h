#pragma once

#include <optional>

#include "codec/base/error.h"
#include "codec/base/log_point.h"

namespace arclog::container {

/// A stretch of an .arcz file that cannot be read, and what is lost with it.
struct Damage {
  std::string cause;
  Range<u64> stored;
  std::optional<u64> first_lost;  ///< In the original. Nothing, if the stretch holds none of it.
  std::optional<u64> last_lost;   ///< Nothing, if that is unknown.
  std::optional<Range<Rba>> positions;

  [[nodiscard]] std::string describe() const;
};

class DamageError : public Error {
 public:
  explicit DamageError(const Damage& damage)
      : Error(Fault::damaged, damage.describe()), stored_(damage.stored) {}
  [[nodiscard]] Range<u64> stored() const { return stored_; }

 private:
  Range<u64> stored_;
};

/// Runs `step`. If that finds bad data, throws it again as damage at the place that `locate()`
/// gives.
auto locating(auto locate, auto step) {
  try {
    return step();
  } catch (const Error& error) {
    if (error.fault() != Fault::damaged) {
      throw;
    }
    Damage damage = locate();
    damage.cause = error.what();
    throw DamageError(damage);
  }
}

}  // namespace arclog::container
