#pragma once

#include <nlohmann/json_fwd.hpp>

#include "bsds/inventory.h"

namespace arclog::bsds {

using Json = nlohmann::ordered_json;

/// As a saved inventory holds it.
Json to_json(const Bsds& bsds);
/// The keys start_rba to end_time.
Json to_json(const Span& span);

std::string serialise(const Inventory& inventory);
/// Anything but a valid inventory of a known version is Fault::damaged.
Inventory parse_inventory(std::string_view text);

}  // namespace arclog::bsds
