#include "tools/print/summary.h"

#include "codec/framing/type_names.h"

namespace arclog::print {
namespace {

std::string_view outcome_name(Unit::Outcome outcome) {
  constexpr std::array kNames{"inflight",  "indoubt", "in-commit", "in-abort",
                              "committed", "aborted", "unknown"};
  return kNames.at(static_cast<size_t>(outcome));
}

}  // namespace

std::string_view SummaryWriter::name_of(u64 object, LogFormat format) {
  std::string& name = names_[object];
  name = name.empty() ? object_label(format, object) : name;
  return name;
}

void SummaryWriter::section(std::string_view key, std::string_view title) {
  if (json_) {
    out_ << (sections_ == 0 ? "{\"" : "\n],\"") << key << "\":[";
  } else {
    out_ << (sections_ == 0 ? "" : items_ == 0 ? "  none\n\n" : "\n") << title << '\n';
  }
  ++sections_;
  items_ = 0;
}

void SummaryWriter::item() {
  out_ << (!json_ ? "  " : items_ == 0 ? "\n{" : ",\n{");
  ++items_;
}

void SummaryWriter::write(std::string_view name, const Point& point) {
  const std::string_view time =
      point.lrsn ? clock_.text(clock_.time_of(*point.lrsn, point.format)) : "";
  if (!json_) {
    out_ << "  " << name << ' ' << point.position << (time.empty() ? "" : " ") << time;
    return;
  }
  out_ << ",\"" << name << R"(_rba":")" << point.position << R"(",")" << name << R"(_lrsn":)";
  point.lrsn&& is_db2z(point.format) ? out_ << '"' << *point.lrsn << '"' : out_ << "null";
  out_ << ",\"" << name << R"(_time":)";
  time.empty() ? out_ << "null" : out_.quoted(time);
}

void SummaryWriter::write_json(const Unit& unit) {
  out_ << R"("urid":")" << unit.id << R"(","member":)" << unit.first.member << R"(,"outcome":")"
       << outcome_name(unit.outcome) << R"(","complete":)" << (unit.complete ? "true" : "false");
  for (const auto& [key, field] : {std::pair{R"(,"plan":)", &rows::Identity::plan},
                                   {R"(,"authid":)", &rows::Identity::authid},
                                   {R"(,"correlation":)", &rows::Identity::correlation},
                                   {R"(,"connection":)", &rows::Identity::connection},
                                   {R"(,"connection_type":)", &rows::Identity::connection_type}}) {
    unit.who ? (out_ << key).quoted(*unit.who.*field) : out_ << key << "null";
  }
  write("start", unit.first);
  write("end", unit.last);
  out_ << R"(,"records":)" << unit.records << R"(,"bytes":)" << unit.bytes << R"(,"objects":{)";
  for (const auto& object : unit.objects) {
    out_ << (&object == unit.objects.data() ? "\"" : ",\"")
         << name_of(object.first, unit.first.format);
    out_ << "\":" << object.second;
  }
  out_ << "}}";
}

void SummaryWriter::write_text(const Unit& unit) {
  const bool is_wal = unit.first.format == LogFormat::postgresql_wal;
  is_wal ? out_ << "tx " << unit.id.low : out_ << "URID " << unit.id;
  if (unit.first.member != 0) {
    out_ << "  member " << unit.first.member;
  }
  out_ << "  " << outcome_name(unit.outcome) << (unit.complete || is_wal ? "" : " (partial)");
  if (const auto& who = unit.who) {
    out_ << "  plan " << who->plan << "  authid " << who->authid << "  correlation "
         << who->correlation << "  connection " << who->connection;
  }
  out_ << "\n  ";
  write("from", unit.first);
  write("to", unit.last);
  out_ << "\n    " << unit.records << " records, " << unit.bytes << " bytes";
  for (const auto& object : unit.objects) {
    out_ << (&object == unit.objects.data() ? ", changes to " : ", ")
         << name_of(object.first, unit.first.format);
    out_ << " (" << object.second << ')';
  }
  out_ << '\n';
}

void SummaryWriter::add(const Unit& unit) {
  if (sections_ == 0) {
    section("units", "Units of recovery that end");
  }
  item();
  json_ ? write_json(unit) : write_text(unit);
  committed_ += unit.outcome == Unit::Outcome::committed ? 1 : 0;
  aborted_ += unit.outcome == Unit::Outcome::aborted ? 1 : 0;
}

void SummaryWriter::finish(const UnitSurvey& survey, bool filtered) {
  if (sections_ == 0) {
    section("units", "Units of recovery that end");
  }
  const auto begin_item = [&](const Point& point) {
    item();
    out_ << (json_ ? R"("member":)" : "member ") << point.member;
  };
  section("checkpoints", "Checkpoints");
  for (const Checkpoint& checkpoint : survey.checkpoints()) {
    begin_item(checkpoint.begin);
    write("begin", checkpoint.begin);
    write("end", checkpoint.end);
    out_ << (json_ ? R"(,"open_units":)" : "  open units ") << checkpoint.open_units
         << (json_ ? '}' : '\n');
  }
  section("quiet_points", "Quiet points: no unit is open after these records");
  for (const QuietPoint& point : survey.quiet_points()) {
    begin_item(point.after);
    write("after", point.after);
    if (point.until) {
      write("until", *point.until);
    }
    out_ << (json_          ? (point.proved ? R"(,"proved":true})" : R"(,"proved":false})")
             : point.proved ? "\n"
                            : "  (no checkpoint proves it)\n");
  }
  section("inflight", "Open at the end");
  for (const Unit& unit : survey.open_units()) {
    if (!filtered || unit.selected) {
      add(unit);
    }
  }
  if (json_) {
    out_ << "\n],\"committed\":" << committed_ << ",\"aborted\":" << aborted_
         << ",\"inflight_proved\":" << (survey.knows_all_open() ? "true" : "false") << "}\n";
  } else {
    out_ << (items_ == 0 ? "  none\n\n" : "\n") << committed_ << " committed, " << aborted_
         << " aborted, " << items_
         << (survey.knows_all_open()
                 ? " open\n"
                 : " open, or more: no checkpoint shows those that began earlier\n");
  }
}

}  // namespace arclog::print
