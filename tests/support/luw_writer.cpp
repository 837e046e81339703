#include "tests/support/luw_writer.h"

#include <algorithm>

namespace arclog::test {

Buffer LuwWriter::number(u64 value, size_t size) const {
  Buffer bytes = big(value, size);
  if (!dialect_.big) {
    std::ranges::reverse(bytes);
  }
  return bytes;
}

Buffer LuwWriter::row(const Buffer& fixed, const Buffer& varying, u8 outer, u8 inner) const {
  return join({{outer, 0},
               number(8 + fixed.size() + varying.size(), 2),
               {inner, 0},
               number(fixed.size(), 2),
               fixed,
               varying});
}

Buffer LuwWriter::change(u8 function, u64 rid, const Buffer& row, u16 row_flags) const {
  const u64 slot = rid % 60;
  return join({{1, function},
               number(2, 2),
               number(table, 2),
               number(row_flags, 2),
               number(row.size(), 2),
               number(8000 - slot * 120, 2),
               number(slot, 2),
               number(rid / 60, 4),
               number(8100 - slot * 120, 2),
               row});
}

void LuwWriter::write(u64 tid, u8 type, const Buffer& body) {
  const u64 position = start_ + stream_.size();
  const Buffer clocks =
      dialect_.old ? Buffer() : join({number(900'000 + records_.size(), 8), number(flush_, 8)});
  const size_t links = type != 0x43 ? 0 : (dialect_.old ? 8U : 16U) + ((flags & 2) != 0 ? 8U : 0U);
  const size_t size = 24 + clocks.size() + links + body.size();
  const Buffer record =
      join({number(size, 4), number(type, 2), number(flags, 2), clocks,
            number(std::exchange(last_[tid], position), 8), big(tid, 6), Buffer(2 + links), body});
  records_.push_back({stream_.size(), size, sqlcode});
  stream_.append_range(record);
  if (type == 0x41 || type >= 0x84) {
    last_.erase(tid);
    ++flush_;
  }
}

void LuwWriter::commit(u64 tid, const std::string& authid, u8 type) {
  write(tid, type,
        join({number(seconds, 4),
              number(1, 4),
              number(authid.size(), 2),
              {authid.begin(), authid.end()},
              Buffer(type == 0x8A ? 10 : 0)}));
}

std::vector<Buffer> LuwWriter::extents(size_t pages, u32 chain) const {
  constexpr size_t kPayload = 4076;
  std::vector<Buffer> files;
  Random checksums(chain);
  const auto page = [&](size_t at, u64 start) {
    const size_t used = std::min(kPayload, stream_.size() - at);
    const auto first = std::ranges::lower_bound(records_, at, {}, &Record::offset);
    Buffer bytes = join(
        {number(used, 2),
         number(first != records_.end() && first->offset < at + used ? first->offset - at : 0xFFFF,
                2),
         number(0x10, 4), number(start + at + used - 1, 8)});
    bytes.insert(bytes.end(), &stream_[at], stream_.data() + at + used);
    bytes.resize(4092);
    std::ranges::copy(join({bytes, number(checksums.below(~0U), 4)}),
                      std::back_inserter(files.back()));
  };
  for (size_t at = 0; at < stream_.size(); at += kPayload) {
    if (at / kPayload % pages == 0) {
      Buffer header = join({Buffer(8),
                            {'I', 'B', 'M', 'L', 'O', 'G', ' ', ' '},
                            Buffer(4),
                            number(files.size(), 4),
                            number(pages, 4),
                            Buffer(4),
                            number(chain, 4),
                            number(1'600'000'000, 4)});
      header.resize(4096);
      files.push_back(join({header, header}));
    }
    page(at, start_);
  }
  for (size_t at = 0; at < std::min<size_t>(stream_.size(), 3 * kPayload) &&
                      files.back().size() < (pages + 2) * 4096;
       at += kPayload) {
    page(at, start_ / 2);
  }
  return files;
}

std::vector<Buffer> LuwWriter::buffers(size_t count) const {
  std::vector<Buffer> files(count);
  for (size_t at = 0; at < records_.size(); ++at) {
    const Record& record = records_[at];
    const u8* bytes = &stream_[record.offset];
    const Buffer place = dialect_.old
                             ? number(start_ + record.offset, 8)
                             : join({number(1, 8), Buffer(bytes + 16, bytes + 24),
                                     Buffer(bytes + 8, bytes + 16), number(2, 8), Buffer(16)});
    if (!record.hidden) {
      std::ranges::copy(
          join({place, number(record.size, 4), number(static_cast<u64>(record.sqlcode), 4),
                Buffer(bytes, bytes + record.size)}),
          std::back_inserter(files[at * count / records_.size()]));
    }
  }
  return files;
}

}  // namespace arclog::test
