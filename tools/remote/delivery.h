#pragma once

#include "tools/remote/place.h"

namespace arclog::remote {

struct Delivered {
  enum class Outcome : u8 { there, name_taken, corrupted, withheld };
  Outcome outcome = Outcome::corrupted;
  Entry entry;  ///< Of the file that has the name.
};

/// Stages files, proves them, and moves them to their names. `tag` marks the staging folder as the
/// caller's. `is_fit`, if given, hears of each file while they are sent, and can withhold it.
std::vector<Delivered> deliver(Place& place, std::span<const Upload> files, const std::string& tag,
                               bool replace, const std::function<bool(size_t)>& is_fit = {});

/// Removes what killed deliveries left: those with this tag, and all that are a day old.
void sweep_staging(Place& place, const Listing& listing, const std::string& tag);

}  // namespace arclog::remote
