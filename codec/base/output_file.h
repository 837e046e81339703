#pragma once

#include <optional>

#include "codec/base/input_file.h"

namespace arclog {

/// Unfinished outputs have names that start with this.
inline constexpr std::string_view kTemporaryPrefix = ".arclog-";

enum class Durability : u8 {
  synced,   ///< If its folder cannot be synced, a new file is removed again.
  lasting,  ///< Synced, and never removed once it is visible, since others may count on it by then.
  cached,   ///< It appears whole, but need not outlive a crash.
};

/// A file that appears whole and durable, or not at all. Pipes and devices are written directly.
class OutputFile final : public Sink {
 public:
  /// Unless `replace` is set, an existing file is Fault::conflict, now or in `commit`.
  OutputFile(FileSystem& files, Path path, bool replace,
             Durability durability = Durability::synced);
  /// Writes to a standard stream, through a descriptor of its own.
  OutputFile(FileSystem& files, int stream);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile() override;

  void write(Bytes bytes) override;
  [[nodiscard]] u64 size() const { return written_; }

  /// Whether `commit` makes the data durable under a name.
  [[nodiscard]] bool durable() const { return !temporary_.empty(); }
  /// Whether writing here would overwrite or replace `input`.
  [[nodiscard]] bool is(const InputFile& input) const;

  /// Publishes the file. It takes the owner, permissions and times of `source`, as far as that
  /// opens it to no one new; with no such source it is private.
  void commit(const InputFile* source);
  /// Publishes a new version of `previous`, with its owner and permissions and today's date.
  void commit_in_place_of(const InputFile& previous);
  /// As `commit`, except that root gives the file to its folder's owner, who must go on using it.
  void commit_for_folder(const InputFile& source);
  /// Publishes a file that is no secret: whoever may write to its folder may write to it.
  void commit_shared();

 private:
  int open_path();
  void copy_access(const InputFile& source);
  void copy_attributes(const InputFile& source);
  void publish();
  void sync_name();

  FileSystem& files_;
  Path path_;
  bool replace_ = false;
  Durability durability_ = Durability::synced;
  Path temporary_;
  bool published_ = false;
  Descriptor file_;
  u64 written_ = 0;
};

}  // namespace arclog
