#pragma once

#include "bsds/deck/deck.h"

namespace arclog::bsds {

/// How many archive volumes a BSDS holds for each copy. Listings do not show the subsystem's
/// MAXARCH. Unless `stated`, it is IBM's default, or as many as are listed if that is more.
size_t archive_limit(const Bsds& bsds, std::optional<size_t> stated);

/// The BSDS as DSNJU003 would leave it. It throws at the first statement that breaks a rule:
/// Fault::conflict for what is there already, Fault::absent for what is not, else Fault::damaged.
Bsds apply_deck(const Bsds& bsds, const Deck& deck, std::optional<size_t> maxarch, Notes& notes);

}  // namespace arclog::bsds
