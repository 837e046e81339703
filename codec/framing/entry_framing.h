#pragma once

#include <algorithm>
#include <functional>

#include "codec/framing/split_builder.h"

// Logs whose positions are not offsets in their files: each record, or page, states its own.
namespace arclog {

/// A record or a flaw, as a walk over a block finds it.
struct Walked {
  Bytes bytes;   ///< In one piece, as far as the window has it. Empty for a flaw.
  Rba position;  ///< Of a flaw: the first after the record before it.
  u32 offset = 0;
  u32 size = 0;  ///< In the file.
  Scanned::Kind kind = Scanned::Kind::whole;
  bool repeats = false;  ///< It was read already, as when two saved buffers overlap.
};

/// Tells the records that a file has twice, as where two exports overlap, from those that are out
/// of order. Of those before its own block it knows only the last.
class Repeats {
 public:
  using Mark = std::pair<Rba, u64>;  ///< A position, and whatever else identifies the record.

  /// Whether one that moves the log on may come now. `unproved` is carried from block to block.
  bool admits_new(const Mark& mark, bool& unproved) {
    seen_.push_back(mark);
    return !std::exchange(unproved, false);
  }
  /// The same for one that does not. An overlap that starts before the block must reach `last`.
  bool admits_old(const Mark& mark, const Mark& last, bool ends_file, bool& unproved) const {
    const bool is_inside = !seen_.empty() && mark.first >= seen_[0].first;
    unproved = !is_inside && mark != last;
    return is_inside ? has(mark) : !unproved || !ends_file;
  }
  [[nodiscard]] bool has_position(Rba position) const {
    return std::ranges::binary_search(seen_, position, {}, &Mark::first);
  }
  [[nodiscard]] bool has(const Mark& mark) const { return std::ranges::binary_search(seen_, mark); }

 private:
  std::vector<Mark> seen_;
};

class EntryFraming : public Framing {
 public:
  [[nodiscard]] u64 base() const final { return 0; }
  [[nodiscard]] unsigned doubt() const final { return 0; }
  [[nodiscard]] u32 page_size() const final { return 1; }
  [[nodiscard]] Scan scan(Bytes /*bytes*/, u64 /*base*/, Arena& /*arena*/) const final {
    return {};
  }

  /// What starts in its own block, in log order.
  [[nodiscard]] virtual std::vector<Walked> walk(const Window& window, Arena& arena) const = 0;
};

/// Splits a block in which records follow each other, with anything between them.
class RowOfRecords {
 public:
  static constexpr size_t kIdNumbers = 0;

  RowOfRecords(Bytes block, const Stream& stream, Arena& arena);

  SplitBuilder& builder() { return builder_; }
  /// Counts a record for the survey. `last` is the last position that it takes.
  void count(const LogRecord& record, u32 offset, Rba last);
  /// False for a record that runs past the block, or repeats. That travels as bytes.
  bool fits(const Walked& found, const Shape& shape, const LogRecord& record);
  void add_loose(u32 end, u64 time);
  Parsed finish(u64 time);

  /// Gives each record the offset at which the one before it ends. `id_of(record)` is for a new
  /// unit.
  static void place(Records& records, size_t size, size_t least_length,
                    const std::function<u64(u32, u64 number)>& id_of);

 private:
  Bytes block_;
  SplitBuilder builder_;
  std::vector<u64> begun_;
  std::optional<Rba> next_;
};

}  // namespace arclog
