#include "codec/model/prediction.h"

#include <numeric>

namespace arclog::model {
namespace {

ARCLOG_VECTORISED
void add(const u8* __restrict residues, const u8* __restrict predicted,
         const i8* __restrict carries, u8* __restrict actual, size_t rows) {
  for (size_t row = 0; row < rows; ++row) {
    actual[row] = static_cast<u8>(residues[row] - kNoDifference - carries[row] + predicted[row]);
  }
}

/// The bytes that predict a class's columns. A link gives 0 in the first row.
class Sources {
 public:
  /// Scratch memory comes from `scratch`, which must outlive this.
  Sources(const Tables& tables, const Table& table, Arena& scratch)
      : tables_(tables), table_(table), scratch_(scratch), bytes_(scratch.take(table.rows())) {}

  /// The result is valid until the next call, unless it is a column itself.
  const u8* get(u8 link, size_t column) {
    const Table& source = tables_.linked(table_, link);
    const u8* stored = source.columns[column].data;
    if (stored != nullptr && link == kSelf) {
      return stored;
    }
    if (stored != nullptr && link == kPrevious) {
      std::copy_n(stored, bytes_.size() - 1, bytes_.data() + 1);
    } else {
      tables_.gather(source, column, rows(link), bytes_.data());
    }
    if (link != kSelf) {
      bytes_[0] = 0;
    }
    return bytes_.data();
  }

  /// Restores a column that predicts itself. `column` comes in as the differences.
  const u8* accumulate(u8 link, MutableBytes column) {
    u8* predicted = bytes_.data();
    predicted[0] = 0;
    if (link == kPrevious) {
      u8 sum = 0;
      for (u8& byte : column) {
        byte = sum = static_cast<u8>(sum + byte);
      }
      std::ranges::copy(column, predicted + 1);  // The last goes into the slack.
      return predicted;
    }
    const std::span<const u32> links = rows(link);
    for (size_t row = 1; row < column.size(); ++row) {
      const u8 earlier = column[links[row]];
      predicted[row] = earlier;
      column[row] = static_cast<u8>(column[row] + earlier);
    }
    return predicted;
  }

 private:
  std::span<const u32> rows(u8 link) {
    if (rows_[link].empty()) {
      rows_[link] = find_rows(link);
    }
    return rows_[link];
  }

  std::span<const u32> find_rows(u8 link) {
    if (link >= kFirstKeyLink) {
      return link_by_key(table_, table_.plan.keys[link - kFirstKeyLink], 0, scratch_);
    }
    const std::span<u32> rows = scratch_.take<u32>(table_.rows());
    if (link >= kFirstUnitLink) {
      std::ranges::transform(table_.members, rows.begin(), [&](const Member& member) {
        return member.unit_rows[link - kFirstUnitLink];
      });
    } else {
      rows[0] = 0;
      std::iota(rows.begin() + 1, rows.end(), link == kSelf ? 1U : 0U);
    }
    return rows;
  }

  const Tables& tables_;
  const Table& table_;
  Arena& scratch_;
  MutableBytes bytes_;
  std::array<std::span<const u32>, kLinks> rows_;
};

size_t byte_of(u16 first, size_t significance, int step) {
  return step > 0 ? first + significance : first - significance;
}

}  // namespace

ARCLOG_VECTORISED
void subtract(const u8* __restrict actual, const u8* __restrict predicted, i8* __restrict carries,
              u8* __restrict residues, size_t rows) {
  for (size_t row = 0; row < rows; ++row) {
    const auto sum =
        static_cast<std::int16_t>(actual[row] - predicted[row] + carries[row] + kNoDifference);
    residues[row] = static_cast<u8>(sum);
    carries[row] = static_cast<i8>(sum >> 8);
  }
}

void put_predicted(const Tables& tables, const Table& table, ColumnWriter& out) {
  Arena& arena = tables.arena();
  const Arena::Scope scope(arena);
  const size_t rows = table.rows();
  Sources sources(tables, table, arena);
  const std::span<i8> carries = arena.take<i8>(rows);
  const MutableBytes residues = arena.take(rows);
  for (const Prediction& field : table.plan.predictions) {
    std::ranges::fill(carries, 0);
    for (size_t byte = 0; byte < field.width; ++byte) {
      const u8* predicted = sources.get(field.link, byte_of(field.source, byte, tables.step()));
      const Column actual = table.columns[byte_of(field.target, byte, tables.step())];
      subtract(actual.data, predicted, carries.data(), residues.data(), rows);
      out.put(residues);
    }
  }
}

void get_predicted(const Tables& tables, Table& table, ColumnReader& in) {
  Arena& arena = tables.arena();
  const size_t rows = table.rows();
  size_t predicted_columns = 0;
  for (const Prediction& field : table.plan.predictions) {
    predicted_columns += field.width;
  }
  // Taken first, because the columns outlive the scratch memory.
  u8* next = arena.take(predicted_columns * rows).data();
  const Arena::Scope scope(arena);
  Sources sources(tables, table, arena);
  const std::span<i8> carries = arena.take<i8>(rows);
  const MutableBytes residues = arena.take(rows);
  const MutableBytes zeros = arena.filled(rows, 0);
  for (const Prediction& field : table.plan.predictions) {
    const bool recurs = field.link != kSelf && field.source == field.target &&
                        &tables.linked(table, field.link) == &table;
    std::ranges::fill(carries, 0);
    for (size_t byte = 0; byte < field.width; ++byte, next += rows) {
      in.get_into(residues);
      const u8* predicted =
          recurs ? zeros.data()
                 : sources.get(field.link, byte_of(field.source, byte, tables.step()));
      add(residues.data(), predicted, carries.data(), next, rows);
      if (recurs) {
        predicted = sources.accumulate(field.link, {next, rows});
      }
      if (byte + 1 < field.width) {
        subtract(next, predicted, carries.data(), residues.data(), rows);
      }
      table.columns[byte_of(field.target, byte, tables.step())] = {next};
    }
  }
}

}  // namespace arclog::model
