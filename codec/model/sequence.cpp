#include "codec/model/sequence.h"

#include <numeric>

#include "codec/model/numbers.h"
#include "codec/model/slots.h"

namespace arclog::model {
namespace {

constexpr u8 kOldUnit = 254;  ///< In place of a rank: a unit that has lost its slot.
constexpr u8 kNewUnit = 255;
constexpr size_t kTextSizeBytes = 3;

/// Each array has one byte a record, in the order of Tables::members.
struct Steps {
  Steps(size_t count, Arena& arena)
      : next_rank(arena.filled(count + 1, 0)),
        next_class(arena.take(count)),
        flags(arena.take(count)),
        time(arena.take(count)) {}

  [[nodiscard]] std::array<MutableBytes, 4> of(u32 start, size_t rows) const {
    return {next_rank.subspan(start, rows), next_class.subspan(start, rows),
            flags.subspan(start, rows), time.subspan(start, rows)};
  }

  MutableBytes next_rank;   ///< Of the unit of the log's next record.
  MutableBytes next_class;  ///< Of the same unit's next record.
  MutableBytes flags;
  MutableBytes time;  ///< The symbol of the time since the record before.
};

struct Progress {
  u32 next;  ///< Index into Tables::members.
  u32 end;
  bool closes;
  u8 follower;  ///< The class that last came after this one in a unit.
};

std::vector<Progress> start_classes(Tables& tables) {
  std::vector<Progress> classes;
  for (const Table& table : tables) {
    const u32 start = tables.start(table);
    classes.push_back({start, start + static_cast<u32>(table.rows()), table.closes, 0});
  }
  return classes;
}

/// Clocks often tick in steps of a power of two.
unsigned time_shift(const Records& records) {
  u64 changed = 0;
  for (u32 record = 0; record < records.count; ++record) {
    changed |= records.times[record] - records.times[0];
  }
  return changed == 0 ? 0 : static_cast<unsigned>(std::countr_zero(changed));
}

void put_text_sizes(const Tables& tables, const Table& table, ColumnWriter& columns) {
  const Arena::Scope scope(tables.arena());
  const MutableBytes column = tables.arena().take(table.rows());
  const u32* lengths = tables.records().lengths;
  for (size_t byte = 0; byte < kTextSizeBytes; ++byte) {
    std::ranges::transform(table.members, column.begin(), [&](const Member& member) {
      return static_cast<u8>(table.layout.text_size(lengths[member.record]) >> (8 * byte));
    });
    columns.put(column);
  }
}

/// Returns the sum of the lengths.
u64 get_lengths(const RowLayout& layout, ColumnReader& columns, std::span<u32> lengths) {
  std::ranges::fill(lengths, layout.width());
  for (size_t byte = 0; layout.copies != 0 && byte < kTextSizeBytes; ++byte) {
    const Column column = columns.get(lengths.size());
    for (size_t row = 0; row < lengths.size(); ++row) {
      lengths[row] += layout.copies * column[row] << (8 * byte);
    }
  }
  return std::accumulate(lengths.begin(), lengths.end(), u64{0});
}

}  // namespace

MutableBytes put_sequence(Tables& tables, Bytes class_of, ColumnWriter& columns,
                          std::span<size_t> costs) {
  const Records& records = tables.records();
  Arena& arena = tables.arena();
  const MutableBytes slot_of = arena.take(records.count);
  const Arena::Scope scope(arena);
  const Steps steps(records.count, arena);
  const std::span<Member> members = tables.members();
  const unsigned shift = time_shift(records);
  NumberWriter bits(records.count, arena);
  std::vector<Progress> classes = start_classes(tables);

  constexpr u32 kNobody = ~0U;
  struct Holder {
    u32 unit = kNobody;
    u32 member = 0;
    u8 id = 0;
  };
  std::array<Holder, Slots::kCount> holders;
  const MutableBytes slot_of_unit = arena.filled(records.unit_ids.size(), 0);
  Slots slots(arena);
  Buffer first_classes;
  std::vector<u64> old_units;
  u32 units = 0;
  u32 before = records.count;
  u64 time = records.times[0];

  for (u32 record = 0; record < records.count; ++record) {
    const u32 unit = records.units[record];
    const u8 id = class_of[record];
    u8 slot = slot_of_unit[unit];
    if (const Holder& holder = holders[slot]; holder.unit == unit) {
      steps.next_class[holder.member] = classes[holder.id].follower = id;
      const u8 rank = slots.rank_of(slot);
      steps.next_rank[before] = rank;
      slots.bring_forward(rank, slot);
    } else {
      steps.next_rank[before] = unit == units ? kNewUnit : kOldUnit;
      if (unit == units) {
        ++units;
      } else {
        old_units.push_back(units - 1 - unit);
      }
      const u8 rank = slots.take();
      slot = slot_of_unit[unit] = slots.at(rank);
      slots.bring_forward(rank, slot);
      first_classes.push_back(id);
    }
    Progress& progress = classes[id];
    const u32 member = before = progress.next++;
    holders[slot] = {progress.closes ? kNobody : unit, member, id};
    slots.release(slot, progress.closes);
    members[member].record = record;
    slot_of[record] = slot;
    // Stays if the unit has no further record, and then costs least.
    steps.next_class[member] = progress.follower;
    steps.flags[member] = records.flags[record];
    steps.time[member] = bits.put((records.times[record] - time) >> shift);
    time = records.times[record];
  }

  columns.notes().varint(records.times[0]);
  columns.notes().varint(shift);
  columns.notes().varint(first_classes.size());
  columns.put(first_classes);
  put_numbers(old_units, columns, arena);
  columns.put_bits(bits.bytes());
  for (size_t id = 0; id < tables.size(); ++id) {
    const Table& table = tables[id];
    const size_t cost = columns.cost();
    const auto own = steps.of(tables.start(table), table.rows());
    for (const MutableBytes column : own) {
      columns.put(column);
    }
    if (table.layout.copies != 0) {
      put_text_sizes(tables, table, columns);
    }
    costs[id] += columns.cost() - cost + table.rows() * bits.bytes().size() / records.count;
  }
  return slot_of;
}

Sequence get_sequence(Tables& tables, size_t size, ColumnReader& columns, Records& records) {
  Arena& arena = tables.arena();
  const Sequence sequence{arena.take(records.count), arena.take(records.count)};
  const Arena::Scope scope(arena);
  u64 time = columns.notes().varint();
  const unsigned shift = columns.notes().bounded(63);
  const MutableBytes first_classes = arena.take(columns.notes().bounded(records.count));
  columns.get_into(first_classes);
  const std::vector<u64> old_units = get_numbers(records.count, columns);
  NumberReader bits(columns.get_bits());

  const Steps steps(records.count, arena);
  const std::span<u32> lengths = arena.take<u32>(records.count);
  u64 total = 0;
  for (const Table& table : tables) {
    for (const MutableBytes column : steps.of(tables.start(table), table.rows())) {
      columns.get_into(column);
    }
    total += get_lengths(table.layout, columns, lengths.subspan(tables.start(table), table.rows()));
  }
  require(total <= size, "the records are longer than their block");

  std::vector<Progress> classes = start_classes(tables);
  classes.resize(256, Progress{});
  struct Holder {
    u32 unit = 0;
    u8 next_class = kMaxClasses;  ///< No class, so that a rank with no unit is refused.
  };
  std::array<Holder, Slots::kCount> holders;
  Slots slots(arena);
  Cursor firsts(first_classes);
  auto old_unit = old_units.begin();
  u32 units = 0;
  u8 rank = kNewUnit;

  for (u32 record = 0; record < records.count; ++record) {
    if (rank >= kOldUnit) {
      require(rank == kNewUnit || (old_unit != old_units.end() && *old_unit < units),
              "a record belongs to an unknown unit");
      const u32 unit = rank == kNewUnit ? units++ : units - 1 - static_cast<u32>(*old_unit++);
      rank = slots.take();
      holders[slots.at(rank)] = {unit, firsts.byte()};
    }
    const u8 slot = slots.at(rank);
    slots.bring_forward(rank, slot);
    Holder& holder = holders[slot];
    const u8 id = holder.next_class;
    Progress& progress = classes[id];
    require(progress.next != progress.end, "a class has more records than it states");
    const u32 member = progress.next++;
    rank = steps.next_rank[member];
    holder.next_class = steps.next_class[member] | (progress.closes ? kMaxClasses : 0);
    slots.release(slot, progress.closes);
    sequence.class_of[record] = id;
    sequence.slot_of[record] = slot;
    records.units[record] = holder.unit;
    records.lengths[record] = lengths[member];
    records.flags[record] = steps.flags[member];
    records.times[record] = time += bits.get(steps.time[member]) << shift;
  }
  return sequence;
}

}  // namespace arclog::model
