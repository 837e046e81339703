#include "tools/vault/read_ahead.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "tools/vault/restore.h"
#include "tools/vault/stored.h"

namespace arclog::vault {

ReadAhead::ReadAhead(const Vault& vault, Path destination, WorkspacePool& pool)
    : vault_(vault),
      files_(vault.files()),
      destination_(std::move(destination)),
      folder_(folder_of(destination_) / fmt::format("{}ahead", kTemporaryPrefix)),
      pool_(pool) {}

bool ReadAhead::deliver(const std::string& name) try {
  const FileLock finished(files_, folder_ / name, FileLock::Mode::shared);
  const InputFile file(files_, folder_ / name);
  return file.status().st_uid == geteuid() &&
         holds_original(file, vault_.path_of(name), files_, pool_) &&
         files_.renameat2(folder_ / name, destination_, 0) == 0;
} catch (const Error&) {
  return false;
}

std::vector<std::string> ReadAhead::plan(const std::string& name, size_t count) try {
  std::optional<wal::SegmentName> segment = wal::SegmentName::parse(name);
  const u32 size =
      Stored::read(files_, vault_.path_of(name), "", pool_).summary.stream.segment_size;
  std::vector<std::string> wanted;
  while (segment && size != 0 && wanted.size() < count) {
    segment = wal::SegmentName::at(segment->timeline, segment->positions(size).last + 1, size);
    if (!present(vault_.path_of(segment->text()))) {
      break;
    }
    wanted.push_back(segment->text());
  }
  if (wanted.empty()) {
    clear();
    return {};
  }
  files_.mkdir(folder_, S_IRWXU);
  if (const auto own = status_of(folder_);
      !own || !S_ISDIR(own->st_mode) || own->st_uid != geteuid()) {
    return {};
  }
  for (const std::string& found : list_folder(files_, folder_)) {
    if (std::erase(wanted, found) == 0) {
      files_.unlink(folder_ / found);
    }
  }
  return wanted;
} catch (const Error&) {
  return {};
}

void ReadAhead::decode(const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    const Descriptor file(
        files_, files_.open(folder_ / name, O_WRONLY | O_CREAT | O_EXCL, S_IRUSR | S_IWUSR));
    if (file.number() < 0) {
      continue;
    }
    try {
      flock(file.number(), LOCK_EX);
      OutputFile out(files_, file.number());
      restore_file(files_, vault_.path_of(name), out, {pool_});
    } catch (const Error&) {
      files_.unlink(folder_ / name);
      return;
    }
  }
}

void ReadAhead::clear() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

}  // namespace arclog::vault
