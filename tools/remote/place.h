#pragma once

#include <map>

#include "codec/base/file_system.h"
#include "codec/base/log_point.h"
#include "tools/remote/address.h"

namespace arclog::remote {

/// Where uploads wait until they are proved.
inline constexpr std::string_view kIncoming = ".arclog/incoming";

struct Entry {
  u64 size = 0;
  std::string stamp;  ///< It changes when the file does.
};
/// By the path below the top.
using Listing = std::map<std::string, Entry>;
using Names = std::vector<std::string>;

/// A local file, and its name at a place. The last parts of the two are the same.
struct Upload {
  Path path;
  std::string name;
};

/// The folder or remote that a target's vault is in. A failure is Fault::io.
class Place : public Interface {
 public:
  /// Nothing if the top is not there.
  virtual Listing list() = 0;
  /// Those of the names that are there.
  virtual Listing look(const Names& names) = 0;

  /// Copies files to their names below `folder`, and says for each whether the copy matches it.
  virtual std::vector<bool> stage(std::span<const Upload> files, const std::string& folder) = 0;
  /// The same for the files that have those names already.
  virtual std::vector<bool> compare(std::span<const Upload> files) = 0;
  /// From below `folder` to the top. Unless `replace` is set, one whose name is taken stays.
  virtual void move(const std::string& folder, const Names& names, bool replace) = 0;
  virtual void remove(const Names& names) = 0;
  /// With all that is in it, if it is there.
  virtual void purge(const std::string& folder) = 0;

  /// Lets `use` read one file.
  virtual void examine(const std::string& name,
                       const std::function<void(FileSystem&, const Path&)>& use) = 0;
};

std::unique_ptr<Place> open_folder(const Path& folder, FileSystem& files);
std::unique_ptr<Place> open_rclone(const Address& address, FileSystem& files);

inline std::unique_ptr<Place> open_place(const Address& address, FileSystem& files) {
  return address.is_remote() ? open_rclone(address, files) : open_folder(address.at(), files);
}

}  // namespace arclog::remote
