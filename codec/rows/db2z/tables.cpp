#include "codec/rows/db2z/tables.h"

#include <fmt/format.h>

#include "codec/rows/db2z/harvest.h"

namespace arclog::rows {

const Dictionary& Tables::dictionary(const Table& table, u32 page, Lrsn lrsn, bool& changed) {
  if (!std::exchange(harvested_, true)) {
    harvest(logs_, layout_, store_, false, files_);
  }
  const Partition partition{
      table.dbid, table.psid,
      static_cast<u16>(table.part_pages != 0 ? page / table.part_pages + 1 : 1)};
  DictionaryStore::InForce& known = in_force_[partition];
  if (lrsn >= known.until) {
    const std::vector<u16> parts = store_.parts(table.dbid, table.psid);
    require(
        table.part_pages != 0 || parts.empty() || parts.back() == 1,
        "its partitions have dictionaries of their own, so the catalog must give its PARTPAGES");
    const DictionaryStore::InForce found = store_.in_force(partition, lrsn);
    changed = known.dictionary != nullptr && known.dictionary != found.dictionary;
    known = found;
  }
  if (known.dictionary == nullptr) {
    throw Error(
        Fault::damaged,
        fmt::format("the row is compressed, and no dictionary is known for DBID {}, PSID {}, part "
                    "{} at LRSN {}. Add it with 'arclog dict add', and give --dictionaries",
                    table.dbid, table.psid, partition.part, to_string(lrsn)));
  }
  return *known.dictionary;
}

void Tables::decode(const Table& table, Bytes row, const Dictionary* dictionary, Row& values) {
  std::optional<RowDecoder>& known = decoders_[table.index];
  RowDecoder& decoder = known ? *known : known.emplace(table, texts_);
  require((row[layout_.row_flags_at] & layout_.huffman_flags) == 0,
          "the row is Huffman-coded, which arclog cannot expand");
  if (!is_compressed(row) || dictionary == nullptr) {
    return decoder.decode(row.subspan(layout_.row_header), values);
  }
  try {
    expanded_.clear();
    dictionary->expand(row.subspan(layout_.row_header), expanded_);
    decoder.decode(expanded_, values);
  } catch (const Error& error) {
    throw Error(
        Fault::damaged,
        fmt::format(
            "{}. The row is compressed, so the dictionary may be wrong, or the row Huffman-coded",
            error.what()));
  }
}

}  // namespace arclog::rows
