#pragma once

#include <optional>

#include "codec/base/arena.h"
#include "codec/base/cursor.h"
#include "codec/base/log_point.h"

// The Db2 for z/OS recovery log: what IBM documents, and what is learnt from each log.
namespace arclog::db2z {

/// Documented: the size of a control interval.
inline constexpr u32 kInterval = 4096;

/// The first byte of a store clock in 1989. No extended log is older.
inline constexpr u8 kYear1989 = 0xA0;

/// A stretch of the log record header.
struct Slot {
  u8 at;
  u8 size;
  [[nodiscard]] constexpr u8 end() const { return static_cast<u8>(at + size); }
};

/// The parts of a format that are not learnt.
struct Form {
  u32 trailer;     ///< Documented: the size of the interval definition (LCID).
  u8 previous_at;  ///< Documented: the previous segment's length. The segment's own ends here.
  u8 value_size;   ///< The low bytes of an RBA, or the store clock bytes of an LRSN.
  u8 least_header;
  u8 header_size_at;
  u8 type_at;  ///< Documented: type, then subtype.
  Slot urid;
  Slot link;  ///< The unit's previous record.
  Slot undo_next;
  Slot time;

  [[nodiscard]] constexpr u32 room() const { return kInterval - trailer; }
  [[nodiscard]] constexpr u8 lengths_end() const { return static_cast<u8>(previous_at + 2); }
};

/// Documented up to the URID. The rest is read from one real record.
inline constexpr Form kBasic{.trailer = 21,
                             .previous_at = 2,
                             .value_size = 6,
                             .least_header = 0x26,
                             .header_size_at = 0x17,
                             .type_at = 0x04,
                             .urid = {0x0A, 6},
                             .link = {0x10, 6},
                             .undo_next = {0x18, 6},
                             .time = {0x1E, 8}};

/// The slots are documented, but not where a value lies in its slot.
inline constexpr Form kExtended{.trailer = 37,
                                .previous_at = 4,
                                .value_size = 8,
                                .least_header = 0x4A,
                                .header_size_at = 0x2A,
                                .type_at = 0x2C,
                                .urid = {0x0A, 16},
                                .link = {0x1A, 16},
                                .undo_next = {0x30, 12},
                                .time = {0x3C, 14}};

/// Documented record types, each with its subtype.
enum Type : u32 {
  kBeginUnit = 0x0020'0001,
  kEndPhase1 = 0x0020'0004,
  kBeginPhase2 = 0x0020'0008,
  kPhaseTransition = 0x0020'000C,
  kEndCommit = 0x0020'0010,
  kBeginAbort = 0x0020'0020,
  kEndAbort = 0x0020'0040,
  kBeginCheckpoint = 0x0010'0001,
  kEndCheckpoint = 0x0010'0002,
  kUnitEntry = 0x0100'0001,
  kRestartUnitEntry = 0x0100'0002,
  kDictionary = 0x0002'000A,
  kPageSetControl = 0x0002'0000,
  kUndoOrRedo = 0x0600'0000,
};

/// From one real basic record: DBID, PSID and page number start here in a data record's body.
inline constexpr u8 kUsualPageKey = 1;
inline constexpr u8 kPageKeySize = 8;
/// Assumed: a page set control record's body has DBID and PSID, then here its names.
inline constexpr Slot kPageSetNames{6, 16};

enum Part : u8 { kWhole, kFirst, kMiddle, kLast };

/// A trailer byte is `constant ^ (facts[fact] & mask)`.
struct TrailerByte {
  u8 constant = 0;
  u8 fact = 0;
  u8 mask = 0;
};

/// What an interval's trailer might say. These are offsets of big-endian values in `Facts`.
enum Fact : u8 {
  kRba = 0,
  kLastTime = 8,
  kFirstTime = 16,
  kLastOffset = 24,
  kUsed = 26,
  kFree = 28,
  kBegins = 30,  ///< The length of the spanned record that starts here.
  kEnds = 32,
  kBeginsWithPrefixes = 34,
  kEndsWithPrefixes = 36,
  kSegments = 38,
  kFull = 40,  ///< FF if no record could start in the free space.
  kFactBytes = 41,
};
using Facts = std::array<u8, kFactBytes>;

/// An offset in a record. A negative one counts from the record's end.
struct Place {
  std::int16_t at = 0;

