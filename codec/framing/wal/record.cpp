#include "codec/framing/wal/record.h"

namespace arclog::wal {

namespace {

enum Id : u8 { kTopLevelXid = 252, kOrigin = 253, kLongData = 254, kShortData = 255 };

size_t header_size(u8 id) { return id == kShortData ? 2 : id == kOrigin ? 3 : 5; }

}  // namespace

std::vector<Bytes> images_of(Bytes record, u16 magic) {
  constexpr u8 kSameRelation = 0x80;
  constexpr size_t kRelation = 12;
  constexpr size_t kBlockNumber = 4;
  constexpr size_t kLongestReference = 27;
  std::vector<std::pair<size_t, size_t>> places;
  size_t at = kRecordHeader;
  size_t data = 0;
  while (at + data < record.size() && at + kLongestReference <= record.size()) {
    const u8* header = &record[at];
    if (header[0] > kLastBlockId) {
      at += header_size(header[0]);
      data += header[0] == kShortData  ? header[1]
              : header[0] == kLongData ? load_little<u32>(header + 1)
                                       : 0;
      continue;
    }
    at += relation_at(header, magic) +
          ((header[kReferenceFlags] & kSameRelation) != 0 ? 0 : kRelation) + kBlockNumber;
    if ((header[kReferenceFlags] & kHasImage) != 0) {
      data += places.emplace_back(data, load_little<u16>(header + kImageLength)).second;
    }
    data += load_little<u16>(header + kDataLength);
  }
  std::vector<Bytes> images;
  if (at + data == record.size()) {
    for (const auto& [offset, size] : places) {
      images.push_back(record.subspan(at + offset, size));
    }
  }
  return images;
}

Bytes main_data(Bytes record) {
  for (size_t at = kRecordHeader; at < record.size();) {
    const u8 id = record[at];
    if (id < kTopLevelXid) {
      break;
    }
    at += header_size(id);
    if (id >= kLongData) {
      return record.subspan(std::min(at, record.size()));
    }
  }
  return {};
}

std::optional<Outcome> outcome_of(Bytes record) {
  constexpr std::chrono::sys_days kEpoch = std::chrono::year{2000} / 1 / 1;
  constexpr u64 kThousandYears = u64{1} << 55;
  constexpr u32 kHasDatabase = 0x01;
  constexpr u32 kHasSubtransactions = 0x02;
  const Bytes data = main_data(record);
  if (data.size() < 8 || load_little<u64>(data.data()) > kThousandYears) {
    return std::nullopt;
  }
  Outcome outcome{kEpoch + std::chrono::microseconds(load_little<u64>(data.data())), {}};
  if ((record[kOperation] & kHasTransactionInfo) != 0 && data.size() >= 12) {
    const auto info = load_little<u32>(&data[8]);
    const size_t at = (info & kHasDatabase) != 0 ? 20 : 12;
    if ((info & kHasSubtransactions) != 0 && at + 4 <= data.size()) {
      const size_t count =
          std::min<size_t>(load_little<u32>(&data[at]), (data.size() - at - 4) / 4);
      outcome.subtransactions = data.subspan(at + 4, count * 4);
    }
  }
  return outcome;
}

}  // namespace arclog::wal
