#include "codec/model/decoder.h"

#include <bitset>

#include "codec/model/numbers.h"
#include "codec/model/plan_format.h"
#include "codec/model/prediction.h"
#include "codec/model/spans.h"
#include "codec/model/stride.h"
#include "codec/model/transpose.h"

namespace arclog::model {
namespace {

Records counted_records(Cursor& in, size_t size, Arena& arena) {
  const u32 count = in.bounded(size / Records::kLeastMeanLength + 2);
  require(count != 0, "a record block has no records");
  Records records(count, arena);
  records.count = count;
  return records;
}

}  // namespace

Decoder::Decoder(Cursor& in, size_t size, Workspace& workspace)
    : arena_(workspace.arena),
      records_(counted_records(in, size, arena_)),
      columns_(in, size, workspace),
      runs_(workspace.zstd.unpack(in, size, arena_)),
      tables_(records_, arena_) {
  get_classes(columns_.notes(), size, tables_);
  sequence_ = get_sequence(tables_, size, columns_, records_);
  for (std::vector<u64>& numbers : records_.numbers) {
    numbers = get_numbers(size_t{2} * records_.count, columns_);
  }
}

void Decoder::write(MutableBytes block) {
  for (Table& table : tables_) {
    get_plan(columns_.notes(), tables_, table);
  }
  link_units(tables_, sequence_.class_of, sequence_.slot_of);
  std::bitset<256> done;
  for (size_t left = tables_.size(); left != 0; --left) {
    const u8 id = columns_.notes().byte();
    require(id < tables_.size() && !done[id], "a class is stored twice or is unknown");
    done.set(id);
    get_columns(tables_[id]);
    write_rows(tables_[id], block);
  }
}

void Decoder::get_columns(Table& table) {
  const std::vector<bool> plain = plain_columns(table, tables_.step());
  for (size_t index = 0; index < plain.size(); ++index) {
    if (plain[index]) {
      table.columns[index] = columns_.get(table.rows());
    }
  }
  for (const Span& span : table.plan.spans) {
    get_span(columns_, table.rows(), std::span(table.columns).subspan(span.first, span.width),
             arena_);
  }
  get_predicted(tables_, table, columns_);
}

void Decoder::write_rows(const Table& table, MutableBytes block) {
  const Arena::Scope scope(arena_);
  const RowLayout layout = table.layout;
  const std::span<u8*> ends = arena_.take<u8*>(table.rows());
  const auto write = [&](u32 first, u32 width, auto end_of) {
    if (width != 0) {
      std::ranges::transform(table.members, ends.begin(), [&](const Member& member) {
        return block.data() + records_.offsets[member.record] + end_of(member.record);
      });
      columns_to_rows(std::span(table.columns).subspan(kFirstRowColumn + first, width),
                      {ends, first != 0});
    }
  };
  // From the back, because the foot and the middle spill onto the bytes before them.
  const u32* lengths = records_.lengths;
  write(layout.head + layout.middle, layout.foot, [&](u32 record) { return lengths[record]; });
  write(layout.head, layout.middle, [&](u32 record) {
    return layout.head + layout.text_size(lengths[record]) + layout.middle;
  });
  write(0, layout.head, [&](u32) { return layout.head; });
  if (layout.copies != 0) {
    write_texts(table, block);
  }
}

void Decoder::write_texts(const Table& table, MutableBytes block) {
  const RowLayout layout = table.layout;
  for (const Member& member : table.members) {
    const MutableBytes text = block.subspan(records_.offsets[member.record] + layout.head,
                                            layout.text_size(records_.lengths[member.record]));
    if (text.size() >= kLongText) {
      get_strided(runs_, columns_.text(), text);
    } else {
      std::ranges::copy(columns_.text().take(text.size()), text.data());
    }
    if (layout.copies == 2) {
      std::ranges::copy(text, text.data() + text.size() + layout.middle);
    }
  }
}

}  // namespace arclog::model
