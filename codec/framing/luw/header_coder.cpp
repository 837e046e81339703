#include "codec/framing/luw/header_coder.h"

#include <algorithm>

namespace arclog::luw {
namespace {

constexpr size_t kFlushNumbers = 1;
constexpr size_t kLinkNumbers = 2;
constexpr u8 kOddLink = 0x02;

/// The order of a transaction id's bytes is not known.
u64 swapped(u64 tid) {
  return in_order<std::endian::big>(in_order<std::endian::little>(tid << 16));
}

u64 number_at(const std::vector<u64>& numbers, size_t& at) {
  require(at < numbers.size(), "a record lacks a number that it needs");
  return numbers[at++];
}

}  // namespace

Buffer HeaderCoder::mask() const {
  Buffer mask(dialect_.header, 0);
  std::fill(&mask[kType], &mask[kLsn], 0xFF);
  std::fill_n(&mask[dialect_.previous_at()], sizeof(u64), links_ ? 0 : 0xFF);
  std::fill_n(&mask[dialect_.tid_at() + kTidSize], 2, 0xFF);
  return mask;
}

Shape HeaderCoder::shape_of(const LogRecord& record, u32 length) {
  return {.object = record.object.value_or(0),
          .type = u32{record.type} << 16 | record.subtype,
          .length = length,
          .form = 1,
          .closes = record.ends_unit};
}

void HeaderCoder::add(RowOfRecords& row, const Walked& found, const LogRecord& record, u64 time) {
  SplitBuilder& builder = row.builder();
  auto& numbers = builder.records().numbers;
  row.add_loose(found.offset, time);
  const u64 tid = record.unit.low;
  const u32 unit = builder.unit_number(tid, found.offset, [&] {
    const u64 step = std::min(2 * zigzag(tid - tid_), 2 * zigzag(swapped(tid) - swapped(tid_)) + 1);
    numbers[RowOfRecords::kIdNumbers].push_back(tid != 0 ? step + 1 : 0);
    tid_ = tid != 0 ? tid : tid_;
  });
  if (dialect_.header == kNewHeader) {
    const auto flush = dialect_.get<u64>(&record.bytes[kFlush]);
    numbers[kFlushNumbers].push_back(zigzag(flush - std::exchange(flush_, flush)));
  }
  const u64 link = record.previous.low;
  const bool odd =
      links_ && link != std::exchange(builder.unit(unit).last_position, record.position.low);
  if (odd) {
    numbers[kLinkNumbers].push_back(link != 0 ? record.position.low - link : 0);
  }
  builder.add(found.bytes.data(), found.offset, found.offset + found.size,
              shape_of(record, found.size), unit, time, odd ? kOddLink : 0);
}

void HeaderCoder::place(Records& records, size_t size, size_t least_length) {
  records.order = dialect_.order;
  RowOfRecords::place(records, size, least_length, [&](u32, u64 step) {
    return tid_ = step % 2 == 0 ? tid_ + unzigzag(step / 2)
                                : swapped(swapped(tid_) + unzigzag(step / 2));
  });
}

void HeaderCoder::restore(const Records& records, u32 record, MutableBytes header, u64 position) {
  require(header.size() >= dialect_.header, "a record is shorter than its header");
  const u32 unit = records.units[record];
  dialect_.put<u32>(&header[kLength], static_cast<u32>(header.size()));
  store_big<u16>(&header[dialect_.tid_at()], static_cast<u16>(records.unit_ids[unit] >> 32));
  store_big<u32>(&header[dialect_.tid_at() + 2], static_cast<u32>(records.unit_ids[unit]));
  if (dialect_.header == kNewHeader) {
    dialect_.put<u64>(&header[kFlush],
                      flush_ += unzigzag(number_at(records.numbers[kFlushNumbers], flushes_)));
  }
  if (!links_) {
    return;
  }
  last_positions_.resize(records.unit_ids.size());
  u64 link = std::exchange(last_positions_[unit], position);
  if ((records.flags[record] & kOddLink) != 0) {
    const u64 distance = number_at(records.numbers[kLinkNumbers], odd_links_);
    link = distance != 0 ? position - distance : 0;
  }
  dialect_.put<u64>(&header[dialect_.previous_at()], link);
}

}  // namespace arclog::luw
