#pragma once

#include "bsds/archive_file.h"
#include "bsds/console.h"
#include "bsds/site.h"
#include "bsds/text.h"
#include "tools/cli/batch.h"
#include "tools/cli/vault/options.h"

// The options and files that the BSDS commands share. Errors name the file.
namespace arclog::cli {

inline constexpr Option kEncoding{"encoding", 0, "NAME",
                                  "the text is in this code page, such as IBM037"};
inline constexpr Option kLrecl{"lrecl", 0, "N",
                               "the text has records of N bytes, and no line ends"};
inline constexpr Option kMember{"member", 0, "NAME", "work on this member's log map alone"};
inline constexpr Option kBsds{"bsds", 0, "BSDS", "a listing or an inventory; may be repeated"};
inline constexpr Option kArchives{"archives", 0, "DIR",
                                  "a folder of archive logs; may be repeated"};
inline constexpr Option kMessages{"messages", 0, "FILE",
                                  "a console log with DSNJ003I; may be repeated"};
inline constexpr Option kSite{"site", 0, "FILE", "the site file (TOML)"};
inline constexpr Option kMaxarch{"maxarch", 0, "N", "the subsystem's MAXARCH (default 10000)"};
inline constexpr Option kVolume{"volume", 0, "VOLSER", "the archives' volume on the host"};
inline constexpr Option kUnit{"unit", 0, "UNIT", "their unit, such as 3390"};
inline constexpr Option kCatalog{"catalog", 0, "yes|no", "whether they are catalogued"};
inline constexpr Option kCopy{"copy", 0, "1|2", "the copy that they belong to"};

/// A file from the host, decoded as --encoding and --lrecl say.
std::string read_text(const std::string& path, const Arguments& arguments, Context& context);

/// The bytes of the settings file that an option names, or none.
std::string read_toml(const Option& option, const Arguments& arguments, Context& context);

/// The log maps of all these listings and inventories, or the one that --member names.
bsds::Inventory read_maps(std::span<const std::string> paths, const Arguments& arguments,
                          Context& context);
/// The values of --bsds, and the operands after them.
std::vector<std::string> bsds_paths(const Arguments& arguments);

/// Those maps or, with none, the newest listings in the vault.
bsds::Inventory maps_or_vault(const Arguments& arguments, Context& context);
/// The values of --archives, and the vault's folder.
std::vector<std::string> archive_folders(const Arguments& arguments, Context& context);

/// With --maxarch in place of the file's.
bsds::Site read_site(const Arguments& arguments, Context& context);
bsds::Placement read_placement(const Arguments& arguments);
/// A message that is cut is reported and left out.
bsds::Console read_messages(std::span<const std::string> paths, const Arguments& arguments,
                            Context& context);

struct ArchiveFiles {
  std::vector<bsds::ArchiveFile> logs;
  std::vector<std::string> others;  ///< Those that were named, and are no logs.
};

/// It throws unless every file can be read. With `quick`, compressed blocks are not decoded.
/// `maps` complete the names that tape labels cut.
ArchiveFiles read_archives(std::span<const std::string> paths, bool quick,
                           const Arguments& arguments, Context& context,
                           std::span<const bsds::Bsds> maps = {});

/// To standard error, unless -q is given.
void report_notes(const bsds::Notes& notes, const Arguments& arguments, Context& context);

}  // namespace arclog::cli
