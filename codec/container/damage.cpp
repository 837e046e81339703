#include "codec/container/damage.h"

#include <fmt/format.h>

namespace arclog::container {

std::string Damage::describe() const {
  std::string text = fmt::format("damaged at bytes {}-{}: {}", stored.first, stored.last, cause);
  if (first_lost && last_lost) {
    text += fmt::format(". This holds bytes {}-{} of the original", *first_lost, *last_lost);
  } else if (first_lost) {
    text += fmt::format(". The original cannot be restored from byte {} on", *first_lost);
  }
  if (positions) {
    text += fmt::format(", RBA {}-{}", to_string(positions->first), to_string(positions->last));
  }
  return text + ". Use another copy of the file, or 'arclog repair'";
}

}  // namespace arclog::container
