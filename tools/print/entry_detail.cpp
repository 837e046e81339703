#include "tools/print/entry_detail.h"

#include <fmt/ranges.h>

#include "codec/framing/ibmi/entry.h"
#include "codec/framing/luw/record.h"
#include "codec/framing/type_names.h"

namespace arclog::print {
namespace {

std::string_view receiver_of(const LogRecord& record, const reader::Log& log) {
  const std::vector<Receiver>& all = log.plan().receivers;
  const auto found = std::ranges::lower_bound(all, record.position.high, {}, &Receiver::number);
  return found != all.end() ? std::string_view(found->name) : "";
}

std::string type_of(const LogRecord& entry) {
  return {static_cast<char>(entry.subtype >> 8), static_cast<char>(entry.subtype)};
}

void write_rows(TextOut& out, const LogRecord& record) {
  const Bytes body = record.body();
  const bool in_empty =
      record.subtype == luw::kInsertInEmpty || record.subtype == luw::kDeleteToEmpty;
  size_t start = 0;
  for (size_t rows = record.subtype == luw::kUpdate ? 2 : 1;
       rows != 0 && record.subtype != luw::kMultiInsert; --rows) {
    const size_t row = start + (in_empty ? luw::kRowInEmpty : luw::kRow);
    if (row + luw::kRowData > body.size()) {
      return;
    }
    const u16 length = load_in<u16>(record.order, &body[row + luw::kRowLength]);
    out << fmt::format("  RID x{:02X}  subrecord length {}  offset {}{}\n",
                       fmt::join(body.subspan(start + luw::kRid, 6), ""), length,
                       load_in<u16>(record.order, &body[row - 2]),
                       body[row + luw::kInnerType] == 0 ? "  Internal control" : "");
    start = row + length;
  }
}

void write_luw(TextOut& out, const LogRecord& record, Clock& clock) {
  out << (record.format == LogFormat::luw_extent ? "  offset " : "  LSN ") << record.position.low
      << "  size " << record.bytes.size() << "  transaction ";
  out.hex(record.unit.low, 12) << "  flags ";
  out.hex(record.flags, 4) << (record.sqlcode != 0 ? fmt::format("  sqlcode {}", record.sqlcode)
                                                   : "")
                           << "\n  ";
  out.hex(record.type, 2) << ' ' << luw::type_name(record.type);
  if (record.subtype != 0) {
    const u64 object = record.object.value_or(0);
    out << "  component " << (record.subtype >> 8) << "  function " << (record.subtype & 0xFF)
        << ' ' << luw::function_name(record.subtype) << "  table space " << (object >> 16)
        << "  table " << (object & 0xFFFF);
  }
  if (record.lrsn) {
    out << "  " << clock.text(record.lrsn->time()) << " ("
        << std::chrono::floor<std::chrono::seconds>(record.lrsn->time()).time_since_epoch().count()
        << ')';
  }
  const std::string authid = luw::authid_of(record);
  out << (authid.empty() ? "" : "  authorization id ") << authid << '\n';
  if (record.role == Role::change) {
    write_rows(out, record);
  }
}

}  // namespace

void write_entry_json(TextOut& out, const LogRecord& record, const reader::Log& log) {
  const u64 object = record.object.value_or(0);
  if (family_of(record.format) == Family::luw) {
    out << R"(,"lsn":)" << record.position.low << R"(,"kind":")" << luw::type_name(record.type)
        << R"(","flags":")";
    out.hex(record.flags, 4) << R"(","sqlcode":)" << record.sqlcode;
    if (record.subtype != 0) {
      out << R"(,"function":")" << luw::function_name(record.subtype) << R"(","tbspaceid":)"
          << (object >> 16) << R"(,"tableid":)" << (object & 0xFFFF);
    }
    if (const std::string authid = luw::authid_of(record); !authid.empty()) {
      (out << R"(,"authid":)").quoted(authid);
    }
    return;
  }
  const ibmi::Entry entry(record);
  (out << R"(,"receiver":)").quoted(receiver_of(record, log))
      << R"(,"sequence":)" << record.position.low << R"(,"code":")"
      << static_cast<char>(record.type);
  (out << R"(","entry_type":)").quoted(type_of(record))
      << R"(,"cycle":)" << record.unit.low << R"(,"rrn":)" << entry.row_number();
  (out << R"(,"object":)").quoted(entry.table());
  (out << R"(,"job":)").quoted(entry.job());
  (out << R"(,"user":)").quoted(entry.user());
  (out << R"(,"program":)").quoted(entry.program());
}

void write_entry_detail(TextOut& out, const LogRecord& record, const reader::Log& log,
                        Clock& clock) {
  out << record.position;
  if (family_of(record.format) == Family::luw) {
    return write_luw(out, record, clock);
  }
  const ibmi::Entry entry(record);
  out << "  " << receiver_of(record, log) << ':' << record.position.low << "  "
      << clock.text(clock.time_of(record.lrsn.value_or(Lrsn{}), record.format)) << "\n  "
      << static_cast<char>(record.type) << ' ' << type_of(record) << ' '
      << kind_of_record(record.format, ibmi::kind_of(record)) << "  " << entry.table() << "  RRN "
      << entry.row_number() << "  cycle " << record.unit.low << "  job " << entry.job() << "  user "
      << entry.user() << "  program " << entry.program() << '\n';
}

}  // namespace arclog::print
