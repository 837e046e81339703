#include "codec/rows/row_builder.h"

#include <fmt/format.h>

#include "codec/base/error.h"
#include "codec/rows/values.h"

namespace arclog::rows {

RowBuilder::RowBuilder(const Table& table, std::map<u32, TextDecoder>& decoders) : table_(table) {
  require(table.refusal.empty(), table.refusal.c_str());
  for (const Column& column : table.columns) {
    texts_.push_back(column.type == Type::text
                         ? &decoders.try_emplace(column.ccsid, column.ccsid).first->second
                         : nullptr);
  }
}

void RowBuilder::start(Row& row, size_t size) {
  row.cells.resize(texts_.size());
  row.text.resize(std::max(row.text.size(),
                           TextDecoder::kMostGrowth * size + kValueSlack * (texts_.size() + 1)));
  row_ = &row;
  column_ = 0;
  out_ = row.text.data();
}

void RowBuilder::fail() const {
  const Column& column = table_.columns[column_];
  throw Error(Fault::damaged,
              fmt::format("its column {} holds no valid {}", column.name, column.type_name));
}

void RowBuilder::misfit(size_t size) {
  throw Error(Fault::damaged,
              fmt::format("a row of {} bytes does not fit its columns in the catalog. If it was "
                          "altered, give each definition its range",
                          size));
}

}  // namespace arclog::rows
