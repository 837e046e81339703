#pragma once

#include "codec/model/effort.h"
#include "codec/model/sequence.h"

namespace arclog::model {

/// Learns every class's plan from its columns, and links its members. Returns the classes in an
/// order in which each follows those that predict it.
Buffer plan_classes(Tables& tables, Bytes class_of, Bytes slot_of, const Effort& effort);

}  // namespace arclog::model
