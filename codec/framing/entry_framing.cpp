#include "codec/framing/entry_framing.h"

#include <algorithm>

namespace arclog {

RowOfRecords::RowOfRecords(Bytes block, const Stream& stream, Arena& arena)
    : block_(block), builder_(block, Records::kLeastMeanLength, 4 * kKiB, arena) {
  builder_.survey().stream = stream;
  builder_.survey().sequence.emplace();
  builder_.cover(0, block.size() - 1);
}

void RowOfRecords::count(const LogRecord& record, u32 offset, Rba last) {
  Survey& survey = builder_.survey();
  survey.first_record = survey.first_record.value_or(offset);
  extend(survey.positions, {record.position, last});
  if (survey.sequence && next_ && next_->high == record.position.high && next_ != record.position) {
    survey.sequence->unbroken = false;
  }
  next_ = last + 1;
  if (record.lrsn) {
    widen(survey.times, record.lrsn->time());
  }
  if (record.starts_unit) {
    begun_.push_back(record.unit.low);
  }
}

bool RowOfRecords::fits(const Walked& found, const Shape& shape, const LogRecord& record) {
  const bool inside =
      found.kind == Scanned::Kind::whole && size_t{found.offset} + found.size <= block_.size();
  if (!inside && !found.repeats) {
    builder_.count_loose(shape, {record.unit.low, found.offset, record.starts_unit, shape.closes});
  }
  return inside && !found.repeats;
}

void RowOfRecords::add_loose(u32 end, u64 time) {
  if (end != builder_.end()) {
    builder_.add_loose(end, time, [&] { builder_.records().numbers[kIdNumbers].push_back(0); });
  }
}

Parsed RowOfRecords::finish(u64 time) {
  add_loose(builder_.content_end(), time);
  std::ranges::sort(begun_);
  return builder_.finish(~u32{0},
                         [&](u64 id, u32) { return std::ranges::binary_search(begun_, id); });
}

void RowOfRecords::place(Records& records, size_t size, size_t least_length,
                         const std::function<u64(u32, u64)>& id_of) {
  NumberQueue ids(records.numbers[kIdNumbers]);
  u64 offset = 0;
  for (u32 record = 0; record < records.count; ++record) {
    records.offsets[record] = static_cast<u32>(offset);
    offset += records.lengths[record];
    require(offset <= size &&
                ((records.flags[record] & kLoose) != 0 || records.lengths[record] >= least_length),
            "a record is too short, or lies outside its block");
    if (records.units[record] == records.unit_ids.size()) {
      const u64 number = ids.next();
      records.unit_ids.push_back(number != 0 ? id_of(record, number - 1) : 0);
    }
  }
}

}  // namespace arclog
