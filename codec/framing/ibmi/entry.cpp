#include "codec/framing/ibmi/entry.h"

#include <algorithm>

#include "codec/base/checksum.h"
#include "codec/base/code_page.h"

namespace arclog::ibmi {
namespace {

namespace chrono = std::chrono;

constexpr u8 kBlank = 0x40;
constexpr size_t kFlagsAt = 218;

/// Of YYYY-MM-DD-HH.MM.SS.ffffff: where each number is, and its digits.
constexpr std::array<std::pair<u8, u8>, 7> kTimeParts{
    {{0, 4}, {5, 2}, {8, 2}, {11, 2}, {14, 2}, {17, 2}, {20, 6}}};

char letter(u8 byte) { return ebcdic_as_ascii()[byte]; }

Role role_of(u32 code) {
  switch (code) {
    case kind("RPT"):
    case kind("RPX"):
    case kind("RUP"):
    case kind("RDL"):
      return Role::change;
    case kind("RDR"):
    case kind("RUR"):
      return Role::compensation;
    case kind("CSC"):
      return Role::begin;
    case kind("CCM"):
      return Role::commit;
    case kind("CRB"):
      return Role::rollback;
    default:
      return Role::other;
  }
}

}  // namespace

std::optional<u64> read_digits(Bytes digits) {
  u64 value = 0;
  bool valid = true;
  for (const u8 digit : digits) {
    valid &= digit >= 0xF0 && digit <= 0xF9;
    value = value * 10 + (digit & 0xFU);
  }
  return valid ? std::optional(value) : std::nullopt;
}

void write_digits(MutableBytes digits, u64 value) {
  std::ranges::fill(digits, 0xF0);
  for (size_t at = digits.size(); value != 0 && at-- != 0; value /= 10) {
    digits[at] |= static_cast<u8>(value % 10);
  }
}

std::string read_name(Bytes name) {
  std::string text(name.size(), 0);
  std::ranges::transform(name, text.begin(), [](u8 byte) {
    return byte == 0 ? ' ' : letter(byte) != 0 ? letter(byte) : '?';
  });
  text.erase(text.find_last_not_of(' ') + 1);
  return text;
}

u64 object_of(Bytes file_and_library) {
  return file_and_library[0] == kBlank || file_and_library[0] == 0 ? 0 : checksum(file_and_library);
}

u64 read_number(const Form& form, const u8* entry, size_t at) {
  return form.number_size == sizeof(u64) ? load_big<u64>(entry + at)
                                         : read_digits({entry + at, form.number_size}).value_or(0);
}

void write_number(const Form& form, u8* entry, size_t at, u64 value) {
  form.number_size == sizeof(u64) ? store_big<u64>(entry + at, value)
                                  : write_digits({entry + at, form.number_size}, value);
}

std::optional<Time> read_time(const Form& form, const u8* entry) {
  if (form.number_size == sizeof(u64)) {
    constexpr chrono::sys_days kZero = chrono::year{2000} / 1 / 1;
    return kZero + chrono::microseconds(
                       static_cast<i64>(load_big<u64>(entry + form.time) ^ u64{1} << 63) >> 12);
  }
  std::array<unsigned, kTimeParts.size()> parts{};
  for (size_t at = 0; at < parts.size(); ++at) {
    const std::optional<u64> part =
        read_digits({entry + form.time + kTimeParts[at].first, kTimeParts[at].second});
    if (!part) {
      return std::nullopt;
    }
    parts[at] = static_cast<unsigned>(*part);
  }
  const chrono::year_month_day day =
      chrono::year(static_cast<int>(parts[0])) / chrono::month(parts[1]) / chrono::day(parts[2]);
  return day.ok() && parts[0] >= 1900
             ? std::optional(chrono::sys_days(day) +
                             chrono::seconds((parts[3] * 60 + parts[4]) * 60 + parts[5]) +
                             chrono::microseconds(parts[6]))
             : std::nullopt;
}

void write_time(u8* outfile_entry, Time time) {
  const chrono::sys_days midnight = chrono::floor<chrono::days>(time);
  const chrono::year_month_day day(midnight);
  const auto micros = static_cast<u64>((time - midnight).count());
  const u64 seconds = micros / 1'000'000;
  const std::array<u64, kTimeParts.size()> parts{static_cast<u16>(int{day.year()}),
                                                 unsigned{day.month()},
                                                 unsigned{day.day()},
                                                 seconds / 3600,
                                                 seconds / 60 % 60,
                                                 seconds % 60,
                                                 micros % 1'000'000};
  u8* text = outfile_entry + kOutfile.time;
  for (size_t at = 0; at < parts.size(); ++at) {
    write_digits({text + kTimeParts[at].first, kTimeParts[at].second}, parts[at]);
    if (at != 0) {
      text[kTimeParts[at].first - 1] = at <= 3 ? 0x60 : 0x4B;
    }
  }
}

void describe(LogRecord& record, u32 nulls_width) {
  const Form& form = form_of(record.format);
  const Bytes bytes = record.bytes;
  size_t start = form.fixed + 2 + size_t{nulls_width} + 2;
  size_t size = 0;
  if (record.format == LogFormat::ibmi_outfile) {
    size = start <= bytes.size() ? load_big<u16>(&bytes[start - 2]) : 0;
  } else if (start = load_big<u32>(&bytes[kToData]) + kDataHead;
             start != kDataHead && start <= bytes.size()) {
    size = read_digits(bytes.subspan(start - kDataHead, 5)).value_or(0);
  } else {
    start = bytes.size();
  }
  record.header_size = static_cast<u32>(std::min(start, bytes.size()));
  record.bytes = bytes.first(std::min(start + size, bytes.size()));
  record.order = std::endian::big;
  record.type = static_cast<u8>(letter(bytes[form.code]));
  record.subtype =
      static_cast<u16>(letter(bytes[form.code + 1U]) << 8 | letter(bytes[form.code + 2U]));
  record.role = role_of(kind_of(record));
  record.unit = {0, read_number(form, bytes.data(), form.cycle)};
  record.starts_unit = record.role == Role::begin;
  record.ends_unit = record.role == Role::commit || record.role == Role::rollback;
  record.object = object_of(bytes.subspan(form.object, 2 * kNameSize));
  const std::optional<Time> time = read_time(form, bytes.data());
  record.lrsn = time ? std::optional(Lrsn::at(*time)) : std::nullopt;
}

Bytes Entry::nulls() const {
  const Bytes head = record_.bytes.first(record_.header_size);
  const bool is_outfile = record_.format == LogFormat::ibmi_outfile;
  const size_t at = is_outfile ? form_.fixed : load_big<u32>(&head[kToNulls]);
  const size_t start = at + (is_outfile ? sizeof(u16) : sizeof(u32));
  if (at == 0 || start > record_.bytes.size()) {
    return {};
  }
  const size_t count =
      is_outfile ? load_big<u16>(&record_.bytes[at]) : load_big<u32>(&record_.bytes[at]);
  Bytes found = record_.bytes.subspan(
      start,
      std::min(count,
               (is_outfile ? std::max(head.size() - 2, start) : record_.bytes.size()) - start));
  while (!found.empty() && found.back() == kBlank) {
    found = found.first(found.size() - 1);
  }
  return found;
}

Entry::Minimized Entry::minimized() const {
  const u8 flags = record_.bytes[kFlagsAt];
  if (record_.format == LogFormat::ibmi_outfile) {
    return flags == 0xF1   ? Minimized::unreadably
           : flags == 0xF2 ? Minimized::by_fields
                           : Minimized::no;
  }
  return (flags & 0x02) != 0   ? Minimized::by_fields
         : (flags & 0x08) != 0 ? Minimized::unreadably
                               : Minimized::no;
}

std::string Entry::table() const {
  return record_.object == 0U ? "" : name(form_.object + kNameSize) + "." + name(form_.object);
}

}  // namespace arclog::ibmi
