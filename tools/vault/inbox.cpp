#include "tools/vault/inbox.h"

#include <fcntl.h>
#include <fmt/ranges.h>
#include <linux/magic.h>
#include <poll.h>
#include <sys/inotify.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <csignal>

#include "bsds/names.h"
#include "bsds/text.h"
#include "tools/vault/luw_logs.h"

namespace arclog::vault {
namespace {

using namespace std::chrono_literals;

/// How long a file of unknown origin must be unchanged, if its writers show and if they do not.
constexpr auto kShortRest = 2s;
constexpr auto kLongRest = 60s;
constexpr auto kRetry = 30s;
constexpr std::string_view kUnfinished = "unfinished";

bool is_temporary(const std::string& name) {
  constexpr std::array kSigns{".TMP", "_TMP", ".TEMP", "_TEMP", ".PART", ".FILEPART", "~"};
  const std::string upper = upper_case(name);
  // A data set's own qualifiers may be anything.
  const std::optional<bsds::DataSetName> own = bsds::DataSetName::parse(upper);
  return name[0] == '.' || upper.starts_with("TMP.") ||
         (!(own && (own->is_archive() || own->numbered('B'))) &&
          std::ranges::any_of(kSigns, [&](const char* sign) { return upper.contains(sign); }));
}

/// Null if the system will not say, as for another user's file.
std::optional<bool> has_writer(FileSystem& files, const Path& path) {
  const Descriptor file(files, files.open(path, O_RDONLY | O_NONBLOCK | O_NOFOLLOW, 0));
  // A writer that comes during the lease raises a signal. This one is ignored.
  if (file.number() < 0 || fcntl(file.number(), F_SETSIG, SIGURG) != 0) {
    return std::nullopt;
  }
  if (fcntl(file.number(), F_SETLEASE, F_RDLCK) == 0) {
    return false;
  }
  return errno == EAGAIN ? std::optional(true) : std::nullopt;
}

}  // namespace

Inbox::Inbox(FileSystem& files, Path folder)
    : files_(files),
      folder_(std::move(folder)),
      events_(files, inotify_init1(IN_NONBLOCK | IN_CLOEXEC)) {
  struct statfs disk{};
  if (events_.number() < 0 || statfs(folder_.c_str(), &disk) != 0 ||
      inotify_add_watch(events_.number(), folder_.c_str(),
                        IN_ONLYDIR | IN_CREATE | IN_MODIFY | IN_MOVED_TO | IN_EXCL_UNLINK) < 0) {
    throw_errno("watch " + folder_.string());
  }
  constexpr std::array<u32, 5> kRemote{NFS_SUPER_MAGIC, CIFS_SUPER_MAGIC, SMB2_SUPER_MAGIC,
                                       CEPH_SUPER_MAGIC, FUSE_SUPER_MAGIC};
  remote_ = std::ranges::contains(kRemote, static_cast<u32>(disk.f_type));
}

void Inbox::read_events() {
  Buffer bytes(64 * kKiB);
  for (ssize_t size = 0; (size = ::read(events_.number(), bytes.data(), bytes.size())) > 0;) {
    inotify_event event{};
    for (size_t at = 0; std::cmp_less(at, size); at += sizeof event + event.len) {
      std::memcpy(&event, &bytes[at], sizeof event);
      if (event.len == 0) {
        continue;
      }
      Entry& entry = entries_[as_chars(&bytes[at + sizeof event])];
      if ((event.mask & IN_MODIFY) == 0) {
        // Some servers rename by making a link, which shows only as a new file.
        entry = {(event.mask & IN_MOVED_TO) != 0 ? Origin::renamed : Origin::unknown};
      } else if (entry.origin != Origin::renamed) {
        entry.origin = Origin::written;
      }
    }
  }
}

Inbox::Look Inbox::look() {
  read_events();
  for (std::string& name : list_folder(files_, folder_)) {
    entries_.try_emplace(std::move(name));
  }
  for (std::string& name : list_disk_tree(folder_)) {
    entries_.try_emplace(std::move(name));
  }
  Look look;
  for (auto it = entries_.begin(); it != entries_.end();) {
    const std::optional<struct stat> status = status_of(folder_ / it->first);
    if (!status || !S_ISREG(status->st_mode) || is_temporary(Path(it->first).filename()) ||
        is_active_log(folder_ / it->first)) {
      it = entries_.erase(it);
      continue;
    }
    Entry& entry = it->second;
    const std::tuple state(status->st_ino, status->st_size, status->st_ctim.tv_sec,
                           status->st_ctim.tv_nsec);
    if (std::exchange(entry.state, state) != state) {
      entry.since = Clock::now();
    }
    judge(it++->first, entry, look);
  }
  return look;
}

void Inbox::judge(const std::string& name, Entry& entry, Look& look) const {
  const Path path = folder_ / name;
  const Clock::duration rest = Clock::now() - entry.since;
  if (entry.origin == Origin::written_and_told || Clock::now() < entry.not_before) {
    return;
  }
  const std::optional<bool> writer = remote_ ? std::nullopt : has_writer(files_, path);
  if (writer.value_or(false)) {
    return;
  }
  const bool rested = rest >= (writer ? kShortRest : kLongRest);
  // A note makes the refusal outlast this process.
  const std::string note = fmt::format("{}", fmt::join(entry.state, " "));
  const Path notes = folder_ / kOwnFolder / kUnfinished;
  if ((entry.origin == Origin::written && rested) ||
      (entry.origin == Origin::unknown && read_note(files_, notes / name) == note)) {
    entry.origin = Origin::written_and_told;
    look.misplaced.push_back(path);
    write_note(files_, own_folder(files_, folder_, kUnfinished) / name, note, true);
  } else if (entry.origin == Origin::renamed || rested) {
    files_.unlink(notes / name);
    look.ready.push_back(path);
  } else {
    look.settling = true;
  }
}

void Inbox::wait(bool settling) const {
  pollfd wanted{events_.number(), POLLIN, 0};
  if (poll(&wanted, 1, settling ? 250 : 2000) > 0) {
    poll(nullptr, 0, 20);  // A transfer under way has an event for each write.
  }
}

void Inbox::postpone(const Path& path) {
  entries_[path.lexically_relative(folder_)].not_before = Clock::now() + kRetry;
}

Path Inbox::set_aside(const Path& path) {
  Path target = keep_aside(files_, path, make_subfolder(files_, folder_ / kRejected));
  if (std::error_code moved; std::filesystem::equivalent(path, target, moved)) {
    remove_file(files_, path);
  }
  return target;
}

}  // namespace arclog::vault
