#pragma once

#include "codec/framing/framing.h"

namespace arclog {

/// The flag of a loose record, in every framing.
inline constexpr u8 kLoose = 0x80;
/// A loose record's flag: positions jump after it, by the next number of list kJumpNumbers.
inline constexpr u8 kJumps = 0x01;
inline constexpr size_t kJumpNumbers = 3;

/// Numbers keys from 0 as they first appear. The caller keeps them, by number.
class Numbering {
 public:
  /// `matches(n)` says whether number n has the key; `hash_of(n)` gives that key's hash. A new key
  /// gets the next number.
  u32 number(u64 hash, auto matches, auto hash_of) {
    size_t slot = hash_bits(hash, bits_);
    for (; slots_[slot] != kFree; slot = (slot + 1) & (slots_.size() - 1)) {
      if (matches(slots_[slot])) [[likely]] {
        return slots_[slot];
      }
    }
    if (size_t{count_} * 4 > slots_.size()) [[unlikely]] {
      bits_ += 2;
      slots_.assign(size_t{1} << bits_, kFree);
      for (u32 known = 0; known < count_; ++known) {
        slots_[free_slot(hash_of(known))] = known;
      }
      slot = free_slot(hash);
    }
    return slots_[slot] = count_++;
  }

 private:
  static constexpr u32 kFree = ~0U;

  [[nodiscard]] size_t free_slot(u64 hash) const {
    size_t slot = hash_bits(hash, bits_);
    while (slots_[slot] != kFree) {
      slot = (slot + 1) & (slots_.size() - 1);
    }
    return slot;
  }

  unsigned bits_ = 12;
  std::vector<u32> slots_ = std::vector<u32>(size_t{1} << bits_, kFree);
  u32 count_ = 0;
};

/// Collects a block's records for the model and for the survey. Each framing's `parse` drives one.
class SplitBuilder {
 public:
  struct Unit {
    u32 first_offset = 0;
    u64 last_position = 0;  ///< For the framing's use.
    bool ends = false;
    bool stray = false;
  };

  /// `least_length` is that of a record, and `page_size` the least distance between two faults.
  SplitBuilder(Bytes block, size_t least_length, size_t page_size, Arena& arena);

  Split& split() { return parsed_.split; }
  Records& records() { return parsed_.split.records; }
  Survey& survey() { return parsed_.survey; }
  /// Where the last record added ends in the block.
  [[nodiscard]] u32 end() const { return end_; }

  /// Notes that later pages lie `shift` from the positions that the block's base gives them, as
  /// they do after a lost page. Their records are modelled, but are not counted as part of the log.
  void jump_to(u64 shift) { shift_ = shift; }
  [[nodiscard]] bool astray() const { return shift_ != 0; }
  /// If so, a loose record must come before the next one.
  [[nodiscard]] bool jump_is_due() const { return shift_ != stored_shift_; }
  /// The position of an offset, as a decoder knows it at this point.
  [[nodiscard]] u64 position(u32 offset) const {
    return parsed_.split.records.base + stored_shift_ + offset;
  }

  /// The number of the unit of the record about to be added. `on_new` runs if it is a new one.
  u32 unit_number(u64 id, u32 offset, auto on_new) {
    std::vector<u64>& ids = records().unit_ids;
    const u32 number = unit_numbers_.number(
        id, [&](u32 known) { return ids[known] == id; }, [&](u32 known) { return ids[known]; });
    if (number == ids.size()) {
      ids.push_back(id);
      units_.push_back({.first_offset = offset, .stray = astray()});
      on_new();
    }
    return number;
  }
  Unit& unit(u32 number) { return units_[number]; }

  /// Adds a record that lies from `offset` to `end` in the block. `shape.count` is ignored.
  void add(const u8* data, u32 offset, u32 end, const Shape& shape, u32 unit, u64 time, u8 flags) {
    std::vector<Shape>& shapes = split().shapes;
    const u32 number = shape_numbers_.number(
        hash(shape),
        [&](u32 known) {
          const Shape& other = shapes[known];
          return ((other.object ^ shape.object) | (other.type ^ shape.type) |
                  (other.length ^ shape.length) | static_cast<u8>(other.form ^ shape.form)) == 0;
        },
        [&](u32 known) { return hash(shapes[known]); });
    if (number == shapes.size()) {
      shapes.push_back(shape);
    }
    ++shapes[number].count;
    shapes[number].strays += astray() ? 1U : 0U;
    units_[unit].ends |= shape.closes && !astray();
    Records& all = records();
    if (all.count == capacity_) [[unlikely]] {
      grow();
    }
    const u32 index = all.count++;
    split().data[index] = data;
    split().shape_of[index] = number;
    all.offsets[index] = offset;
    all.lengths[index] = shape.length;
    all.units[index] = unit;
    all.times[index] = time;
    all.flags[index] = flags;
    end_ = end;
  }

