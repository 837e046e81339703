#include "tools/remote/shadow.h"

#include <fcntl.h>
#include <unistd.h>

#include <climits>

#include "bsds/values.h"
#include "codec/base/error.h"
#include "codec/base/folder.h"
#include "codec/base/output_file.h"
#include "codec/base/random_id.h"
#include "tools/remote/delivery.h"

namespace arclog::remote {
namespace {

namespace fs = std::filesystem;

/// A listing is not trusted to stay below its top.
bool is_plain(const Path& name) {
  return name.is_relative() && !name.string().contains('\0') &&
         !name.string().starts_with(kIncoming) && std::ranges::none_of(name, [](const Path& part) {
           return part == ".." || part == "." || part.empty() || part.string().size() > NAME_MAX;
         });
}

timespec time_of(std::string stamp) {
  if (const size_t point = stamp.find('.'); point != std::string::npos) {
    stamp.erase(point, stamp.find_first_not_of("0123456789", point + 1) - point);
  }
  return {std::chrono::floor<std::chrono::seconds>(bsds::parse_time(stamp).value_or(Time{}))
              .time_since_epoch()
              .count(),
          0};
}

}  // namespace

ShadowFiles::~ShadowFiles() {
  for (const Shadow& shadow : shadows_) {
    std::error_code left;
    fs::remove_all(shadow.root, left);
    real_.release_temporary(shadow.root);
  }
}

Path ShadowFiles::show(const Address& address, const Listing& listing, const Options& options) {
  std::string root = fs::canonical(fs::temp_directory_path()) / "arclog-remote-XXXXXX";
  if (mkdtemp(root.data()) == nullptr) {
    throw_errno("create " + root);
  }
  Shadow& shadow = shadows_.emplace_back(root, address, listing, options);
  real_.adopt_temporary(root);
  for (Path made; const auto& [name, entry] : listing) {
    if (!is_plain(name)) {
      continue;
    }
    const Path path = shadow.root / name;
    if (std::error_code taken; std::exchange(made, path.parent_path()) != path.parent_path()) {
      fs::create_directories(made, taken);
    }
    const Descriptor file(real_, real_.open(path, O_WRONLY | O_CREAT | O_EXCL, S_IRUSR | S_IWUSR));
    const timespec time = time_of(entry.stamp);
    if (file.number() < 0 || ftruncate(file.number(), static_cast<off_t>(entry.size)) != 0 ||
        futimens(file.number(), std::array{time, time}.data()) != 0) {
      throw_errno("create " + path.string());
    }
    const struct stat status = file.status();
    nodes_[{status.st_dev, status.st_ino}] = {&shadow, name, entry.size};
  }
  return shadow.root;
}

std::string ShadowFiles::shown(std::string text) const {
  for (const Shadow& shadow : shadows_) {
    const std::string label = shadow.cache.rclone().address().label();
    const std::string& root = shadow.root.native();
    for (size_t at = 0; (at = text.find(root, at)) != std::string::npos; at += label.size()) {
      text.replace(
          at, root.size() + (label.ends_with(':') && text[at + root.size()] == '/' ? 1 : 0), label);
    }
  }
  return text;
}

bool ShadowFiles::is_remote(const Path& path) const {
  return std::ranges::any_of(
      shadows_, [&](const Shadow& it) { return path.native().starts_with(it.root.native()); });
}

ShadowFiles::Node ShadowFiles::node_of(int file) {
  struct stat status{};
  fstat(file, &status);
  const std::lock_guard lock(mutex_);
  const auto found = nodes_.find({status.st_dev, status.st_ino});
  return found != nodes_.end() ? found->second : Node{};
}

ssize_t ShadowFiles::pread(int file, MutableBytes into, u64 offset) {
  const Node node = node_of(file);
  if (node.shadow == nullptr) {
    return real_.pread(file, into, offset);
  }
  into = into.first(std::min<u64>(into.size(), node.size - std::min(offset, node.size)));
  node.shadow->cache.read(node.name, offset, into);
  return std::ssize(into);
}

ssize_t ShadowFiles::read(int file, MutableBytes into) {
  if (node_of(file).shadow == nullptr) {
    return real_.read(file, into);
  }
  const ssize_t size = pread(file, into, static_cast<u64>(lseek(file, 0, SEEK_CUR)));
  lseek(file, size, SEEK_CUR);
  return size;
}

std::pair<const Rclone*, std::string> ShadowFiles::written(const Path& path) const {
  for (const Shadow& shadow : shadows_) {
    const std::string name = path.lexically_relative(shadow.root);
    if (shadow.writes_back && path.native().starts_with(shadow.root.native()) &&
        name != std::string(kOwnFolder) + "/lock" &&
        !path.filename().native().starts_with(kTemporaryPrefix)) {
      return {&shadow.cache.rclone(), name};
    }
  }
  return {};
}

void ShadowFiles::forget(const Path& path) {
  if (const std::optional<struct stat> status = status_of(path); status && status->st_nlink == 1) {
    const std::lock_guard lock(mutex_);
    nodes_.erase({status->st_dev, status->st_ino});
  }
}

int ShadowFiles::renameat2(const Path& from, const Path& to, unsigned flags) {
  const auto [rclone, name] = written(to);
  if (flags == 0) {
    forget(to);
  }
  const int result = real_.renameat2(from, to, flags);
  if (result == 0 && rclone != nullptr) {
    const std::unique_ptr<Place> place = open_rclone(rclone->address(), real_);
    if (deliver(*place, std::array{Upload{to, name}}, random_id(), true)[0].outcome !=
        Delivered::Outcome::there) {
      throw Error(Fault::io, "the new file did not arrive whole on the remote");
    }
  }
  return result;
}

int ShadowFiles::link(const Path& from, const Path& to) {
  if (const auto [rclone, name] = written(to); rclone != nullptr) {
    rclone->run(
        {{"copyto", rclone->address().at(written(from).second), rclone->address().at(name)}});
  }
  return real_.link(from, to);
}

int ShadowFiles::unlink(const Path& path) {
  if (const auto [rclone, name] = written(path); rclone != nullptr && present(path)) {
    open_rclone(rclone->address(), real_)->remove({name});
  }
  if (is_remote(path)) {
    forget(path);
  }
  return real_.unlink(path);
}

}  // namespace arclog::remote
