#pragma once

#include "codec/base/input_file.h"
#include "codec/base/workers.h"
#include "codec/container/summary.h"
#include "codec/framing/framing.h"

namespace arclog {

inline constexpr std::string_view kArchiveSuffix = ".arcz";

struct FileInfo {
  container::Summary summary;
  u64 stored_size = 0;
  bool compressed = false;
  std::vector<std::string> problems;  ///< What `verify` found, in words.
  size_t block_size = 0;              ///< Of a compressed file, if only its summary was read.
};

/// The stretches of a log that did not parse, in words.
std::vector<std::string> describe_flaws(const container::Summary& summary);

/// What `compress` stores about the log in a wrapper. Nothing for any other file, a damaged
/// wrapper among them.
std::optional<container::Summary> look_inside(const RangeSource& file, const Workers& workers);

/// One file, plain or compressed, read the same way. Only one of its methods may be called, once.
class LogFile {
 public:
  /// Content tells the two kinds apart; a `name` that ends in .arcz only makes unknown content
  /// count as damage.
  LogFile(InputFile& input, std::string name, const Workers& workers);

  [[nodiscard]] bool compressed() const { return compressed_; }
  /// Whether it is compressed, starts like a log, has one in a wrapper, or is one that was sent
  /// wrongly. It may be called at any time.
  [[nodiscard]] bool recognised();

  /// Of a compressed file this reads only the summary, unless it comes through a pipe. Of a wrapper
  /// it describes the log inside. A TERSE file or a log that was sent as text is Fault::damaged.
  FileInfo describe();

  /// Reads all of it. The summary is empty if damage hides it.
  FileInfo verify();

  /// Writes the original bytes that lie in a range.
  void read(u64 offset, u64 length, Sink& out);

  /// The whole original. More than `limit` bytes are Fault::usage.
  std::string read_all(size_t limit);

  /// Writes the whole original, with every check that the file allows.
  container::Summary decompress(Source& counted, Sink& out);

 private:
  FileInfo read_through();
  FileInfo describe_plain(const ParseOptions& options);
  [[nodiscard]] bool starts_like_log();
  /// The damaged blocks, if the index is intact and shows any.
  std::vector<std::string> damage_by_index();

  InputFile& input_;
  std::string name_;
  Workers workers_;
  bool compressed_ = false;
};

}  // namespace arclog
