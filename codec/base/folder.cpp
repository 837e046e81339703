#include "codec/base/folder.h"

#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "codec/base/error.h"
#include "codec/base/output_file.h"

namespace arclog {

namespace {

namespace fs = std::filesystem;

void add_folder(const Path& folder, std::vector<FoundFile>& files) {
  std::vector<Path> found;
  try {
    for (fs::recursive_directory_iterator walk(folder); walk != fs::end(walk); ++walk) {
      const fs::directory_entry& entry = *walk;
      const std::string name = entry.path().filename();
      if (name == kOwnFolder || name.starts_with(kTemporaryPrefix) || name == "lost+found" ||
          name.ends_with(".arcz.parity")) {
        walk.disable_recursion_pending();
      } else if (entry.is_regular_file() || !entry.exists()) {
        // A broken link is kept, so that it is reported and not passed over.
        found.push_back(entry.path());
      }
    }
  } catch (const fs::filesystem_error& error) {
    throw Error(Fault::io, "cannot list all of " + folder.string() + ": " + error.code().message());
  }
  std::ranges::sort(found);
  for (Path& path : found) {
    files.push_back({std::move(path), true});
  }
}

}  // namespace

std::vector<FoundFile> find_files(std::span<const std::string> paths) {
  std::vector<FoundFile> files;
  for (const std::string& path : paths) {
    if (std::error_code ignored; path != "-" && fs::is_directory(path, ignored)) {
      add_folder(path, files);
    } else {
      files.push_back({path});
    }
  }
  return files;
}

std::string without_numbers(std::string name) {
  constexpr size_t kLeastDigits = 5;
  for (size_t at = 0; at < name.size(); ++at) {
    const size_t end = std::min(name.find_first_not_of("0123456789", at), name.size());
    if (end - at >= kLeastDigits) {
      name.erase(at, end - at);
    }
  }
  return name;
}

Path folder_of(const Path& path) { return path.has_parent_path() ? path.parent_path() : "."; }

std::optional<struct stat> status_of(const Path& path) {
  struct stat status{};
  if (lstat(path.c_str(), &status) == 0) {
    return status;
  }
  if (errno != ENOENT) {
    throw_errno("examine " + path.string());
  }
  return std::nullopt;
}

std::vector<std::string> list_folder(FileSystem& files, const Path& folder, size_t limit) {
  const Descriptor opened(files, files.open(folder, O_RDONLY | O_DIRECTORY, 0));
  std::vector<std::string> names;
  Buffer entries(32 * kKiB);
  for (ssize_t size = 1; size != 0 && names.size() < limit;) {
    size = opened.number() < 0 ? -1 : files.getdents64(opened.number(), entries);
    if (size < 0) {
      throw_errno("list " + folder.string());
    }
    for (size_t at = 0; std::cmp_less(at, size);
         at += load<u16, std::endian::native>(&entries[at + offsetof(dirent64, d_reclen)])) {
      const std::string_view name = as_chars(&entries[at + offsetof(dirent64, d_name)]);
      if (name != "." && name != "..") {
        names.emplace_back(name);
      }
    }
  }
  return names;
}

void sync_folder(FileSystem& files, const Path& folder) {
  const Descriptor opened(files, files.open(folder, O_RDONLY | O_DIRECTORY, 0));
  // EINVAL comes from file systems whose folders need no syncing.
  if (opened.number() < 0 || (files.fsync(opened.number()) != 0 && errno != EINVAL)) {
    throw_errno("sync the folder " + folder.string());
  }
}

Path make_subfolder(FileSystem& files, const Path& folder) {
  struct stat parent{};
  if (stat(folder_of(folder).c_str(), &parent) != 0) {
    throw_errno("create " + folder.string());
  }
  const mode_t mode = parent.st_mode & (S_ISGID | S_ISVTX | S_IRWXU | S_IRWXG | S_IRWXO);
  if (files.mkdir(folder, mode) == 0) {
    const Descriptor made(files, files.open(folder, O_RDONLY | O_DIRECTORY | O_NOFOLLOW, 0));
    adopt_owner(made.number(), parent);
    fchmod(made.number(), mode);
    sync_folder(files, folder_of(folder));
  } else if (errno != EEXIST) {
    throw_errno("create " + folder.string());
  }
  return folder;
}

void make_folders(FileSystem& files, const Path& folder) {
  Path reached;
  for (const Path& part : folder) {
    reached /= part;
    if (std::error_code absent; fs::is_directory(reached, absent)) {
      continue;
    }
    if (files.mkdir(reached, S_IRWXU | S_IRWXG | S_IRWXO) != 0 && errno != EEXIST) {
      throw_errno("create " + reached.string());
    }
    sync_folder(files, folder_of(reached));
  }
}

bool rename_file(FileSystem& files, const Path& from, const Path& to, bool replace) {
  int result = files.renameat2(from, to, replace ? 0 : RENAME_NOREPLACE);
  // NFS cannot rename without replacing, but a new link fails just as well if the name is taken.
  if (result != 0 && !replace && (errno == EINVAL || errno == ENOSYS || errno == ENOTSUP)) {
    result = files.link(from, to);
    if (result == 0) {
      files.unlink(from);
    }
  }
  if (result != 0 && errno != EEXIST) {
    throw_errno("create " + to.string());
  }
  return result == 0;
}

void remove_file(FileSystem& files, const Path& path) {
  if (files.unlink(path) != 0 && errno != ENOENT) {
    throw_errno("remove " + path.string());
  }
}

Path keep_aside(FileSystem& files, const Path& path, const Path& folder) {
  Path target = folder / path.filename();
  for (unsigned number = 2; present(target); ++number) {
    target = folder / (path.filename().string() + "." + std::to_string(number));
  }
  // Another user's file may be renamed but not linked, and some file systems have no links.
  if (files.link(path, target) != 0 && (errno == EEXIST || files.renameat2(path, target, 0) != 0)) {
    throw_errno("keep " + path.string() + " as " + target.string());
  }
  sync_folder(files, folder);
  return target;
}

bool adopt_owner(int file, const struct stat& model) {
  return fchown(file, model.st_uid, model.st_gid) == 0 ||
         fchown(file, static_cast<uid_t>(-1), model.st_gid) == 0;
}

}  // namespace arclog
