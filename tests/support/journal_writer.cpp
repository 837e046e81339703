#include "tests/support/journal_writer.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>

namespace arclog::test {
namespace {

Buffer digits(u64 value, size_t size) { return ebcdic(fmt::format("{:0{}}", value, size)); }
u64 job_of(const JournalEntry& entry) { return static_cast<u8>(entry.user.back()); }

Buffer job(const JournalEntry& entry) {
  return join({ebcdic("QZDASOINIT"), ebcdic("QUSER", 10), digits(481'000 + job_of(entry) * 7, 6),
               ebcdic(entry.program, 10), ebcdic("SHOPPGM", 10), ebcdic("SYSBAS", 10)});
}

Buffer object(const JournalEntry& entry) {
  return entry.kind[0] == 'C'
             ? ebcdic("", 30)
             : join({ebcdic(entry.file, 10), ebcdic("SHOP", 10), ebcdic(entry.file, 10)});
}

Buffer retrieved(const JournalEntry& entry, bool names_receiver, bool is_last) {
  const size_t nulls_at = names_receiver ? 268 : 236;
  const size_t data_at = round_up(nulls_at + 4 + entry.nulls.size(), 16);
  const size_t end = data_at + 16 + entry.data.size();
  const u8 flags = entry.minimized == '1' ? 0x08 : entry.minimized == '2' ? 0x0A : 0;
  Buffer bytes =
      join({big(is_last ? 0 : round_up(end, 16), 4),
            big(nulls_at, 4),
            big(data_at, 4),
            Buffer(8),
            big(names_receiver ? 236 : 0, 4),
            big(entry.sequence, 8),
            big((u64{1} << 63) + (entry.micros << 12), 8),
            big(job_of(entry), 8),
            big(entry.micros / 8, 8),
            big(entry.row, 8),
            big(entry.cycle, 8),
            Buffer(26),
            ebcdic(entry.kind),
            job(entry),
            object(entry),
            ebcdic(entry.user, 10),
            Buffer(10),
            ebcdic("0SYSTEM1 01"),
            {flags},
            ebcdic("QDDS", 10),
            Buffer(7),
            names_receiver ? join({ebcdic(entry.receiver, 10), ebcdic("SHOP", 20), big(1, 2)})
                           : Buffer(),
            big(entry.nulls.size(), 4),
            ebcdic(entry.nulls)});
  bytes.resize(data_at);
  bytes = join({bytes, digits(entry.data.size(), 5), Buffer(11), entry.data});
  bytes.resize(is_last ? end : round_up(end, 16));
  return bytes;
}

Buffer timestamp(u64 micros) {
  const std::chrono::year_month_day day(std::chrono::sys_days(std::chrono::year{2000} / 1 / 1) +
                                        std::chrono::days(micros / 86'400'000'000));
  const u64 seconds = micros / 1'000'000;
  return join({digits(static_cast<u64>(int{day.year()}), 4),
               {0x60},
               digits(unsigned{day.month()}, 2),
               {0x60},
               digits(unsigned{day.day()}, 2),
               {0x60},
               digits(seconds / 3600 % 24, 2),
               {0x4B},
               digits(seconds / 60 % 60, 2),
               {0x4B},
               digits(seconds % 60, 2),
               {0x4B},
               digits(micros % 1'000'000, 6)});
}

Buffer varying(Buffer bytes, size_t width) {
  const size_t size = std::min(bytes.size(), width);
  bytes.resize(width, 0x40);
  return join({big(size, 2), bytes});
}

}  // namespace

u64 JournalWriter::write(JournalEntry entry) {
  entry.sequence = sequence;
  entry.cycle = entry.kind == "CSC" ? sequence : entry.cycle;
  entry.micros = micros += 16;
  entry.receiver = receiver;
  entries_.push_back(std::move(entry));
  return sequence++;
}

Buffer JournalWriter::buffers(size_t entries_in_each) {
  Buffer file;
  for (size_t first = 0; first < entries_.size(); first += entries_in_each) {
    const size_t end = std::min(first + entries_in_each, entries_.size());
    Buffer all;
    for (size_t at = first; at < end; ++at) {
      std::ranges::copy(
          retrieved(entries_[at], at == first || entries_[at].receiver != entries_[at - 1].receiver,
                    at + 1 == end),
          std::back_inserter(all));
    }
    const Buffer more = end == entries_.size()
                            ? ebcdic("0", 41)
                            : join({ebcdic("1"), ebcdic(entries_[end].receiver, 10),
                                    ebcdic("SHOP", 10), digits(entries_[end].sequence, 20)});
    std::ranges::copy(
        join({big(64 + all.size(), 4), big(64, 4), big(end - first, 4), more, Buffer(11), all}),
        std::back_inserter(file));
  }
  entries_.clear();
  return file;
}

Buffer JournalWriter::outfile(size_t nulls_width, size_t data_width) {
  Buffer file;
  for (const JournalEntry& entry : std::exchange(entries_, {})) {
    std::ranges::copy(join({digits(559 + nulls_width + entry.data.size(), 5),
                            digits(entry.sequence, 20),
                            ebcdic(entry.kind),
                            timestamp(entry.micros),
                            job(entry),
                            digits(1, 5),
                            object(entry),
                            digits(entry.row, 20),
                            ebcdic("0"),
                            digits(entry.cycle, 20),
                            ebcdic(entry.user, 10),
                            ebcdic("SYSTEM1", 8),
                            Buffer(10),
                            ebcdic(fmt::format("0000{}1", entry.minimized)),
                            digits(entry.micros / 8, 20),
                            ebcdic(entry.receiver, 10),
                            ebcdic("SHOP", 20),
                            digits(1, 5),
                            digits(3, 5),
                            big(job_of(entry), 8),
                            digits(job_of(entry), 16),
                            ebcdic("000000", 231),
                            ebcdic("QDDS", 8),
                            digits(0, 7),
                            Buffer(5),
                            varying(ebcdic(entry.nulls), nulls_width),
                            varying(entry.data, data_width)}),
                      std::back_inserter(file));
  }
  return file;
}

}  // namespace arclog::test
