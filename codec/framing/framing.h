#pragma once

#include <memory>

#include "codec/base/cursor.h"
#include "codec/base/records.h"
#include "codec/framing/log_record.h"

namespace arclog {

/// A block and the bytes that follow it, so that a record which crosses its end can be described.
/// Arena::kSlack bytes after those must be readable.
struct Window {
  static constexpr size_t kLookahead = 64 * kKiB;

  Bytes bytes;
  size_t size = 0;          ///< Of the block alone.
  u64 offset = 0;           ///< Of the block in its input.
  bool reaches_end = true;  ///< Whether nothing follows the bytes.

  [[nodiscard]] Bytes block() const { return bytes.first(size); }
};

struct ParseOptions {
  bool check = false;      ///< Whether a record that fails a checksum of the log's own is a flaw.
  bool for_model = false;  ///< Whether the split is wanted, and not only the survey.
};

/// Names and values, for people.
using Findings = std::vector<std::pair<std::string, std::string>>;

struct Parsed {
  Split split;
  Survey survey;  ///< Its first tallies are those of the split's shapes, in their order.
};

/// How one block of a log is laid out: the seam behind which each log family lives.
///
/// A framing only proposes. `place` and `finish` need not undo `parse` exactly, because the encoder
/// runs them and stores whatever they get wrong.
class Framing {
 public:
  Framing() = default;
  Framing(const Framing&) = delete;
  Framing& operator=(const Framing&) = delete;
  virtual ~Framing() = default;

  /// Writes the format and the layout, for `load_framing`.
  virtual void save(Writer& out) const = 0;
  /// The low 8 bytes of the position of the block's first byte. They are a guess if unproved.
  [[nodiscard]] virtual u64 base() const = 0;

  /// The same layout for another block of the input, or null if it does not fit there.
  [[nodiscard]] virtual std::unique_ptr<Framing> follow(const Window& window) const = 0;
  /// How much of the layout is a guess. At 0 there is no more to learn.
  [[nodiscard]] virtual unsigned doubt() const = 0;

  [[nodiscard]] virtual Parsed parse(const Window& window, const ParseOptions& options,
                                     Arena& arena) const = 0;

  /// Fills in the offsets, base, byte order and unit ids, and checks that all fits in `size`.
  virtual void place(Records& records, size_t size) const = 0;
  /// Given each record in one piece at its offset, restores all that `parse` left out.
  virtual void finish(const Records& records, MutableBytes block, Arena& arena) const = 0;

  /// Of the pages or intervals that the log is made of.
  [[nodiscard]] virtual u32 page_size() const = 0;
  /// The records in any whole pages of the log. `base` is the low bytes of their position.
  [[nodiscard]] virtual Scan scan(Bytes bytes, u64 base, Arena& arena) const = 0;
  /// Fills in a record from its position and its bytes. False if those lack some of its header.
  /// It may narrow the bytes to the record proper.
  virtual bool describe(LogRecord& record) const = 0;
  /// What was learnt, with none of the log's data.
  [[nodiscard]] virtual Findings explain() const = 0;
};

/// Null if the block is no known log. `previous` is the framing of an earlier block, or null.
std::unique_ptr<Framing> detect_framing(const Window& window, const Framing* previous);

std::unique_ptr<Framing> load_framing(Bytes saved, u64 base);

}  // namespace arclog
