#pragma once

#include <fmt/format.h>

#include "codec/base/error.h"
#include "codec/base/file_lock.h"
#include "codec/base/folder.h"
#include "codec/base/output_file.h"
#include "codec/base/workers.h"

namespace arclog::vault {

inline constexpr std::string_view kMarker = "arclog-vault.json";

struct Settings {
  unsigned parity = 0;  ///< In percent, for every file that is stored. 0 for none.
};

/// A folder of .arcz files with a marker, or one source's subfolder of it.
class Vault {
 public:
  /// Returns false if it was a vault already. That keeps its settings unless some are given.
  static bool create(FileSystem& files, const Path& root, const std::optional<Settings>& settings);

  /// A missing marker is Fault::io. `source` is empty for the vault's own folder.
  Vault(FileSystem& files, Path root, std::string source);

  [[nodiscard]] FileSystem& files() const { return files_; }
  [[nodiscard]] const Path& root() const { return root_; }
  [[nodiscard]] const std::string& source() const { return source_; }
  [[nodiscard]] Path folder() const { return source_.empty() ? root_ : root_ / source_; }
  [[nodiscard]] const Settings& settings() const { return settings_; }
  /// Of the file that stores `name`. A name that could not be stored is Fault::usage.
  [[nodiscard]] Path path_of(std::string_view name) const;

  /// Throws unless the marker and the source's folder are there now.
  void require_mounted() const;
  /// Makes the source's folder, if the marker is there now.
  void prepare() const;
  /// Keeps out all others who replace or remove stored files, or add holds. Storing a new file and
  /// reading need no lock.
  [[nodiscard]] std::unique_ptr<FileLock> lock() const;

 private:
  FileSystem& files_;
  Path root_;
  std::string source_;
  Settings settings_;
};

/// Refuses what is no plain, visible file name. `what` is for the message.
void require_name(std::string_view name, std::string_view what);

/// Makes the hidden folder in `folder`, or a folder in that.
Path own_folder(FileSystem& files, const Path& folder, std::string_view inner = {});

/// A small file of arclog's own. Null if it is not there.
std::optional<std::string> read_note(FileSystem& files, const Path& path);
/// Returns false if it is there already and `replace` is not set.
bool write_note(FileSystem& files, const Path& path, std::string_view text, bool replace,
                Durability durability = Durability::lasting);

}  // namespace arclog::vault
