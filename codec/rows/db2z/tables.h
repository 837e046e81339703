#pragma once

#include "codec/reader/reader.h"
#include "codec/rows/db2z/body_layout.h"
#include "codec/rows/db2z/row_decoder.h"
#include "codec/rows/dictionary_store.h"

namespace arclog::rows {

/// Turns logged rows into values, with the dictionary that was in force for each.
class Tables {
 public:
  /// The first compressed row makes it harvest `logs`, into `store` but not for good.
  Tables(const Catalog& catalog, const BodyLayout& layout, DictionaryStore& store,
         const reader::Logs& logs, FileSystem& files)
      : layout_(layout),
        store_(store),
        logs_(logs),
        files_(files),
        decoders_(catalog.tables().size()) {}

  [[nodiscard]] bool is_compressed(Bytes row) const {
    return row.size() > layout_.row_flags_at &&
           (row[layout_.row_flags_at] & layout_.compressed_flags) != 0;
  }
  /// None is Fault::damaged. `changed` is set if the last call for this partition gave another.
  const Dictionary& dictionary(const Table& table, u32 page, Lrsn lrsn, bool& changed);
  /// `row` has its header. A fault is Fault::damaged.
  void decode(const Table& table, Bytes row, const Dictionary* dictionary, Row& values);

 private:
  const BodyLayout& layout_;
  DictionaryStore& store_;
  const reader::Logs& logs_;
  FileSystem& files_;
  bool harvested_ = false;
  std::map<Partition, DictionaryStore::InForce> in_force_;
  std::map<u32, TextDecoder> texts_;
  std::vector<std::optional<RowDecoder>> decoders_;
  Buffer expanded_;
};

}  // namespace arclog::rows
