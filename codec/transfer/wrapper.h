#pragma once

#include <string>
#include <vector>

#include "codec/base/io.h"

// The forms in which data sets leave the host. Damage in one is Fault::damaged.
namespace arclog::transfer {

/// The numbers are stored.
enum class Wrapper : u8 { none = 0, rdw = 1, bdw = 2, xmit = 3, aws = 4, het = 5 };
inline constexpr Wrapper kLastWrapper = Wrapper::het;

std::string_view to_string(Wrapper wrapper);

/// What a wrapper says of a data set.
struct Label {
  Wrapper wrapper = Wrapper::none;
  std::string name;    ///< A tape keeps only its last kTapeName characters.
  std::string volume;  ///< Of a labelled tape.
  bool part = false;   ///< The data set has other volumes too.

  static constexpr size_t kTapeName = 17;
  [[nodiscard]] bool name_may_be_cut() const { return !volume.empty() && name.size() == kTapeName; }
  friend bool operator==(const Label&, const Label&) = default;
};

struct DataSet {
  /// A place at which reading can start.
  struct Mark {
    u64 inner = 0;
    u64 outer = 0;
  };

  Label label;
  u64 size = 0;
  std::vector<Mark> marks;
};

/// Judged by a file's first kTelling bytes. Descriptor words count only around 4096-byte records,
/// and a HET file counts as AWS.
Wrapper wrapper_of(Bytes start);
inline constexpr size_t kTelling = 128;

/// Reads the file through. A tape's labels and marks are no data sets.
std::vector<DataSet> list_data_sets(const RangeSource& file, Wrapper wrapper);

/// A data set's records, end to end.
class Unwrapped final : public RangeSource {
 public:
  /// `file` must outlive this.
  Unwrapped(const RangeSource& file, DataSet data_set)
      : file_(file), data_set_(std::move(data_set)) {}

  [[nodiscard]] const Label& label() const { return data_set_.label; }
  [[nodiscard]] u64 size() const override { return data_set_.size; }
  void read_at(u64 offset, MutableBytes into) const override;

 private:
  const RangeSource& file_;
  DataSet data_set_;
};

}  // namespace arclog::transfer