  [[nodiscard]] u32 in(u32 length) const { return static_cast<u32>(at) + (at < 0 ? length : 0); }
  /// Of a record that has `size` bytes here, in its body.
  [[nodiscard]] u32 least_length(u32 size, u32 header) const {
    return at < 0 ? header + static_cast<u32>(-at) : static_cast<u32>(at) + size;
  }
  friend bool operator==(Place, Place) = default;
};

/// A data record's pointer to the previous change of its page.
struct PagePointer {
  Place key_at;
  Place at;
  bool is_time = false;  ///< An LRSN, as in data sharing, and not an RBA.
};

inline constexpr size_t kMaxPrefix = 16;

struct Layout {
  bool extended = false;
  u8 header_size = 0;

  u8 mark_at = 0;  ///< The byte that says which Part a segment is.
  u8 mark_mask = 0;
  std::array<u8, 4> marks{};
  u8 prefix = 0;  ///< Bytes before a continuation's data.
  std::array<u8, kMaxPrefix> prefix_bytes{};

  // Where the low `value_size` bytes of each value lie.
  u8 urid_at = 0;
  u8 link_at = 0;
  u8 undo_next_at = 0;
  u8 time_at = 0;
  bool clock_proved = false;

  std::array<TrailerByte, kExtended.trailer> trailer{};
  std::optional<u8> trailer_rba_at;
  std::optional<u8> trailer_last_at;

  u16 stale_distance = 0;  ///< Free space repeats the interval this many back; 0 for none.
  u8 filler = 0;           ///< Otherwise it holds this.
  std::optional<PagePointer> pointer;

  [[nodiscard]] const Form& form() const { return extended ? kExtended : kBasic; }

  [[nodiscard]] u64 value(const u8* at) const {
    return extended ? load_big<u64>(at) : u64{load_big<u16>(at)} << 32 | load_big<u32>(at + 2);
  }
  void set_value(u8* at, u64 value) const {
    if (extended) {
      store_big<u64>(at, value);
    } else {
      store_big<u16>(at, static_cast<u16>(value >> 32));
      store_big<u32>(at + 2, static_cast<u32>(value));
    }
  }
  /// A basic LRSN stands for a stretch of time; `fill` picks its start or its end.
  [[nodiscard]] Lrsn lrsn_of(const u8* record, u8 fill) const {
    const u8* at = record + time_at;
    if (!extended) {
      return Lrsn::from_clock(0, value(at) << 16 | fill * 0x0101U, fill);
    }
    const Slot slot = kExtended.time;
    return Lrsn::from_clock(time_at > slot.at ? at[-1] : 0, value(at),
                            time_at + 8 < slot.end() ? at[8] : 0);
  }
  void set_mark(u8* segment, Part part) const {
    segment[mark_at] = static_cast<u8>((segment[mark_at] & ~mark_mask) | marks[part]);
  }
  /// How long a record must be to hold the page pointer and its key.
  [[nodiscard]] u32 pointer_end() const {
    return pointer ? std::max(pointer->at.least_length(form().value_size, header_size),
                              pointer->key_at.least_length(kPageKeySize, header_size))
                   : ~0U;
  }

  void save(Writer& out) const;
  /// Checks every offset that a decoder will use.
  static Layout load(bool extended, Cursor& in);
};

inline Place usual_page_key(const Layout& layout) {
  return {static_cast<std::int16_t>(layout.header_size + kUsualPageKey)};
}

/// Whether a record that comes next after `offset` normally starts in the next interval.
/// Documented: a first segment needs the whole header and some data.
inline bool lacks_room(const Layout& layout, u32 offset) {
  return offset % kInterval + layout.header_size >= layout.form().room();
}

/// Where a record ends if each of its segments but the last fills its interval.
inline u64 record_end(const Layout& layout, u32 offset, u32 length) {
  const u32 room = layout.form().room();
  const u32 first = room - offset % kInterval;
  if (length <= first) [[likely]] {
    return offset + length;
  }
  const u32 step = room - layout.prefix;
  const u32 rest = length - first - 1;
  return (u64{offset / kInterval} + 1 + rest / step) * kInterval + layout.prefix + rest % step + 1;
}

/// Remembers the last log point of each page that it has room for.
class PagePoints {
 public:
  explicit PagePoints(Arena& arena) : points_(arena.filled<u64>(size_t{1} << kBits, 0)) {}
  u64& of(const u8* key) { return points_[hash_bits(load_big<u64>(key), kBits)]; }

 private:
  static constexpr unsigned kBits = 15;
  std::span<u64> points_;
};

/// A record's flags. Three fields of two bits each hold a Guess.
enum Flag : u8 { kOddStart = 0x01, kLinkShift = 1, kUndoNextShift = 3, kPointerShift = 5 };
enum Guess : u8 { kExpected = 0, kZero = 1, kDistance = 2, kAbsent = 3 };
/// Indexes into Records::numbers.
enum Numbers : u8 { kUnitNumbers, kLinkNumbers, kPointerNumbers };

}  // namespace arclog::db2z
