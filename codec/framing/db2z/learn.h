#pragma once

#include <map>

#include "codec/framing/db2z/walker.h"

// Works out what IBM does not publish from what must hold in any valid log. Each step has a file.
namespace arclog::db2z {

/// What a step may have to guess, weighted by the harm of guessing wrong.
inline constexpr unsigned kNoPointer = 1;
inline constexpr unsigned kFewSpans = 2;
inline constexpr unsigned kNoLinks = 4;
inline constexpr unsigned kNoClock = 8;
inline constexpr unsigned kNoTrailerRba = 16;
inline constexpr unsigned kNoWholeRecords = 32;
inline constexpr unsigned kNoMarks = 64;
inline constexpr unsigned kMayBeAnotherLog = 128;

/// All that is known about one block.
struct Knowledge {
  Layout layout;
  std::optional<Rba> base;
  std::optional<u32> member;
  Place object_at;     ///< The four bytes of a data record that sort it with its like.
  unsigned doubt = 0;  ///< The sum of the guesses above that had to be made.
};

std::optional<Knowledge> learn(const Window& window);

/// The first steps: format, header size, marks and prefix.
std::optional<Knowledge> learn_segments(Bytes block);

/// Where the header's values lie. Links between records also give the base.
void learn_fields(std::span<const FoundRecord> records, Knowledge& known);

/// The trailer's fields, and the free space. The trailers' RBAs must agree with a known base.
void learn_trailer(std::span<const FoundRecord> records, Bytes block, Knowledge& known);

std::optional<PagePointer> learn_pointer(std::span<const FoundRecord> records, const Layout& layout,
                                         u64 base);

/// The half of the page key that is no page number.
Place learn_object(std::span<const FoundRecord> records, const Layout& layout);

/// The low bytes of the base on which neighbouring intervals' trailers agree.
std::optional<u64> base_in_trailers(const Layout& layout, u8 rba_at, Bytes block);

template <class T>
class Votes {
 public:
  void add(const T& value) {
    ++counts_[value];
    ++total_;
  }
  [[nodiscard]] size_t total() const { return total_; }

  /// The value with more than half of the votes.
  [[nodiscard]] std::optional<T> majority() const {
    for (const auto& [value, count] : counts_) {
      if (count * 2 > total_) {
        return value;
      }
    }
    return std::nullopt;
  }

 private:
  std::map<T, size_t> counts_;
  size_t total_ = 0;
};

}  // namespace arclog::db2z
