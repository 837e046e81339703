#pragma once

#include "bsds/additions.h"

// The statements behind the editing commands. Nothing here changes a BSDS.
namespace arclog::bsds {

/// The one map among several whose log the files or, with none, the messages are part of.
/// If that is not clear, it is Fault::usage.
Bsds& owner_of(Inventory& inventory, std::span<const ArchiveFile> files, const Console& console);

/// For these files or, with none, for the messages that concern this BSDS. A damaged or cut file is
/// Fault::damaged, and one of another log is Fault::conflict. `names` gets every archive's name,
/// whether it is new or not.
std::vector<Addition> add_archives(const Bsds& bsds, std::span<const ArchiveFile> files,
                                   const Console& console, const Placement& given,
                                   std::optional<size_t> maxarch, std::vector<DataSetName>& names,
                                   Notes& notes);

/// What adds the newest of `names` to the BSDS copy that travels with it. That copy lacks it even
/// where `bsds` has it.
Addition newest_addition(const Bsds& bsds, std::span<const Addition> additions,
                         std::span<const DataSetName> names);

struct Renaming {
  std::string from;  ///< The prefix of the entries to take. If empty, those of the copy.
  std::string to;    ///< Their new prefix. If empty, they keep theirs.
  Placement place;   ///< What else changes, and the copy that they go to.
};

/// If nothing is there to rename, that is Fault::absent, unless it has been done already.
Deck rename_archives(const Bsds& bsds, const Renaming& renaming, Notes& notes);

}  // namespace arclog::bsds
