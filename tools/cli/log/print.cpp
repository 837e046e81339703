#include "codec/base/output_file.h"
#include "codec/framing/ibmi/entry.h"
#include "tools/cli/commands.h"
#include "tools/cli/log/reading.h"
#include "tools/print/detail.h"
#include "tools/print/summary.h"
#include "tools/print/sysin.h"

namespace arclog::cli {
namespace {

using print::Request;
using reader::Status;

constexpr Option kDbid{"dbid", 0, "HEX", "only this database"};
constexpr Option kObid{"obid", 0, "HEX", "only this table space or index: its PSID or ISOBID"};
constexpr Option kPage{"page", 0, "HEX", "only this page"};
constexpr Option kType{"type", 0, "HEX", "only this record type, such as 0600"};
constexpr Option kSubtype{"subtype", 0, "HEX", "only this subtype"};
constexpr Option kSysin{"sysin", 0, "FILE", "take DSN1LOGP's control statement from this file"};
constexpr Option kSummary{"summary", 0, "",
                          "print units, checkpoints and quiet points, not records"};
constexpr Option kBackward{"backward", 0, "", "read from the end of the range to its start"};
constexpr Option kCount{"count", 0, "", "print only the number of records"};
constexpr Option kLimit{"limit", 'n', "N", "stop after N records"};

/// Only z/OS shows the ids of objects in hexadecimal.
u64 read_id(const std::string& word, const Option& option, Family family) {
  const bool is_code = &option == &kType || &option == &kSubtype;
  if (family == Family::ibmi && is_code && word.size() <= 2) {
    const std::string letters = upper_case(word);
    return u64{static_cast<u8>(letters[0])} << (8 * (letters.size() - 1)) |
           static_cast<u8>(letters.back());
  }
  if (family != Family::db2z && !is_code && (&option == &kPage || family == Family::ibmi)) {
    throw Error(Fault::usage, fmt::format("--{} does not apply to this log", option.name));
  }
  const bool is_decimal = family != Family::db2z && !is_code;
  const size_t digits = &option == &kPage || is_decimal ? 8 : 4;
  const std::optional<u64> value =
      is_decimal ? std::optional<u64>(bsds::parse_number(word)) : print::parse_hex(word, 16);
  if (!value || *value >> (4 * digits) != 0) {
    throw Error(Fault::usage,
                fmt::format("--{} takes {}, not '{}'", option.name,
                            is_decimal ? "a decimal number for this log"
                                       : fmt::format("up to {} hexadecimal digits", digits),
                            word));
  }
  return *value;
}

Request read_request(const Arguments& arguments, Reading& reading, Context& context) {
  Request request;
  if (arguments.has(kSysin)) {
    const std::string text = read_text(arguments.text(kSysin), arguments, context);
    request = concerning(arguments.text(kSysin), [&] { return print::read_sysin(text); });
  }
  reading.narrow(request.selection);
  print::Criteria& criteria = request.criteria;
  for (const auto& [option, list] : {std::pair{&kDbid, &criteria.databases},
                                     {&kObid, &criteria.spaces},
                                     {&kPage, &criteria.pages},
                                     {&kType, &criteria.types},
                                     {&kSubtype, &criteria.subtypes}}) {
    for (const std::string& word : values_of(arguments, *option)) {
      list->push_back(read_id(word, *option, reading.family()));
    }
  }
  std::ranges::copy(reading.units(), std::back_inserter(criteria.units));
  criteria.who = read_who(arguments);
  request.selection.backward = arguments.has(kBackward);
  if (arguments.has(kSummary)) {
    request.summary = Request::Summary::only;
    request.filtered_summary = true;
  }
  if (request.summary != Request::Summary::no &&
      (arguments.has(kBackward) || arguments.has(kCount) || arguments.has(kLimit))) {
    throw Error(Fault::usage, "a summary is of the whole range, read forward");
  }
  return request;
}

class Printer {
 public:
  Printer(const Arguments& arguments, Context& context)
      : arguments_(arguments),
        context_(context),
        reading_(arguments, context),
        request_(read_request(arguments, reading_, context)),
        logs_(reading_.logs()),
        bodies_(read_layout(arguments, context)),
        file_(context.files, context.output) {}

  int run() {
    if (request_.summary != Request::Summary::only) {
      print_records();
    }
    if (request_.summary != Request::Summary::no) {
      print_summary();
    }
    out_.flush();
    file_.commit(nullptr);
    return reading_.finish();
  }

 private:
  void report(const reader::Problem& problem) {
    out_.flush();
    reading_.report(problem);
  }

