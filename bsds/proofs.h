#pragma once

#include "bsds/archive_file.h"
#include "bsds/console.h"
#include "bsds/log_index.h"

// Whether a file is the log that a BSDS means. Equal RBAs do not show that, since every subsystem
// counts from zero and a restart can use RBAs twice. Each text here is a reason against, and is
// empty if there is none.
namespace arclog::bsds {

/// Whether a listed stretch has an LRSN or a time at its start to compare.
bool has_clock(const Span& span);

/// Compares both ends of a file with what a listing or a message states.
std::string disagreement(const Span& stated, const ArchiveFile& file, const LogIndex& index);

/// Looks at all that the BSDS and the console say around a file that is not listed as an archive.
std::string contradiction(const ArchiveFile& file, const LogIndex& index, const Console& console);

/// Whether the clocks of a stretch fit between those of the listed logs before and after it.
std::string out_of_order(const Span& span, const LogIndex& index);

/// Whether the file holds the RBA at which a checkpoint is listed, and has none there.
bool refutes(const ArchiveFile& file, const Checkpoint& checkpoint);

/// Whether `next` goes on from `previous`, by member, LRSNs, the spanning record and open units.
std::string broken_seam(const ArchiveFile& previous, const ArchiveFile& next);

}  // namespace arclog::bsds
