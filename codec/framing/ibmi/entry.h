#pragma once

#include "codec/framing/log_record.h"

// IBM i journal entries, in two export formats. docs/verified.md gives the evidence.
namespace arclog::ibmi {

inline constexpr size_t kNameSize = 10;

/// Where a format has the fields that both have.
struct Form {
  u16 fixed, sequence, time, system_sequence, count, cycle, code, job, program, object, user,
      system;
  u16 number_size;  ///< Of the sequences, the count and the cycle.
};
inline constexpr Form kRetrieved{236, 24, 32, 48, 56, 64, 98, 101, 127, 157, 187, 208, 8};
inline constexpr Form kOutfile{555, 5, 28, 220, 145, 166, 25, 54, 80, 115, 186, 196, 20};
inline const Form& form_of(LogFormat format) {
  return format == LogFormat::ibmi_outfile ? kOutfile : kRetrieved;
}

/// RJNE0200's displacements, and what stands in front of its data.
enum Displacement : u8 {
  kToNext = 0,
  kToNulls = 4,
  kToData = 8,
  kToXid = 12,
  kToWorkUnit = 16,
  kToReceiver = 20
};
inline constexpr size_t kDataHead = 16;
inline constexpr size_t kOutfileReceiver = 240;

/// A journal code and an entry type, as a record's type and subtype have them: in ASCII.
constexpr u32 kind(std::string_view name) {
  return u32{static_cast<u8>(name[0])} << 16 | u32{static_cast<u8>(name[1])} << 8 |
         static_cast<u8>(name[2]);
}
inline u32 kind_of(const LogRecord& record) { return u32{record.type} << 16 | record.subtype; }

/// Nothing unless all are EBCDIC digits.
std::optional<u64> read_digits(Bytes digits);
void write_digits(MutableBytes digits, u64 value);
/// A name in CCSID 37, without its padding.
std::string read_name(Bytes name);
/// Stands for a file in a library, given as in an entry: the file first, padded, in CCSID 37.
u64 object_of(Bytes file_and_library);

/// The numbers and the clock of an entry that has its fixed part.
u64 read_number(const Form& form, const u8* entry, size_t at);
void write_number(const Form& form, u8* entry, size_t at, u64 value);
std::optional<Time> read_time(const Form& form, const u8* entry);
void write_time(u8* outfile_entry, Time time);

/// `nulls_width` is that of an outfile's JONVI. It narrows the bytes to the end of the entry's
/// data.
void describe(LogRecord& record, u32 nulls_width);

/// The fields of a described entry.
class Entry {
 public:
  enum class Minimized : u8 { no, unreadably, by_fields };

  explicit Entry(const LogRecord& record) : record_(record), form_(form_of(record.format)) {}

  [[nodiscard]] u64 row_number() const {
    return read_number(form_, record_.bytes.data(), form_.count);
  }
  /// A character for each column, or none.
  [[nodiscard]] Bytes nulls() const;
  [[nodiscard]] Minimized minimized() const;
  /// LIBRARY.FILE, or empty.
  [[nodiscard]] std::string table() const;
  [[nodiscard]] Bytes member() const {
    return record_.bytes.subspan(form_.object + 2 * kNameSize, kNameSize);
  }
  [[nodiscard]] std::string job() const { return name(form_.job); }
  [[nodiscard]] std::string program() const { return name(form_.program); }
  [[nodiscard]] std::string user() const { return name(form_.user); }
  [[nodiscard]] std::string system() const { return name(form_.system, 8); }

 private:
  [[nodiscard]] std::string name(size_t at, size_t size = kNameSize) const {
    return read_name(record_.bytes.subspan(at, size));
  }

  const LogRecord& record_;
  const Form& form_;
};

}  // namespace arclog::ibmi
