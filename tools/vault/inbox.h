#pragma once

#include <chrono>
#include <map>

#include "codec/base/folder.h"

namespace arclog::vault {

/// A folder into which senders rename finished files, or the root of a Db2 LUW archive tree.
///
/// A file that is seen to be renamed there is ready at once, and one that is seen to be written
/// under its name never is. Any other, such as one that was there first, must have been left alone
/// for a while. None is ready while a process on this host has it open for writing.
class Inbox {
 public:
  using Clock = std::chrono::steady_clock;
  static constexpr std::string_view kRejected = "rejected";

  Inbox(FileSystem& files, Path folder);

  struct Look {
    std::vector<Path> ready;      ///< By name.
    std::vector<Path> misplaced;  ///< Written in place and then left. Each is told of once.
    bool settling = false;        ///< Whether others will be ready if nothing more happens.
  };

  Look look();
  /// Until something happens in the folder, or it is time to look again.
  void wait(bool settling) const;
  /// Leaves a file out for a while, after a failure that may pass.
  void postpone(const Path& path);
  /// Moves a file to the subfolder for those that cannot be stored, and returns its new path.
  Path set_aside(const Path& path);

 private:
  enum class Origin : u8 { unknown, renamed, written, written_and_told };
  struct Entry {
    Origin origin = Origin::unknown;
    std::tuple<ino_t, off_t, time_t, long> state{};
    Clock::time_point since = Clock::now();  ///< When it was first seen in that state.
    Clock::time_point not_before{};
  };

  void read_events();
  void judge(const std::string& name, Entry& entry, Look& look) const;

  FileSystem& files_;
  Path folder_;
  Descriptor events_;
  bool remote_ = false;  ///< Other hosts' writers do not show.
  std::map<std::string, Entry> entries_;
};

}  // namespace arclog::vault
