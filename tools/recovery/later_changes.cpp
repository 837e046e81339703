#include "tools/recovery/later_changes.h"

#include <unordered_map>

#include "codec/base/checksum.h"
#include "codec/base/cursor.h"

namespace arclog::recovery {
namespace {

constexpr size_t kFilterWords = 4 * kMiB;

u64 bits_of(u64 mark) {
  return u64{1} << (mark >> 58) | u64{1} << (mark >> 52 & 63) | u64{1} << (mark >> 46 & 63) |
         u64{1} << (mark >> 40 & 63);
}

Marks read_marks(Cursor& in) { return {in.little<u64>(), in.little<u64>(), in.little<u64>()}; }

void write_marks(Writer& out, const Marks& marks) {
  for (const u64 mark : marks) {
    out.little<u64>(mark);
  }
}

u64 key_of(const rows::Table& table, const rows::Row* row) {
  if (row == nullptr) {
    return 0;
  }
  u64 hash = checksum(bytes_of(table.name), checksum(bytes_of(table.schema)));
  for (size_t at = 0; at < table.columns.size(); ++at) {
    if (table.key.empty() || table.columns[at].key_order != 0) {
      hash = checksum(bytes_of((*row)[at]), hash + static_cast<u8>(row->state(at)));
    }
  }
  return hash;
}

}  // namespace

Marks marks_of(const rows::Change& change) {
  return {key_of(*change.table, change.before), key_of(*change.table, change.after),
          change.operation == rows::Operation::remove
              ? 0
              : checksum(std::bit_cast<std::array<u8, sizeof(u64)>>(change.rid),
                         change.table->object())};
}

void LaterChanges::add_selected(const Marks& marks) {
  if (!filter_) {
    // Pages that are never touched cost nothing this way.
    filter_.reset(static_cast<u64*>(std::calloc(kFilterWords, sizeof(u64))));
    if (!filter_) {
      throw std::bad_alloc();
    }
  }
  std::array<u8, sizeof(Marks)> entry{};
  for (size_t at = 0; at < marks.size(); ++at) {
    filter_.get()[marks[at] % kFilterWords] |= marks[at] != 0 ? bits_of(marks[at]) : 0;
    store_little<u64>(&entry[at * sizeof(u64)], marks[at]);
  }
  selected_.push({entry});
  ++count_;
}

void LaterChanges::add_other(const rows::Change& change, bool has_key,
                             const std::function<std::string()>& describe) {
  // A place is used again for other rows, so it counts only where the key is not known.
  Marks marks = marks_of(change);
  marks = has_key ? Marks{marks[0], marks[1]} : Marks{0, 0, marks[2]};
  if (std::ranges::any_of(marks, [&](u64 mark) {
        return mark != 0 && (bits_of(mark) & ~filter_.get()[mark % kFilterWords]) == 0;
      })) {
    Writer entry;
    write_marks(entry, marks);
    entry.little<u64>(count_);
    entry.text(describe());
    suspects_.push({entry.bytes()});
  }
}

u64 LaterChanges::resolve(const std::function<void(const std::string&)>& tell) {
  if (suspects_.empty()) {
    return 0;
  }
  std::unordered_map<u64, u64> first_selected;
  suspects_.for_each(false, [&](Bytes entry) {
    Cursor in(entry);
    for (const u64 mark : read_marks(in)) {
      first_selected[mark] = count_;
    }
  });
  u64 number = 0;
  selected_.for_each(false, [&](Bytes entry) {
    Cursor in(entry);
    for (const u64 mark : read_marks(in)) {
      if (const auto found = first_selected.find(mark);
          mark != 0 && found != first_selected.end()) {
        found->second = std::min(found->second, number);
      }
    }
    ++number;
  });
  u64 found = 0;
  suspects_.for_each(false, [&](Bytes entry) {
    Cursor in(entry);
    const Marks marks = read_marks(in);
    const auto selected_before = in.little<u64>();
    if (std::ranges::any_of(marks,
                            [&](u64 mark) { return first_selected[mark] < selected_before; })) {
      overtaken_.insert(marks.begin(), marks.end());
      tell(in.text());
      ++found;
    }
  });
  overtaken_.erase(0);
  return found;
}

bool LaterChanges::is_overtaken(const Marks& marks) {
  if (overtaken_.empty() ||
      std::ranges::none_of(marks, [&](u64 mark) { return overtaken_.contains(mark); })) {
    return false;
  }
  // The row's earlier changes cannot be undone either, under whichever key.
  if (marks[0] != 0) {
    overtaken_.insert(marks[0]);
  }
  return true;
}

}  // namespace arclog::recovery
