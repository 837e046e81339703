#pragma once

#include <optional>

#include "codec/base/file_system.h"

namespace arclog {

/// Fault::usage if a file that is read whole is past its limit.
void require_size(u64 size, u64 limit);

/// A file, a pipe or a device, open for reading. Its errors do not repeat its name.
class InputFile final : public Source {
 public:
  /// A missing file is Fault::absent.
  InputFile(FileSystem& files, const Path& path);
  /// Reads a standard stream, through a descriptor of its own.
  InputFile(FileSystem& files, int stream);

  size_t read(MutableBytes into) override;
  /// All that is left. More than `limit` bytes are Fault::usage.
  std::string read_all(size_t limit);
  /// The next bytes, which `read` will return again.
  Bytes peek(size_t size);

  /// Null unless this is a regular file, read from its start.
  [[nodiscard]] const RangeSource* ranges() const { return ranges_ ? &*ranges_ : nullptr; }
  /// The same, where any other kind of file is Fault::usage.
  [[nodiscard]] const RangeSource& regular() const;
  /// As it was when opened.
  [[nodiscard]] const struct stat& status() const { return status_; }
  [[nodiscard]] int descriptor() const { return file_.number(); }

  /// Throws if a regular file was written to since it was opened.
  void require_unchanged() const;
  /// Removes `path`, if it still names this file, unchanged.
  void remove(const Path& path);

 private:
  class Ranges final : public RangeSource {
   public:
    explicit Ranges(const InputFile& input) : input_(input) {}
    [[nodiscard]] u64 size() const override { return static_cast<u64>(input_.status_.st_size); }
    void read_at(u64 offset, MutableBytes into) const override;

   private:
    const InputFile& input_;
  };

  void examine();

  FileSystem& files_;
  Descriptor file_;
  struct stat status_{};
  std::optional<Ranges> ranges_;
  Buffer peeked_;
};

}  // namespace arclog
