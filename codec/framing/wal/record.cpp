#include "codec/framing/wal/record.h"

namespace arclog::wal {

Bytes main_data(Bytes record) {
  enum Id : u8 { kTopLevelXid = 252, kOrigin = 253, kLongData = 254, kShortData = 255 };
  for (size_t at = kRecordHeader; at < record.size();) {
    const u8 id = record[at];
    if (id < kTopLevelXid) {
      break;
    }
    at += id == kShortData ? 2 : id == kOrigin ? 3 : 5;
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
