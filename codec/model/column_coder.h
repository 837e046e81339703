#pragma once

#include <optional>

#include "codec/base/zstd.h"
#include "codec/model/effort.h"
#include "codec/model/mixed_columns.h"

namespace arclog::model {

/// One byte of every row of a class.
struct Column {
  const u8* data = nullptr;  ///< Null if every row holds `value`.
  u8 value = 0;

  [[nodiscard]] bool constant() const { return data == nullptr; }
  [[nodiscard]] u8 operator[](size_t row) const { return constant() ? value : data[row]; }
};

/// What a sample of a column says about its values.
struct Histogram {
  explicit Histogram(Bytes column);

  u8 commonest = 0;
  size_t distinct = 0;
  size_t entropy_bytes = 0;
};

/// Stores each column in the cheapest of a few ways. Lengths are not stored: readers know them.
class ColumnWriter {
 public:
  ColumnWriter(const Effort& effort, size_t block_size, Workspace& workspace);

  /// Small fields that are read in turn with the columns.
  Writer& notes() { return notes_; }
  void put_constant(u8 value);
  void put(Bytes column);
  /// Bytes that no coding would shrink.
  void put_bits(Bytes bits) { coded_.sized(bits); }

  /// Roughly the stored size so far.
  [[nodiscard]] size_t cost() const;
  /// Writes the columns and the text, and returns the text's stored size.
  size_t finish(Bytes text, Writer& out);

 private:
  void put_sparse(Bytes column, u8 usual, size_t exceptions);
  /// False if another way is as good and faster.
  bool put_mixed(MixedColumns& mixed, Bytes column, const Histogram& histogram, size_t exceptions);
  /// Empty if that saves nothing.
  Bytes entropy_coded(Bytes column);

  const Effort& effort_;
  Zstd& zstd_;
  Arena& arena_;
  std::optional<MixedColumns> mixed_;
  Writer notes_;
  Writer gaps_;
  Writer values_;
  Writer coded_;
};

class ColumnReader {
 public:
  /// `in` must outlive the reader and be followed by Arena::kSlack readable bytes.
  ColumnReader(Cursor& in, size_t block_size, Workspace& workspace);

  Cursor& notes() { return notes_; }
  Cursor& text() { return text_; }
  /// The result points into the stored bytes or the arena.
  Column get(size_t rows);
  void get_into(MutableBytes column);
  Bytes get_bits() { return coded_.sized(); }

 private:
  Bytes decode(u8 mode, size_t rows);

  Arena& arena_;
  Cursor notes_;
  Cursor gaps_;
  Cursor values_;
  Cursor coded_;
  Cursor text_;
  std::optional<MixedColumns> mixed_;
};

}  // namespace arclog::model
