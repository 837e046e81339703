#pragma once

#include <optional>

#include "codec/base/checksum.h"
#include "codec/container/remains.h"

// Reed-Solomon parity over the bytes of an .arcz file, in a file of its own. docs/format.md
// describes it.
namespace arclog::container {

inline constexpr std::string_view kParitySuffix = ".parity";

struct ParityHeader {
  static constexpr size_t kSize = 44;
  static constexpr unsigned kMostPercent = 100;

  unsigned percent = 0;  ///< The parity's size against the file's.
  u64 stored_size = 0;   ///< Of the file that it protects.
  Digest digest{};       ///< Of that file's original.

  /// From either end of a parity file. A sound header of a newer version is thrown as an Error.
  static std::optional<ParityHeader> find(const RangeSource& parity);
};

void write_parity(const RangeSource& stored, const Digest& digest, unsigned percent, Sink& out);

/// Whether `parity` is just what `write_parity` gives for this file.
bool parity_is_sound(const RangeSource& parity, const RangeSource& stored, const Digest& digest);

/// A damaged file with all put right that its parity can. One thread may use it at a time.
class MendedRanges final : public RangeSource {
 public:
  MendedRanges(const RangeSource& damaged, const RangeSource& parity, const ParityHeader& header)
      : damaged_(damaged), parity_(parity), header_(header) {}

  [[nodiscard]] u64 size() const override { return header_.stored_size; }
  void read_at(u64 offset, MutableBytes into) const override;

 private:
  ForgivingRanges damaged_;
  ForgivingRanges parity_;
  ParityHeader header_;
  mutable std::optional<u64> stripe_;  ///< The one in `shards_`.
  mutable Buffer shards_;
};

}  // namespace arclog::container
