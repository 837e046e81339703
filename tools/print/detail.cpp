#include "tools/print/detail.h"

#include "codec/framing/type_names.h"
#include "codec/framing/wal/names.h"
#include "tools/print/entry_detail.h"

namespace arclog::print {
namespace {

bool is_wal(const LogRecord& record) { return record.format == LogFormat::postgresql_wal; }

std::string_view kind_of(const LogRecord& record) {
  return kind_of_record(record.format,
                        is_wal(record) ? u32{record.type} << 8 : u32{record.type} << 16);
}

/// A WAL record states its whole length, even if it is cut.
size_t length_of(const LogRecord& record) {
  return is_wal(record) ? load_little<u32>(record.bytes.data()) : record.bytes.size();
}

void write_lsn(TextOut& out, Rba position) {
  const u64 high = position.low >> 32;
  (high < 10 ? out << high : out << fmt::format("{:X}", high)) << '/';
  out.hex(position.low, 8);
}

/// With no `bodies`, the text is ASCII.
void dump(TextOut& out, Bytes bytes, bool is_header, const rows::Bodies* bodies) {
  constexpr size_t kLine = 32;
  for (size_t start = 0; start < bytes.size(); start += kLine) {
    const Bytes line = bytes.subspan(start, std::min(kLine, bytes.size() - start));
    is_header ? out << (start == 0 ? "  *LRH*" : "       ") : (out << "   ").hex(start, 4);
    for (size_t at = 0; at < kLine; ++at) {
      out << (at % 4 == 0 ? " " : "");
      at < line.size() ? out.hex(line[at], 2) : out << "  ";
    }
    out << "  *";
    for (const u8 byte : line) {
      out << (bodies != nullptr            ? bodies->character(byte)
              : byte >= ' ' && byte <= '~' ? static_cast<char>(byte)
                                           : '.');
    }
    out << "*\n";
  }
}

void write_wal(TextOut& out, const LogRecord& record, bool cut, Clock& clock) {
  write_lsn(out << "lsn ", record.position);
  write_lsn(out << "  prev ", record.previous);
  out << "  tx " << record.unit.low << "  " << kind_of(record) << ' ';
  out.hex(record.subtype, 2) << "  length " << length_of(record);
  if (const u64 object = record.object.value_or(0); object != 0) {
    out << "  rel " << split_object(object, record.format).first << '/'
        << split_object(object, record.format).second;
  }
  if (record.lrsn) {
    out << "  " << clock.text(record.lrsn->time());
  }
  out << (cut ? "  (cut off)\n" : "\n");
}

}  // namespace

void write_json(TextOut& out, const LogRecord& record, const reader::Log& log, bool cut,
                Clock& clock) {
  out << R"({"rba":")" << record.position;
  record.lrsn&& is_db2z(record.format) ? out << R"(","lrsn":")" << *record.lrsn << R"(","time":)"
                                       : out << R"(","lrsn":null,"time":)";
  record.lrsn ? out << '"' << clock.text(clock.time_of(*record.lrsn, record.format)) << '"'
              : out << "null";
  (out << R"(,"type":")").hex(record.type, 4) << R"(","subtype":")";
  out.hex(record.subtype, 4) << R"(","urid":")" << record.unit << R"(","length":)"
                             << length_of(record);
  const auto [database, space] = split_object(record.object.value_or(0), record.format);
  if (is_wal(record)) {
    write_lsn(out << R"(,"lsn":")", record.position);
    out << R"(","xid":)" << record.unit.low << R"(,"rmgr":")" << kind_of(record) << '"';
    if (space != 0) {
      out << R"(,"database":)" << database << R"(,"relation":)" << space;
    }
  } else if (states_positions(record.format)) {
    write_entry_json(out, record, log);
  } else {
    out << R"(,"member":)" << record.member;
    if (record.object.value_or(0) != 0) {
      ((out << R"(,"dbid":")").hex(database, 4) << R"(","obid":")").hex(space, 4) << '"';
    }
    if (record.page) {
      (out << R"(,"page":")").hex(*record.page, 8)
          << (record.role == Role::compensation ? R"(","clr":true)" : R"(","clr":false)");
    }
  }
  out << (cut ? R"(,"cut":true})"
                "\n"
              : "}\n");
}

void write_detail(TextOut& out, const LogRecord& record, const reader::Log& log, bool cut,
                  Clock& clock, const rows::Bodies& bodies) {
  constexpr std::array kOperations{"INSERT", "DELETE", "UPDATE IN-PLACE", "UPDATE NOT IN-PLACE"};
  if (is_wal(record)) {
    return write_wal(out, record, cut, clock);
  }
  if (states_positions(record.format)) {
    write_entry_detail(out, record, log, clock);
    out << (cut ? "  (cut off)\n" : "");
    dump(out, record.body(), false, family_of(record.format) == Family::ibmi ? &bodies : nullptr);
    out << '\n';
    return;
  }
  out << record.position;
  if (record.member != 0) {
    out << "  MEMBER(" << record.member << ')';
  }
  if (record.unit != Rba{}) {
    out << "  URID(" << record.unit << ')';
  }
  if (record.lrsn) {
    out << "  LRSN(" << *record.lrsn << ")  " << clock.text(clock.time_of(*record.lrsn));
  }
  (out << "\n  TYPE(").hex(record.type, 4) << ' ' << kind_of(record) << ")  SUBTYPE(";
  const std::optional<rows::Entry> entry = cut ? std::nullopt : bodies.entry(record);
  const std::string_view name = entry ? kOperations.at(static_cast<size_t>(entry->operation))
                                      : db2z_subtype_name(record.type, record.subtype);
  out.hex(record.subtype, 4) << (name.empty() ? "" : " ") << name << ")  LENGTH("
                             << record.bytes.size() << (cut ? ", cut off)" : ")");
  if (const u64 object = record.object.value_or(0); object != 0) {
    ((out << "\n  DBID(").hex(object >> 16, 4) << ")  OBID(").hex(object, 4) << ')';
  }
  if (record.page) {
    (out << "  PAGE(").hex(*record.page, 8)
        << (record.role == Role::compensation ? ")  CLR(YES)" : ")  CLR(NO)");
  }
  if (entry) {
    (out << "  ID(").hex(entry->row, 2) << ')';
  }
  if (const auto who = record.role == Role::begin ? bodies.identity(record) : std::nullopt) {
    out << "\n  PLAN(" << who->plan << ")  AUTHID(" << who->authid << ")  CORRID("
        << who->correlation << ")  CONNID(" << who->connection << ')';
  }
  out << '\n';
  dump(out, record.bytes.first(record.header_size), true, &bodies);
  dump(out, record.body(), false, &bodies);
  out << '\n';
}

}  // namespace arclog::print
