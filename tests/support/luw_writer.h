#pragma once

#include <map>

#include "tests/support/db2z_writer.h"

// Writes simulated Db2 LUW logs. It shares no layout code with the product.
namespace arclog::test {

struct LuwDialect {
  bool big = false;
  bool old = false;  ///< 9.7.
};

class LuwWriter {
 public:
  explicit LuwWriter(LuwDialect dialect = {}, u64 start = 40'967'171)
      : dialect_(dialect), start_(start) {}

  [[nodiscard]] Buffer number(u64 value, size_t size) const;
  [[nodiscard]] Buffer row(const Buffer& fixed, const Buffer& varying = {}, u8 outer = 0,
                           u8 inner = 1) const;
  [[nodiscard]] Buffer pointer() const { return join({{0x42, 0}, number(12, 2), Buffer(8, 7)}); }
  /// A data manager record's body, or half of an update's.
  [[nodiscard]] Buffer change(u8 function, u64 rid, const Buffer& row = {},
                              u16 row_flags = 0) const;

  void write(u64 tid, u8 type, const Buffer& body);
  void insert(u64 tid, u64 rid, const Buffer& row) { write(tid, 0x4E, change(162, rid, row)); }
  void remove(u64 tid, u64 rid, const Buffer& row) { write(tid, 0x4E, change(161, rid, row)); }
  void update(u64 tid, u64 rid, const Buffer& before, const Buffer& after) {
    write(tid, 0x4E, join({change(163, rid, before), change(163, rid, after)}));
  }
  void commit(u64 tid, const std::string& authid = "CLERK", u8 type = 0x84);
  void abort(u64 tid) { write(tid, 0x41, join({number(5, 2), {'C', 'L', 'E', 'R', 'K'}})); }
  /// Passes over log that the filter would leave out.
  void skip(size_t size) {
    write(0, 0x69, Buffer(size - (dialect_.old ? 24 : 40))), records_.back().hidden = true;
  }

  [[nodiscard]] size_t size() const { return stream_.size(); }
  /// Log files of so many pages. The last has stale pages after its end.
  [[nodiscard]] std::vector<Buffer> extents(size_t pages, u32 chain = 1'700'000'000) const;
  /// What db2ReadLog returns, in so many files.
  [[nodiscard]] std::vector<Buffer> buffers(size_t count) const;

  u16 flags = 0x0002;
  int sqlcode = 0;
  u16 table = 4;
  u64 seconds = 1'798'888'000;

 private:
  struct Record {
    size_t offset;
    size_t size;
    int sqlcode;
    bool hidden = false;
  };

  LuwDialect dialect_;
  u64 start_;
  u64 flush_ = 7000;
  Buffer stream_;
  std::vector<Record> records_;
  std::map<u64, u64> last_;
};

}  // namespace arclog::test
