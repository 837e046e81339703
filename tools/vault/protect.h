#pragma once

#include "codec/base/checksum.h"
#include "codec/base/input_file.h"

// The parity file beside an .arcz file. `digest` is that of the archive's original.
namespace arclog::vault {

/// Writes or replaces it, with the archive's permissions.
void add_parity(FileSystem& files, const Path& archive, const Digest& digest, unsigned percent);

/// Its size in percent: 0 if there is none, and the usual size if it does not say.
unsigned parity_percent(FileSystem& files, const Path& archive);

/// False if there is one that does not fit the archive.
bool parity_fits(FileSystem& files, const Path& archive, const Digest& digest);

inline constexpr unsigned kUsualParity = 10;

}  // namespace arclog::vault
