#include "tests/support/wal_writer.h"

#include <array>
#include <map>
#include <utility>

#include "codec/base/cursor.h"
#include "tests/support/heap_page.h"

namespace arclog::test {
namespace {

u32 bitwise_crc32c(u32 crc, Bytes bytes) {
  for (const u8 byte : bytes) {
    crc ^= byte;
    for (int bit = 0; bit < 8; ++bit) {
      crc = crc >> 1 ^ (0x82F63B78 & (0 - (crc & 1)));
    }
  }
  return crc;
}

class WalWriter {
 public:
  explicit WalWriter(const WalOptions& options) : options_(options), random_(options.seed) {}

  WalLog run() {
    std::array<u32, 5> xids{700, 701, 702, 703, 704};
    for (u32 next_xid = 705, row = 0; out_.size() < options_.size; ++row) {
      u32& xid = xids[random_.below(xids.size())];
      if (options_.switch_one_in != 0 && random_.one_in(options_.switch_one_in)) {
        record(0, 0x40, 0, {});
        out_.append(Buffer(round_up(out_.size(), options_.segment_size) - out_.size()));
      } else if (options_.pages != 0 && random_.one_in(10)) {
        record(10, 0x20, xid, images());
      } else if (random_.one_in(4)) {
        Writer body;
        body.append(Buffer{0xFF, 8});
        body.little<u64>(time_ += random_.below(3000));
        record(1, 0x00, std::exchange(xid, next_xid++), body.bytes());
      } else {
        record(10, 0x00, xid, insert(xid, row, random_.one_in(300) ? random_.between(20, 900) : 1));
      }
    }
    Buffer bytes = out_.release();
    bytes.resize(options_.size);
    std::erase_if(starts_, [&](size_t start) { return start + 8 > options_.size; });
    return {std::move(bytes), std::move(starts_)};
  }

 private:
  Buffer insert(u32 xid, u32 row, u32 rows) {
    Writer body;
    body.append(Buffer{0, 0x20, 0, 0});
    for (const u32 value : {1663U, 5U, 16400 + row % 2, row / 60}) {
      body.little<u32>(value);
    }
    for (u32 i = 0; i < rows; ++i) {
      body.little<u32>(xid);
      body.little<u64>(row + i);
      body.append(rows == 1 ? random_.bytes(random_.below(4)) : Buffer(23, ' '));
    }
    return body.release();
  }

  Buffer images() {
    Writer body;
    Writer data;
    for (u8 id = 0; id == 0 || (id < 3 && random_.one_in(4)); ++id) {
      const u32 number = random_.below(options_.pages);
      HeapPage& page = pages_.try_emplace(number, number).first->second;
      page.change(random_);
      const Buffer image = page.image();
      body.append(Buffer{id, id == 0 ? u8{0x10} : u8{0x90}, 0, 0});
      body.little<u16>(static_cast<u16>(image.size()));
      body.append(Buffer{image[12], image[13], 0x03});
      for (const u32 value :
           id == 0 ? std::vector{1663U, 5U, 16500U, number} : std::vector{number}) {
        body.little<u32>(value);
      }
      data.append(image);
    }
    body.append(Buffer{0xFF, 3});
    body.append(data.bytes());
    body.append(random_.bytes(3));
    return body.release();
  }

  void start_page(size_t remaining) {
    if (out_.size() % options_.page_size != 0) {
      return;
    }
    const u64 address = options_.start + out_.size();
    const bool is_long = address % options_.segment_size == 0;
    out_.little<u16>(0xD113);
    out_.little<u16>(static_cast<u16>(4 | (is_long ? 2 : 0) | (remaining != 0 ? 1 : 0)));
    out_.little<u32>(options_.timeline);
    out_.little<u64>(address);
    out_.little<u64>(remaining);
    if (is_long) {
      out_.little<u64>(options_.system);
      out_.little<u32>(options_.segment_size);
      out_.little<u32>(options_.page_size);
    }
  }

  void record(u8 manager, u8 operation, u32 xid, Bytes body) {
    start_page(0);
    starts_.push_back(out_.size());
    Writer record;
    record.little<u32>(static_cast<u32>(24 + body.size()));
    record.little<u32>(xid);
    record.little<u64>(std::exchange(previous_, options_.start + out_.size()));
    record.append(Buffer{operation, manager, 0, 0});
    record.little<u32>(~bitwise_crc32c(bitwise_crc32c(~0U, body), record.bytes()));
    record.append(body);
    for (Bytes rest = record.bytes(); !rest.empty();) {
      start_page(rest.size());
      const size_t part =
          std::min(rest.size(), options_.page_size - out_.size() % options_.page_size);
      out_.append(rest.first(part));
      rest = rest.subspan(part);
    }
    out_.append(Buffer(round_up(out_.size(), 8) - out_.size()));
  }

  WalOptions options_;
  Random random_;
  Writer out_;
  std::map<u32, HeapPage> pages_;
  std::vector<size_t> starts_;
  u64 previous_ = options_.start - 64;
  u64 time_ = 852'076'800'000'000;  // 2027-01-01.
};

}  // namespace

WalLog wal_log(const WalOptions& options) { return WalWriter(options).run(); }

}  // namespace arclog::test
