#include "codec/base/output_file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/random.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <array>
#include <cstdio>

#include "codec/base/error.h"
#include "codec/base/folder.h"

namespace arclog {
namespace {

constexpr const char* kAccessList = "system.posix_acl_access";
constexpr size_t kLargestAttribute = 64 * kKiB;

[[noreturn]] void throw_exists(const Path& path) {
  throw Error(Fault::conflict, path.string() + " already exists. Use -f to replace it");
}

/// Gives `to` the access list of `from`, or none if that has none.
bool copy_access_list(int from, int to) {
  const auto lacks_list = [] { return errno == ENODATA || errno == ENOTSUP; };
  if (fgetxattr(from, kAccessList, nullptr, 0) < 0) {
    // The folder's default list may have been inherited.
    return lacks_list() && (fremovexattr(to, kAccessList) == 0 || lacks_list());
  }
  Buffer list(kLargestAttribute);
  const ssize_t size = fgetxattr(from, kAccessList, list.data(), list.size());
  return size >= 0 && fsetxattr(to, kAccessList, list.data(), static_cast<size_t>(size), 0) == 0;
}

}  // namespace

OutputFile::OutputFile(FileSystem& files, Path path, bool replace, Durability durability)
    : files_(files),
      path_(std::move(path)),
      replace_(replace),
      durability_(durability),
      file_(files, open_path()) {}

OutputFile::OutputFile(FileSystem& files, int stream)
    : files_(files), path_("standard output"), file_(files, dup(stream)) {
  fcntl(file_.number(), F_SETPIPE_SZ, kMiB);  // Fewer wake-ups, if it is a pipe.
}

int OutputFile::open_path() {
  struct stat status{};
  const bool found = stat(path_.c_str(), &status) == 0;
  if (found && S_ISDIR(status.st_mode)) {
    throw Error(Fault::conflict, path_.string() + " is a folder");
  }
  // A disk holds data as a file does, so it too needs -f.
  const bool passes_through = found && (S_ISCHR(status.st_mode) || S_ISFIFO(status.st_mode));
  const bool direct = found && !S_ISREG(status.st_mode);
  if (!replace_ && !passes_through && lstat(path_.c_str(), &status) == 0) {
    throw_exists(path_);
  }
  u64 salt = 0;
  if (!direct && getrandom(&salt, sizeof salt, 0) >= 0) {
    temporary_ = folder_of(path_) / fmt::format("{}{:016x}.tmp", kTemporaryPrefix, salt);
  }
  const int file = direct ? files_.open(path_, O_WRONLY, 0) : files_.create_temporary(temporary_);
  if (file < 0) {
    throw_errno("create " + path_.string());
  }
  return file;
}

OutputFile::~OutputFile() {
  if (durable()) {
    if (!published_) {
      files_.unlink(temporary_);
    }
    files_.release_temporary(temporary_);
  }
}

bool OutputFile::is(const InputFile& input) const {
  struct stat status{};
  const int result = durable() ? stat(path_.c_str(), &status) : fstat(file_.number(), &status);
  return result == 0 && (S_ISREG(status.st_mode) || S_ISBLK(status.st_mode)) &&
         status.st_dev == input.status().st_dev && status.st_ino == input.status().st_ino;
}

void OutputFile::write(Bytes bytes) {
  if (!file_.write(bytes)) {
    throw_errno("write " + path_.string());
  }
  const u64 start = std::exchange(written_, written_ + bytes.size());
  if (durable() && durability_ != Durability::cached && written_ - start >= kMiB / 4) {
    // Starts the disk now, so that the final fsync has little left to wait for. It reports errors.
    sync_file_range(file_.number(), static_cast<off_t>(start), static_cast<off_t>(written_ - start),
                    SYNC_FILE_RANGE_WRITE);
  }
}

void OutputFile::copy_access(const InputFile& source) {
  const struct stat& wanted = source.status();
  const int file = file_.number();
  const bool same_group = adopt_owner(file, wanted);
  mode_t mode = wanted.st_mode & (S_IRWXU | S_IRWXG | S_IRWXO);
  if (!same_group) {
    // Another group's members and everyone else may have only what both had before.
    const bool has_list = fgetxattr(source.descriptor(), kAccessList, nullptr, 0) >= 0;
    const mode_t common = has_list ? 0 : mode & mode >> 3 & S_IRWXO;
    mode = (mode & S_IRWXU) | common << 3 | common;
  } else if (!copy_access_list(source.descriptor(), file)) {
    mode &= S_IRWXU;
  }
  // Where the file system refuses this, the file stays private.
  fchmod(file, mode);
}

void OutputFile::commit_in_place_of(const InputFile& previous) {
  copy_access(previous);
  commit(nullptr);
}

void OutputFile::copy_attributes(const InputFile& source) {
  copy_access(source);
  futimens(file_.number(), std::array{source.status().st_atim, source.status().st_mtim}.data());
}

void OutputFile::commit_for_folder(const InputFile& source) {
  copy_attributes(source);
  if (struct stat folder{};
      geteuid() == 0 && stat(folder_of(path_).c_str(), &folder) == 0 && folder.st_uid != 0) {
    std::ignore = fchown(file_.number(), folder.st_uid, static_cast<gid_t>(-1));
  }
  commit(nullptr);
}

void OutputFile::commit_shared() {
  if (struct stat folder{}; stat(folder_of(path_).c_str(), &folder) == 0) {
    adopt_owner(file_.number(), folder);
    fchmod(file_.number(),
           (folder.st_mode & (S_IWGRP | S_IWOTH)) | S_IWUSR | S_IRUSR | S_IRGRP | S_IROTH);
  }
  commit(nullptr);
}

void OutputFile::commit(const InputFile* source) {
  if (durable() && source != nullptr && S_ISREG(source->status().st_mode)) {
    copy_attributes(*source);
  }
  const bool synced = durable() && durability_ != Durability::cached;
  if ((synced && files_.fsync(file_.number()) != 0) || !file_.close()) {
    throw_errno("write " + path_.string());
  }
  if (durable()) {
    publish();
  }
  if (synced) {
    sync_name();
  }
}

void OutputFile::publish() {
  if (!rename_file(files_, temporary_, path_, replace_)) {
    throw_exists(path_);
  }
  published_ = true;
}

void OutputFile::sync_name() {
  try {
    sync_folder(files_, folder_of(path_));
  } catch (const Error&) {
    if (!replace_ && durability_ == Durability::synced) {
      files_.unlink(path_);
    }
    throw;
  }
}

}  // namespace arclog
