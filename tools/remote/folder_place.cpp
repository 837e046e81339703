#include <fcntl.h>
#include <fmt/format.h>

#include "codec/base/checksum.h"
#include "tools/remote/place.h"
#include "tools/vault/vault.h"

namespace arclog::remote {
namespace {

namespace fs = std::filesystem;

class FolderPlace final : public Place {
 public:
  FolderPlace(Path root, FileSystem& files) : root_(std::move(root)), files_(files) {}

  Listing list() override {
    Listing listing;
    for (Names folders(present(root_) ? 1 : 0); !folders.empty();) {
      const std::string folder = std::move(folders.back());
      folders.pop_back();
      for (const std::string& name : list_folder(files_, root_ / folder)) {
        if (add(folder + name, listing) && name != "lost+found" &&
            std::ranges::count(folder, '/') < kDeepest) {
          folders.push_back(folder + name + "/");
        }
      }
    }
    return listing;
  }

  Listing look(const Names& names) override {
    Listing listing;
    std::ranges::for_each(names, [&](const std::string& name) { add(name, listing); });
    return listing;
  }

  std::vector<bool> stage(std::span<const Upload> files, const std::string& folder) override {
    std::vector<Digest> digests;
    for (const Upload& file : files) {
      InputFile input(files_, file.path);
      OutputFile out(files_, with_folders(Path(folder) / file.name), true, Durability::cached);
      Hashing both(out);
      copy(input, both);
      out.commit_for_folder(input);
      digests.push_back(both.hasher.digest());
    }
    // Synced only now, so that the disk has many files to write at once.
    for (const Upload& file : files) {
      sync_file_range(InputFile(files_, root_ / folder / file.name).descriptor(), 0, 0,
                      SYNC_FILE_RANGE_WRITE);
    }
    std::vector<bool> matches;
    for (const Upload& file : files) {
      InputFile staged(files_, root_ / folder / file.name);
      if (files_.fsync(staged.descriptor()) != 0) {
        throw_errno("write " + (root_ / file.name).string());
      }
      // So that it is read from the disk or the server.
      posix_fadvise(staged.descriptor(), 0, 0, POSIX_FADV_DONTNEED);
      posix_fadvise(staged.descriptor(), 0, kMiB, POSIX_FADV_WILLNEED);
    }
    for (const Upload& file : files) {
      matches.push_back(digest(root_ / folder / file.name) == digests[matches.size()]);
    }
    return matches;
  }

  std::vector<bool> compare(std::span<const Upload> files) override {
    std::vector<bool> matches;
    for (const Upload& file : files) {
      matches.push_back(digest(root_ / file.name) == digest(file.path));
      // Whoever put it there may have died before it was durable.
      files_.fsync(InputFile(files_, root_ / file.name).descriptor());
    }
    return matches;
  }

  void move(const std::string& folder, const Names& names, bool replace) override {
    std::set<Path> changed;
    for (const std::string& name : names) {
      if (rename_file(files_, root_ / folder / name, with_folders(name), replace)) {
        changed.insert(folder_of(root_ / name));
      }
    }
    std::ranges::for_each(changed, [&](const Path& it) { sync_folder(files_, it); });
  }

  void remove(const Names& names) override {
    std::ranges::for_each(names,
                          [&](const std::string& name) { remove_file(files_, root_ / name); });
  }

  void purge(const std::string& folder) override {
    std::error_code left;
    fs::remove_all(root_ / folder, left);
  }

  void examine(const std::string& name,
               const std::function<void(FileSystem&, const Path&)>& use) override {
    use(files_, root_ / name);
  }

 private:
  /// A staged dictionary of a source lies deepest.
  static constexpr int kDeepest = 6;

  struct Hashing final : Sink {
    explicit Hashing(Sink& to) : out(to) {}
    void write(Bytes bytes) override {
      hasher.write(bytes);
      out.write(bytes);
    }
    Sink& out;
    Hasher hasher;
  };

  /// True for a folder.
  bool add(const std::string& name, Listing& listing) const {
    struct stat status{};
    if (stat((root_ / name).c_str(), &status) != 0 && errno != ENOENT) {
      throw_errno("examine " + (root_ / name).string());
    }
    if (S_ISREG(status.st_mode)) {
      listing[name] = {static_cast<u64>(status.st_size),
                       fmt::format("{}.{}", status.st_mtim.tv_sec, status.st_mtim.tv_nsec)};
    }
    return S_ISDIR(status.st_mode);
  }

  Digest digest(const Path& path) {
    return concerning(path, [&] {
      InputFile input(files_, path);
      return digest_of(input);
    });
  }

  Path with_folders(const Path& name) {
    if (!present(folder_of(root_ / name))) {
      if (!present(folder_of(root_))) {
        throw Error(Fault::io, "there is no folder " + folder_of(root_).string());
      }
      make_folders(files_, root_);
      Path folder = root_;
      for (const Path& part : name.parent_path()) {
        folder = make_subfolder(files_, folder / part);
      }
    }
    return root_ / name;
  }

  Path root_;
  FileSystem& files_;
};

}  // namespace

std::unique_ptr<Place> open_folder(const Path& folder, FileSystem& files) {
  return std::make_unique<FolderPlace>(folder, files);
}

}  // namespace arclog::remote