  void print_records() {
    reader::Selection selection = request_.selection;
    const print::Criteria& criteria = request_.criteria;
    if (criteria.units.size() == 1 && criteria.units[0] != Rba{}) {
      selection.unit = criteria.units[0];
    }
    // Each unit's identity is in a record of no object.
    const bool one_family =
        family_of(logs_.all().front().format()) == family_of(logs_.all().back().format());
    if (criteria.who.empty() && criteria.luwids.empty() && one_family) {
      selection.objects = criteria.objects(logs_.all().front().format());
    }
    print::Filter filter(criteria, bodies_, selection.backward);
    reader::Reader log(logs_, selection);
    const bool json = arguments_.has(kJson);
    const bool counts = arguments_.has(kCount);
    const u64 limit = arguments_.size(kLimit, ~u64{0});
    u64 count = 0;
    while (count < limit) {
      const Status status = log.next();
      if (status == Status::end) {
        break;
      }
      if (status > Status::end) {
        report(log.problem());
      } else if (filter.admits(log.record(), log.log()) && (++count, !counts)) {
        json ? print::write_json(out_, log.record(), log.log(), status == Status::cut,
                                 reading_.clock())
             : print::write_detail(out_, log.record(), log.log(), status == Status::cut,
                                   reading_.clock(), bodies_);
      }
    }
    if (counts) {
      out_ << count << '\n';
    }
    note_unknown(filter);
  }

  void print_summary() {
    const bool filtered = request_.filtered_summary;
    print::SummaryWriter writer(out_, reading_.clock(), arguments_.has(kJson));
    print::UnitSurvey survey(bodies_, logs_, [&](const print::Unit& unit) {
      if (unit.selected || !filtered || request_.criteria.empty()) {
        writer.add(unit);
      }
    });
    print::Filter filter(request_.criteria, bodies_, false);
    for (const reader::Log& log : logs_.all()) {
      survey.start_at(log, reader::range_in(log, request_.selection).first);
    }
    reader::Reader log(logs_, request_.selection);
    for (Status status = log.next(); status != Status::end; status = log.next()) {
      if (status < Status::end) {
        if (const u64 object = log.record().object.value_or(0);
            family_of(log.record().format) == Family::ibmi && !writer.knows(object)) {
          std::string name = ibmi::Entry(log.record()).table();
          std::erase_if(name, [](char c) { return c == '"' || c == '\\'; });
          writer.name(object, std::move(name));
        }
        survey.add(log.record(), log.log(), filtered && filter.admits(log.record(), log.log()));
        continue;
      }
      if (request_.summary == Request::Summary::only) {
        report(log.problem());
      }
      if (log.problem().rbas) {
        survey.lose_track(log.log());
      }
    }
    writer.finish(survey, filtered && !request_.criteria.empty());
    note_unknown(filter);
  }

  void note_unknown(const print::Filter& filter) {
    if (filter.unknown_units() != 0) {
      out_.flush();
      complain(context_, fmt::format("left out {} that began before these archives, since only a "
                                     "Begin-UR record says who ran one",
                                     counted(filter.unknown_units(), "unit")));
    }
  }

  const Arguments& arguments_;
  Context& context_;
  Reading reading_;
  Request request_;
  const reader::Logs& logs_;
  rows::Bodies bodies_;
  OutputFile file_;
  print::TextOut out_{file_};
};

int print_log(const Arguments& arguments, Context& context) {
  return Printer(arguments, context).run();
}

}  // namespace

Command print_command() {
  return {
      "print",
      "LOGS...",
      "Print log records, or a summary of their units of recovery",
      R"(LOGS are plain, compressed and wrapped archives and folders of them, read as one log, with the members
of a group merged by LRSN. A filter may be repeated, or list values between commas. In a NAME, * and ?
are wild. Each gap, break and damaged block is named on standard error, and reading goes on. The exit
code is then 1 for a gap and 3 for the others. Two archives that disagree stop it with 5.

Examples:
  arclog print /archive --from 2026-11-17T14:00 --to 2026-11-17T14:05 --zone Europe/Berlin --summary
  arclog print /archive --dbid 010B --obid 000F --correlation 'NIGHT*' --json
  arclog print /archive --urid 03C17A249BA4 --backward
  arclog print --vault /vault --bsds DB2P.dsnju004.txt --sysin dsn1logp.txt
)",
      reading_options({kFrom, kTo, kUrid, kDbid, kObid, kPage, kType, kSubtype, kPlan, kAuthid,
                       kCorrelation, kConnection, kSysin, kSummary, kJson, kBackward, kCount,
                       kLimit, kLayout}),
      print_log};
}

}  // namespace arclog::cli