  /// Adds what is no whole record of the log, so that the survey does not count it.
  void add_piece(const u8* data, u32 offset, u32 end, const Shape& shape, u32 unit, u64 time,
                 u8 flags) {
    add(data, offset, end, shape, unit, time, flags);
    split().shapes[split().shape_of[records().count - 1]].strays += astray() ? 0U : 1U;
  }

  /// Adds the bytes from `end()` up to `offset` as a loose record, in the unit with id 0.
  void add_loose(u32 offset, u64 time, auto on_new_unit) {
    const Shape shape{.length = offset - end_};
    const u32 unit = unit_number(0, end_, on_new_unit);
    add(&block_[end_], end_, offset, shape, unit, time, jump_is_due() ? kLoose | kJumps : kLoose);
    if (jump_is_due()) {
      records().numbers[kJumpNumbers].push_back(zigzag(shift_ - stored_shift_));
      stored_shift_ = shift_;
    }
  }

  /// Counts a record that travels inside a loose one, or in pieces.
  void count_loose(const Shape& shape, const UnitSighting& unit);
  /// Notes that a unit ends with a record of another.
  void end_unit(u64 id) { later_units_.push_back({.id = id, .begins = true, .ends = true}); }

  /// Notes a page that is part of the log, which reaches to offset `last`.
  void cover(u32 offset, u64 last);
  /// Notes a page that is no part of the log. Unless it is blank, that is a flaw.
  void skip_page(u32 offset, u32 size);
  void flaw(u32 offset, u32 size);

  /// Where the block's trailing zeros start. A decoder supplies them, so they need no record.
  [[nodiscard]] u32 content_end() const;

  /// `type_mask` keeps the bits of a shape's type that are the record's type. `begins(id, offset)`
  /// says whether a unit begins with its first record here.
  Parsed finish(u32 type_mask, auto begins) {
    for (size_t number = 0; number < units_.size(); ++number) {
      if (const u64 id = records().unit_ids[number]; id != 0 && !units_[number].stray) {
        const Unit& unit = units_[number];
        survey().units.push_back({id, unit.first_offset, begins(id, unit.first_offset), unit.ends});
      }
    }
    return finish_tallies(type_mask);
  }

 private:
  static u64 hash(const Shape& shape) {
    return shape.object * 0xD6E8FEB86659FD93ULL + (u64{shape.type} << 20) + shape.length;
  }
  Parsed finish_tallies(u32 type_mask);
  void grow();

  /// Room for the most records would cost page faults in every block, so there is less at first.
  static constexpr size_t kUsualLeastLength = 60;

  Bytes block_;
  Arena& arena_;
  size_t most_;
  size_t capacity_;
  Parsed parsed_;
  u32 end_ = 0;
  u64 shift_ = 0;
  u64 stored_shift_ = 0;
  Numbering unit_numbers_;
  Numbering shape_numbers_;
  std::vector<Unit> units_;
  std::vector<Shape> loose_shapes_;
  std::vector<UnitSighting> later_units_;
};

/// Hands out one of `Records::numbers` in turn.
class NumberQueue {
 public:
  explicit NumberQueue(std::span<const u64> numbers) : rest_(numbers) {}

  u64 next() {
    require(!rest_.empty(), "a record lacks a number that it needs");
    const u64 number = rest_.front();
    rest_ = rest_.subspan(1);
    return number;
  }

 private:
  std::span<const u64> rest_;
};

/// How far positions jump after a loose record.
inline u64 jump_after(u8 flags, NumberQueue& jumps) {
  return (flags & kJumps) != 0 ? unzigzag(jumps.next()) : 0;
}

}  // namespace arclog
