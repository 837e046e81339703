#include "codec/model/table.h"

#include <utility>

namespace arclog::model {

void Tables::add(const RowLayout& layout, bool closes, size_t rows) {
  require(rows != 0 && rows <= members_.size() - added_, "a class has a wrong number of rows");
  tables_.push_back({layout,
                     closes,
                     members_.subspan(added_, rows),
                     std::vector<Column>(kFirstRowColumn + layout.width()),
                     {}});
  added_ += rows;
}

void Tables::gather(const Table& table, size_t column, std::span<const u32> rows, u8* out) const {
  if (column >= kFirstRowColumn) {
    const Column source = table.columns[column];
    if (source.constant()) {
      std::fill_n(out, rows.size(), source.value);
    } else {
      std::ranges::transform(rows, out, [data = source.data](u32 row) { return data[row]; });
    }
    return;
  }
  const size_t width = column < kLength ? 8 : 4;
  const size_t shift = 8 * (step() > 0 ? column % width : width - 1 - column % width);
  const auto derive = [&, members = table.members.data()](auto value_of) {
    std::ranges::transform(rows, out, [=](u32 row) {
      return static_cast<u8>(value_of(members[row].record) >> shift);
    });
  };
  const Records& all = records_;
  if (column < kTime) {
    derive([base = all.base, offsets = all.offsets](u32 record) { return base + offsets[record]; });
  } else if (column < kUnitId) {
    derive([times = all.times](u32 record) { return times[record]; });
  } else if (column < kLength) {
    derive(
        [ids = all.unit_ids.data(), units = all.units](u32 record) { return ids[units[record]]; });
  } else if (column < kTextSize) {
    derive([lengths = all.lengths](u32 record) { return lengths[record]; });
  } else {
    derive([lengths = all.lengths, layout = table.layout](u32 record) {
      return layout.text_size(lengths[record]);
    });
  }
}

void link_units(Tables& tables, Bytes class_of, Bytes slot_of) {
  struct Progress {
    Member* members;
    u32 row;
    std::array<u8, kUnitLinks> unit_classes;
  };
  std::vector<Progress> classes;
  for (Table& table : tables) {
    classes.push_back({table.members.data(), 0, table.plan.unit_classes});
  }
  const Arena::Scope scope(tables.arena());
  const size_t stride = tables.size();
  const std::span<u32> latest = tables.arena().filled<u32>(256 * stride, 0);
  for (size_t record = 0; record < class_of.size(); ++record) {
    const u8 id = class_of[record];
    Progress& progress = classes[id];
    u32* of_unit = &latest[slot_of[record] * stride];
    Member member{static_cast<u32>(record), {}};
    for (size_t link = 0; link < kUnitLinks; ++link) {
      member.unit_rows[link] = of_unit[progress.unit_classes[link]];
    }
    const u32 row = progress.row++;
    progress.members[row] = member;
    of_unit[id] = row;
  }
}

std::span<const u32> link_by_key(const Table& table, const Key& key, size_t first, Arena& arena) {
  const size_t rows = table.rows() - first;
  const std::span<u32> links = arena.take<u32>(rows);
  const Arena::Scope scope(arena);
  const std::span<u32> keys = arena.filled<u32>(rows, 0);
  for (const u16 index : key) {
    const Column column = table.columns[index];
    for (size_t row = 0; row < rows; ++row) {
      keys[row] = keys[row] << 8 | column[first + row];
    }
  }
  const unsigned bits = std::min(static_cast<unsigned>(std::bit_width(rows)) + 1, 16U);
  const std::span<u32> latest = arena.filled<u32>(size_t{1} << bits, 0);
  links[0] = static_cast<u32>(first);
  for (u32 row = 1; row < rows; ++row) {
    const u32 found = std::exchange(latest[hash_bits(keys[row], bits)], row);
    const u32 hit = keys[found] == keys[row] ? ~0U : 0;
    links[row] = static_cast<u32>(first) + ((found & hit) | ((row - 1) & ~hit));
  }
  return links;
}

}  // namespace arclog::model
