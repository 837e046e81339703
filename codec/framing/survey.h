#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "codec/base/log_point.h"

// What a framing reports about one block, in terms that every log family shares.
namespace arclog {

/// The numbers are stored.
enum class LogFormat : u8 {
  other = 0,
  db2z_basic = 1,
  db2z_extended = 2,
  postgresql_wal = 3,
  luw_extent = 4,
  luw_buffer = 5,
  ibmi_buffer = 6,
  ibmi_outfile = 7
};
inline constexpr LogFormat kLastLogFormat = LogFormat::ibmi_outfile;

enum class Family : u8 { none, db2z, wal, luw, ibmi };

constexpr Family family_of(LogFormat format) {
  constexpr std::array kFamilies{Family::none, Family::db2z, Family::db2z, Family::wal,
                                 Family::luw,  Family::luw,  Family::ibmi, Family::ibmi};
  return kFamilies[static_cast<size_t>(format)];
}
constexpr bool is_db2z(LogFormat format) {
  return format == LogFormat::db2z_basic || format == LogFormat::db2z_extended;
}
/// Whether its records state their positions, which are then no offsets in a file.
constexpr bool states_positions(Family family) { return family >= Family::luw; }
constexpr bool states_positions(LogFormat format) { return format >= LogFormat::luw_extent; }

std::string_view to_string(LogFormat format);

/// The log that an archive is part of.
struct Stream {
  LogFormat format = LogFormat::other;
  u64 system = 0;             ///< PostgreSQL's system identifier, or a Db2 LUW database's seed.
  std::optional<u32> member;  ///< The data sharing member (0 without sharing), the timeline, or a
                              ///< log chain's time.
  u32 segment_size = 0;       ///< Where all archives of the log have one size.
  friend bool operator==(const Stream&, const Stream&) = default;
};

/// The records of one type that concern one object.
struct Tally {
  u32 type = 0;    ///< Db2: type and subtype. PostgreSQL: resource manager and operation.
  u64 object = 0;  ///< Db2: DBID and PSID. PostgreSQL: database and relation file. 0 for none.
  u64 records = 0;
  u64 bytes = 0;
  u64 stored = 0;  ///< Their estimated share of the compressed file.
  friend bool operator==(const Tally&, const Tally&) = default;
};

/// The two halves of a Tally's object.
inline std::pair<u64, u64> split_object(u64 object, LogFormat format) {
  const unsigned shift = format == LogFormat::postgresql_wal ? 32 : 16;
  return {object >> shift, object & ((u64{1} << shift) - 1)};
}

/// A record that later work must find without reading the log.
struct Landmark {
  enum class Kind : u8 { begin_checkpoint = 0, end_checkpoint = 1, dictionary = 2 };
  Kind kind = Kind::begin_checkpoint;
  Rba position;
  std::optional<Lrsn> lrsn;
  u64 object = 0;
  std::optional<Rba> redo;  ///< Where recovery from a PostgreSQL checkpoint starts.
  friend bool operator==(const Landmark&, const Landmark&) = default;
};

/// What a block shows of a unit of recovery.
struct UnitSighting {
  u64 id = 0;
  u32 first_offset = 0;
  bool begins = false;
  bool ends = false;
};

struct ObjectName {
  u64 object = 0;
  Buffer name;  ///< As logged: for z/OS, database and space in 8 EBCDIC bytes each. IBM i:
                ///< LIBRARY.FILE.
  friend bool operator==(const ObjectName&, const ObjectName&) = default;
};

/// The records that cross the edges of a stretch of Db2 log.
struct Seams {
  u32 leading = 0;  ///< The bytes at its start that belong to an earlier record.
  /// If its last record is cut off: the bytes that are missing, or 0 if the log does not say.
  std::optional<u32> missing;
  friend bool operator==(const Seams&, const Seams&) = default;
};

/// A journal receiver. Its number is the high part of its entries' positions.
struct Receiver {
  u16 number = 0;
  std::string name;  ///< Empty if no entry names it.
  friend bool operator==(const Receiver&, const Receiver&) = default;
};

/// A receiver's name without its number.
inline std::string stem_of(const std::string& receiver) {
  return receiver.substr(0, receiver.find_last_not_of("0123456789+") + 1);
}

/// The number that its name ends in or, if that would not rise, the next one.
u16 receiver_number(std::string_view name, std::optional<u16> previous);

/// What shows whether another file goes on from this one, where records state their positions.
struct Sequence {
  bool unbroken = true;      ///< Each record has the position that follows the last.
  std::optional<Rba> start;  ///< If that is before the first record.
  std::optional<Rba> next;   ///< The next file starts there, or earlier.
  std::string next_receiver;
  std::vector<Receiver> receivers;
  friend bool operator==(const Sequence&, const Sequence&) = default;
};

struct Survey {
  Stream stream;
  std::optional<Rba> base;  ///< The position of the block's first byte, if it is proved.
  /// The offsets that the log covers. The last may lie past the block, at the end of a segment.
  std::optional<Range<u64>> covered;
  std::optional<u32> first_record;
  /// Where the records stop for no stated reason. It is the end of the log, unless more follows.
  std::optional<u32> stop;
  Seams seams;
  std::optional<Range<Lrsn>> lrsns;  ///< Of the first and the last record.
  std::optional<Range<Time>> times;  ///< The earliest and the latest.
  std::vector<Range<u64>> flaws;     ///< The offsets of pages that do not parse. They may overlap.
  std::vector<Tally> tallies;        ///< Of records that start in the block. A key may recur.
  std::vector<Landmark> landmarks;
  std::vector<UnitSighting> units;  ///< A unit may recur.
  std::vector<ObjectName> names;

  // Only where records state their positions.
  std::optional<Range<Rba>> positions;  ///< From that of the first record.
  std::optional<Sequence> sequence;
  bool keeps_next = false;  ///< What an earlier block said of the next file still holds.
};

template <class T>
void widen(std::optional<Range<T>>& range, const T& value) {
  range = range ? Range<T>{std::min(range->first, value), std::max(range->last, value)}
                : Range<T>{value, value};
}

/// Moves the range's end to `next`'s, as for two ranges in log order.
template <class T>
void extend(std::optional<Range<T>>& range, const Range<T>& next) {
  range = Range<T>{range ? range->first : next.first, next.last};
}

}  // namespace arclog
