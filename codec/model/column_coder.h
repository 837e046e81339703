#pragma once

#include "codec/base/zstd.h"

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
  ColumnWriter(bool try_order_1, Arena& arena) : try_order_1_(try_order_1), arena_(arena) {}

  /// Small fields that are read in turn with the columns.
  Writer& notes() { return notes_; }
  void put_constant(u8 value);
  void put(Bytes column);
  /// Bytes that no coding would shrink.
  void put_bits(Bytes bits) { coded_.sized(bits); }

  /// Roughly the stored size so far.
  [[nodiscard]] size_t cost() const;
  void finish(const ZstdSetting& setting, Zstd& zstd, Writer& out);

 private:
  void put_sparse(Bytes column, u8 usual, size_t exceptions);
  /// Empty if that saves nothing.
  Bytes entropy_coded(Bytes column, u8 flags);

  bool try_order_1_;
  Arena& arena_;
  Writer notes_;
  Writer gaps_;
  Writer values_;
  Writer coded_;
};

class ColumnReader {
 public:
  /// `in` must outlive the reader and be followed by Arena::kSlack readable bytes.
  ColumnReader(Cursor& in, size_t limit, Workspace& workspace);

  Cursor& notes() { return notes_; }
  /// The result points into the stored bytes or the arena.
  Column get(size_t rows);
  void get_into(MutableBytes column);
  Bytes get_bits() { return coded_.sized(); }

 private:
  Column decode(u8 mode, MutableBytes column);

  Arena& arena_;
  Cursor notes_;
  Cursor gaps_;
  Cursor values_;
  Cursor coded_;
};

}  // namespace arclog::model
