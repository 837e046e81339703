#pragma once

#include <optional>
#include <string>
#include <vector>

#include "codec/base/file_system.h"

// Folders, through the seam. A failure is Fault::io, and names the path.
namespace arclog {

/// The hidden folder in which arclog keeps, beside some archives, what is no archive.
inline constexpr std::string_view kOwnFolder = ".arclog";

Path folder_of(const Path& path);

/// Of the name itself, not of what it links to. Null only if the name is surely not there.
std::optional<struct stat> status_of(const Path& path);
inline bool present(const Path& path) { return status_of(path).has_value(); }

/// The names in a folder, in no order. It stops soon after `limit` of them.
std::vector<std::string> list_folder(FileSystem& files, const Path& folder,
                                     size_t limit = ~size_t{0});

struct FoundFile {
  Path path;
  bool from_folder = false;  ///< So it need not be a log.
};

/// With each folder replaced by the files under it, in the order of their names, but for arclog's
/// own.
std::vector<FoundFile> find_files(std::span<const std::string> paths);

/// A name without its sequence numbers and dates. Shorter numbers tell members and copies apart.
std::string without_numbers(std::string name);

/// Makes the folder's names durable.
void sync_folder(FileSystem& files, const Path& folder);

/// Makes a durable folder with the owner and permissions of its parent, unless it exists.
Path make_subfolder(FileSystem& files, const Path& folder);

/// Makes a durable folder, and those above it that are missing.
void make_folders(FileSystem& files, const Path& folder);

/// False if the new name is taken and `replace` is not set.
bool rename_file(FileSystem& files, const Path& from, const Path& to, bool replace);

/// A name that is not there is no failure.
void remove_file(FileSystem& files, const Path& path);

/// Links a file into `folder`, or failing that moves it there, under its own name or a numbered
/// one. Returns the new path.
Path keep_aside(FileSystem& files, const Path& path, const Path& folder);

/// Gives a file the owner and group of `model`, as far as allowed. True if it got the group.
bool adopt_owner(int file, const struct stat& model);

}  // namespace arclog
