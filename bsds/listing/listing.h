#pragma once

#include "bsds/inventory.h"

// DSNJU004 print log map listings. docs/verified.md says which parts of the layout rest on real
// samples and which are recalled.
namespace arclog::bsds {

/// Finds the log maps in a job's output. A cut listing, or an entry that is not understood, is
/// Fault::damaged, with its line.
Inventory read_listing(std::string text);

/// A listing that `read_listing` turns into the same inventory.
std::string write_listing(const Inventory& inventory);

}  // namespace arclog::bsds
