#pragma once

#include "codec/base/cursor.h"

// A data page as bufpage.h and itemid.h lay it out, and the script that stands for its line
// pointers once its items have become records of their own.
namespace arclog::wal {

enum DataPageField : u8 {
  kLower = 12,
  kUpper = 14,
  kSpecial = 16,
  kSizeAndVersion = 18,
  kDataPageHeader = 24,
};

inline constexpr u32 kPointerSize = 4;

struct LinePointer {
  u32 offset = 0;
  u32 state = 0;
  u32 length = 0;

  static LinePointer at(const u8* bytes) {
    const auto word = load_little<u32>(bytes);
    return {word & 0x7FFF, word >> 15 & 3, word >> 17};
  }
  void store(u8* bytes) const { store_little<u32>(bytes, offset | state << 15 | length << 17); }
  /// Of the item, with its padding.
  [[nodiscard]] u32 size() const { return (length + 7) / 8 * 8; }
};

/// An image lacks the free space from `lower` to `upper`.
struct DataPage {
  explicit DataPage(const u8* header)
      : lower(load_little<u16>(header + kLower)),
        upper(load_little<u16>(header + kUpper)),
        special(load_little<u16>(header + kSpecial)) {}

  [[nodiscard]] bool ordered() const {
    return kDataPageHeader <= lower && lower <= upper && upper <= special &&
           lower % kPointerSize == 0;
  }
  [[nodiscard]] u32 pointers() const { return (lower - kDataPageHeader) / kPointerSize; }
  /// The line pointers and the items, which follow the header in an image.
  [[nodiscard]] u32 body_size() const { return lower - kDataPageHeader + special - upper; }
  [[nodiscard]] bool holds(u32 offset, u32 size) const {
    return offset >= upper && offset <= special && size <= special - offset;
  }
  [[nodiscard]] u32 in_body(u32 offset) const { return lower - kDataPageHeader + offset - upper; }

  u32 lower;
  u32 upper;
  u32 special;
};

enum ItemStep : u8 {
  kBelowPacked,
  kBelowAdded,
  kElsewhere,  ///< A number says where.
  kRepeatBelowPacked,
  kRepeatBelowAdded,
  kRepeatInPlace,
  kNoItem,
  kSeek,
};

/// A script has one for each line pointer.
struct ScriptByte {
  u32 step = 0;
  u32 state = 0;
  u32 padding = 0;

  static ScriptByte of(u32 byte) { return {byte & 7, byte >> 3 & 3, byte >> 5}; }
  [[nodiscard]] u8 byte() const { return static_cast<u8>(step | state << 3 | padding << 5); }
};

/// A page fills downward. Compacting it packs its items in the order of their line pointers, and
/// those that are added later lie below them.
struct Fronts {
  u32 packed = 0;
  u32 added = 0;

  void note(u32 offset, u32 size) { (offset + size == packed ? packed : added) = offset; }

  /// An item's place as a number, which is smaller where all items have one size.
  [[nodiscard]] u64 distance(u32 offset, u32 size) const {
    const u64 gap = u64{packed} - offset;
    return offset < packed && gap % size == 0 ? gap / size * 2 : u64{offset} / 8 * 2 + 1;
  }
  [[nodiscard]] u32 offset(u64 distance, u32 size) const {
    return static_cast<u32>(distance % 2 == 0 ? packed - distance / 2 * size : distance / 2 * 8);
  }
};

/// An item of an earlier image in the block, which a later one may repeat.
struct SeenItem {
  const u8* data;
  u32 size;
  u32 offset;
};

}  // namespace arclog::wal
