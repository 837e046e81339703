#include "codec/model/plan_format.h"

namespace arclog::model {
namespace {

u16 get_row_column(Cursor& notes, const Table& table) {
  const auto column = notes.bounded<u16>(table.columns.size() - 1);
  require(column >= kFirstRowColumn, "a plan names a column outside its row");
  return column;
}

Prediction get_prediction(Cursor& notes, const Tables& tables, const Table& table) {
  Prediction field;
  field.link = notes.bounded<u8>(kLinks - 1);
  field.width = notes.byte();
  field.target = get_row_column(notes, table);
  field.source = static_cast<u16>(field.target + unzigzag(notes.varint()));
  const auto fits = [&](int first, const Table& owner) {
    const int last = first + (field.width - 1) * tables.step();
    return std::min(first, last) >= 0 && std::max(first, last) < std::ssize(owner.columns);
  };
  require(field.width != 0 && fits(field.target, table) &&
              fits(field.source, tables.linked(table, field.link)),
          "a predicted field lies outside its row");
  return field;
}

}  // namespace

void put_classes(const Tables& tables, Writer& notes) {
  notes.varint(tables.size());
  for (size_t id = 0; id < tables.size(); ++id) {
    const Table& table = tables[id];
    notes.varint(table.rows());
    notes.flag(table.closes);
    for (const u32 value :
         {table.layout.copies, table.layout.head, table.layout.middle, table.layout.foot}) {
      notes.varint(value);
    }
  }
}

void get_classes(Cursor& notes, size_t size, Tables& tables) {
  for (size_t left = notes.bounded(kMaxClasses); left != 0; --left) {
    const size_t rows = notes.bounded(size);
    const bool closes = notes.flag();
    const RowLayout layout{notes.bounded(2), notes.bounded(kMaxRowWidth),
                           notes.bounded(kMaxRowWidth), notes.bounded(kMaxRowWidth)};
    require(layout.width() <= kMaxRowWidth && (layout.head >= kTile || layout.width() == 0) &&
                (layout.copies == 2 || layout.middle == 0),
            "a class has an impossible layout");
    tables.add(layout, closes, rows);
  }
  require(tables.members().size() == tables.records().count,
          "the classes do not add up to the records");
}

void put_plan(const Plan& plan, Writer& notes) {
  notes.append(plan.unit_classes);
  for (const Key& key : plan.keys) {
    notes.varint(key.size());
    for (const u16 column : key) {
      notes.varint(column);
    }
  }
  notes.varint(plan.predictions.size());
  for (const Prediction& field : plan.predictions) {
    notes.byte(field.link);
    notes.byte(field.width);
    notes.varint(field.target);
    notes.varint(zigzag(u64{field.source} - field.target));
  }
  notes.varint(plan.spans.size());
  for (const Span& span : plan.spans) {
    notes.varint(span.first);
    notes.varint(span.width);
  }
}

void get_plan(Cursor& notes, const Tables& tables, Table& table) {
  Plan& plan = table.plan;
  for (u8& id : plan.unit_classes) {
    id = notes.byte();
    require(id < tables.size(), "a plan names an unknown class");
  }
  for (Key& key : plan.keys) {
    key.resize(notes.bounded(kMaxKeyColumns));
    for (u16& column : key) {
      column = get_row_column(notes, table);
    }
  }
  plan.predictions.resize(notes.bounded(table.layout.width()));
  for (Prediction& field : plan.predictions) {
    field = get_prediction(notes, tables, table);
  }
  plan.spans.resize(notes.bounded(table.layout.width()));
  for (Span& span : plan.spans) {
    span.first = get_row_column(notes, table);
    span.width = notes.bounded<u16>(table.columns.size() - span.first);
    require(span.width != 0, "a span is empty");
  }
}

std::vector<bool> plain_columns(const Table& table, int step) {
  std::vector<bool> plain(table.columns.size(), true);
  std::fill_n(plain.begin(), kFirstRowColumn, false);
  const auto cover = [&](int first, int width, int direction) {
    for (int byte = 0; byte < width; ++byte) {
      const int column = first + byte * direction;
      require(plain[static_cast<size_t>(column)], "a column is stored twice");
      plain[static_cast<size_t>(column)] = false;
    }
  };
  for (const Prediction& field : table.plan.predictions) {
    cover(field.target, field.width, step);
  }
  for (const Span& span : table.plan.spans) {
    cover(span.first, span.width, 1);
  }
  return plain;
}

}  // namespace arclog::model
