#include "codec/model/encoder.h"

#include "codec/model/classes.h"
#include "codec/model/numbers.h"
#include "codec/model/plan_format.h"
#include "codec/model/planner.h"
#include "codec/model/prediction.h"
#include "codec/model/spans.h"
#include "codec/model/stride.h"
#include "codec/model/transpose.h"

namespace arclog::model {
namespace {

class Encoder {
 public:
  Encoder(const Split& split, size_t block_size, const Effort& effort, Workspace& workspace)
      : split_(split),
        effort_(effort),
        zstd_(workspace.zstd),
        arena_(workspace.arena),
        classes_(classify(split, arena_)),
        tables_(split.records, arena_),
        columns_(effort, block_size, workspace),
        column_costs_(classes_.classes.size()),
        text_sizes_(classes_.classes.size()) {}

  std::vector<u64> run(Writer& out) {
    for (const ClassInfo& info : classes_.classes) {
      tables_.add(info.layout, info.closes, info.rows);
    }
    put_classes(tables_, columns_.notes());
    const Bytes slot_of = put_sequence(tables_, classes_.class_of, columns_, column_costs_);
    for (const std::vector<u64>& numbers : split_.records.numbers) {
      put_numbers(numbers, columns_, arena_);
    }
    size_t text_room = 0;
    for (const Shape& shape : split_.shapes) {
      text_room += size_t{shape.length} * shape.count;
    }
    const auto ends = arena_.take<const u8*>(split_.records.count);
    for (size_t id = 0; id < tables_.size(); ++id) {
      read_rows(tables_[id], split_.forms[classes_.classes[id].form],
                ends.first(tables_[id].rows()));
    }
    const Buffer order = plan_classes(tables_, classes_.class_of, slot_of, effort_);
    std::vector<std::vector<NumberedSpan>> spans;
    for (Table& table : tables_) {
      spans.push_back(number_spans(table));
      put_plan(table.plan, columns_.notes());
      text_room -= table.rows() * table.layout.width();
      for (const NumberedSpan& span : spans.back()) {
        text_room += span.distinct.size();
      }
    }
    u8* const text = text_end_ = arena_.take(text_room).data();
    for (const u8 id : order) {
      put_class(id, spans[id]);
    }

    out.varint(split_.records.count);
    const size_t stored_text = columns_.finish({text, text_end_}, out);
    zstd_.pack(strides_.runs(), effort_.notes, arena_, out);
    return shape_costs(static_cast<size_t>(text_end_ - text), stored_text);
  }

 private:
  void read_rows(Table& table, Bytes mask, std::span<const u8*> ends) {
    const RowLayout layout = table.layout;
    const u32* lengths = split_.records.lengths;
    std::span<Column> columns = std::span(table.columns).subspan(kFirstRowColumn);
    const auto read = [&](u32 width, bool head, auto end_of) {
      if (width != 0) {
        std::ranges::transform(table.members, ends.begin(), [&](const Member& member) {
          return split_.data[member.record] + end_of(member.record);
        });
        rows_to_columns({ends, !head}, head ? mask : Bytes{}, columns.first(width), arena_);
        columns = columns.subspan(width);
      }
    };
    read(layout.head, true, [&](u32) { return layout.head; });
    read(layout.middle, false, [&](u32 record) {
      return layout.head + layout.text_size(lengths[record]) + layout.middle;
    });
    read(layout.foot, false, [&](u32 record) { return lengths[record]; });
  }

  /// Keeps in the plan only the spans that pay.
  std::vector<NumberedSpan> number_spans(Table& table) {
    std::vector<NumberedSpan> numbered;
    std::erase_if(table.plan.spans, [&](const Span& span) {
      const auto values = number_span(std::span(table.columns).subspan(span.first, span.width),
                                      table.rows(), arena_);
      if (values) {
        numbered.push_back(*values);
      }
      return !values;
    });
    return numbered;
  }

  void put_class(u8 id, std::span<const NumberedSpan> spans) {
    const Table& table = tables_[id];
    const size_t cost = columns_.cost();
    const u8* text = text_end_;
    columns_.notes().byte(id);
    const std::vector<bool> plain = plain_columns(table, tables_.step());
    for (size_t index = 0; index < plain.size(); ++index) {
      const Column column = table.columns[index];
      if (plain[index] && column.constant()) {
        columns_.put_constant(column.value);
      } else if (plain[index]) {
        columns_.put({column.data, table.rows()});
      }
    }
    for (const NumberedSpan& span : spans) {
      columns_.put(span.high);
      columns_.put(span.low);
      text_end_ = std::ranges::copy(span.distinct, text_end_).out;
    }
    put_predicted(tables_, table, columns_);
    if (table.layout.copies != 0) {
      put_texts(table);
    }
    column_costs_[id] += columns_.cost() - cost;
    text_sizes_[id] = static_cast<size_t>(text_end_ - text);
  }

  void put_texts(const Table& table) {
    constexpr size_t kAhead = 8;
    for (size_t row = 0; row < table.rows(); ++row) {
      const Member& member = table.members[row];
      const u8* later =
          split_.data[table.members[std::min(row + kAhead, table.rows() - 1)].record] +
          table.layout.head;
      __builtin_prefetch(later);
      __builtin_prefetch(later + 64);
      const Bytes text(split_.data[member.record] + table.layout.head,
                       table.layout.text_size(split_.records.lengths[member.record]));
      text_end_ = text.size() >= kLongText ? strides_.put(text, text_end_)
                                           : std::ranges::copy(text, text_end_).out;
    }
  }

  /// Shares each class's cost among its records, judged by a sample of the large classes.
  std::vector<u64> shape_costs(size_t text_size, size_t stored_text) {
    constexpr size_t kProbes = 256;
    std::vector<u64> costs(split_.shapes.size());
    for (size_t id = 0; id < tables_.size(); ++id) {
      const Table& table = tables_[id];
      const u64 cost =
          column_costs_[id] + text_sizes_[id] * stored_text / std::max<size_t>(text_size, 1);
      const size_t probes = std::min(table.rows(), kProbes);
      for (size_t probe = 0; probe < probes; ++probe) {
        const u32 record = table.members[probe * table.rows() / probes].record;
        costs[split_.shape_of[record]] += cost * (probe + 1) / probes - cost * probe / probes;
      }
    }
    return costs;
  }

  const Split& split_;
  const Effort& effort_;
  Zstd& zstd_;
  Arena& arena_;
  Classes classes_;
  Tables tables_;
  ColumnWriter columns_;
  StrideEncoder strides_;
  u8* text_end_ = nullptr;
  std::vector<size_t> column_costs_;  ///< By class.
  std::vector<size_t> text_sizes_;
};

}  // namespace

std::vector<u64> encode(const Split& split, size_t block_size, const Effort& effort,
                        Workspace& workspace, Writer& out) {
  const Arena::Scope scope(workspace.arena);
  return Encoder(split, block_size, effort, workspace).run(out);
}

}  // namespace arclog::model
