#pragma once

#include <array>
#include <string>

#include "tests/support/random.h"

// Writes simulated Db2 for z/OS logs. It shares no layout code with the product.
namespace arclog::test {

enum class TrailerField : u8 { full, begins, ends, last, rba, lrsn, member_id, pad };

/// One way to fill in what IBM does not publish.
struct Dialect {
  bool extended = true;
  u32 header = 80;
  u32 prefix = 8;
  u32 mark_at = 6;
  std::array<u8, 4> marks{0x00, 0x80, 0xC0, 0x40};  ///< Whole, first, middle, last.
  u32 rba_lead = 3;                                 ///< Before an RBA in a 16-byte slot.
  u32 time_lead = 0;                                ///< Before a value in the two narrower slots.
  std::vector<TrailerField> trailer;
  u32 stale = 0;             ///< Free space repeats the interval this many back.
  u32 body_lead = 0;         ///< Bytes in front of the page header.
  bool header_last = false;  ///< The page header follows the data.
  u16 member = 0;

  static Dialect basic();
  static Dialect usual();
  static Dialect random(u64 seed);
};

struct WrittenRecord {
  size_t offset;
  u32 type;
  u32 length;
  u64 clock;
  u64 urid;
};

class Db2zWriter {
 public:
  Db2zWriter(Dialect dialect, u64 start_rba)
      : dialect_(std::move(dialect)), start_rba_(start_rba) {}

  [[nodiscard]] const Dialect& dialect() const { return dialect_; }
  [[nodiscard]] u64 start_rba() const { return start_rba_; }
  /// The intervals that are closed.
  [[nodiscard]] const Buffer& bytes() const { return bytes_; }
  [[nodiscard]] const std::vector<WrittenRecord>& records() const { return records_; }

  /// Where the next record will start.
  u64 next_rba();
  /// Returns the record's RBA.
  u64 write(u32 type, Bytes body, u64 clock, u64 urid = 0, u64 link = 0, u64 undo_next = 0);
  /// Closes the interval, full or not.
  void force();

  [[nodiscard]] Buffer rba_bytes(u64 rba) const;
  [[nodiscard]] Buffer lrsn_bytes(u64 clock) const;

 private:
  [[nodiscard]] size_t room() const { return dialect_.extended ? 4059 : 4075; }
  [[nodiscard]] Buffer header(u32 type, u64 urid, u64 link, u64 undo_next) const;
  void put(Buffer segment, size_t part);

  Dialect dialect_;
  u64 start_rba_;
  Buffer bytes_;
  std::vector<WrittenRecord> records_;
  Buffer open_;
  size_t last_ = 0;
  size_t begins_ = 0;
  size_t ends_ = 0;
  u64 clock_ = 0;
};

/// The low `size` bytes of `value`, big-endian.
Buffer big(u64 value, size_t size);
/// Upper-case letters, digits and blanks in EBCDIC, padded to `width`.
Buffer ebcdic(const std::string& text, size_t width = 0);
/// Two digits a byte.
Buffer packed(u64 value, size_t size);
Buffer join(std::initializer_list<Buffer> parts);

}  // namespace arclog::test
