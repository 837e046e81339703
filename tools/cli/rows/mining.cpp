#include "tools/cli/rows/mining.h"

#include "tools/vault/dictionaries.h"

namespace arclog::cli {
namespace {

constexpr Option kReadFrom{"read-from", 0, "POINT",
                           "read no log before this, not even to complete rows and units"};

}  // namespace

Path dictionary_store(const Arguments& arguments, Context& context) {
  if (std::error_code absent;
      arguments.has(kDictionaries) &&
      !std::filesystem::is_directory(arguments.text(kDictionaries), absent)) {
    throw Error(Fault::absent, arguments.text(kDictionaries) + ": no such folder");
  }
  return arguments.has(kDictionaries) || !arguments.has(kVault)
             ? Path(arguments.text(kDictionaries))
             : vault::dictionary_folder(open_vault(arguments, context).folder());
}

recovery::SqlOptions sql_names(const Arguments& arguments, recovery::Dialect dialect) {
  return {dialect, arguments.has(kSchema) ? std::optional(arguments.text(kSchema)) : std::nullopt,
          arguments.has(kKeepCase)};
}

rows::Catalog read_catalog(const Arguments& arguments, Reading& reading, Context& context) {
  const std::string csv = read_text(arguments.required(kTables), arguments, context);
  const auto point = [&](const std::string& text, bool is_lrsn, bool is_end) {
    const bool is_digits = bsds::parse_rba(upper_case(text)).has_value();
    return std::visit([](auto it) { return rows::Table::Point(it); },
                      reading.point((is_lrsn && is_digits ? "lrsn:" : "") + text,
                                    is_end ? bsds::Edge::end : bsds::Edge::start));
  };
  const Family family = rows::family_of_rows(reading.logs());
  return concerning(arguments.text(kTables), [&] {
    return rows::Catalog(csv, family, {point, [&](const std::string& text) {
                                         return text.empty() ? std::nullopt
                                                             : reading.clock().parse(text);
                                       }});
  });
}

recovery::ChangeFilter read_filter(const Arguments& arguments, Reading& reading) {
  recovery::ChangeFilter filter{
      {}, read_who(arguments), reading.units(), values_of(arguments, kTable)};
  reading.narrow(filter.range);
  for (const std::string& word : values_of(arguments, kOperation)) {
    const auto* found = std::ranges::find(rows::kOperationNames, upper_case(word),
                                          [](std::string_view it) { return upper_case(it); });
    if (found == rows::kOperationNames.end()) {
      throw Error(Fault::usage,
                  fmt::format("--op takes insert, update, delete or truncate, not '{}'", word));
    }
    filter.operations.push_back(
        static_cast<rows::Operation>(found - rows::kOperationNames.begin()));
  }
  return filter;
}

std::vector<Option> mining_options(std::vector<Option> own) {
  own.insert(own.begin(), {kTables, kDictionaries, kLayout, kFrom, kTo, kTable, kOperation, kUrid,
                           kPlan, kAuthid, kCorrelation, kConnection, kReadFrom});
  own.insert(own.end(), {kOutput, kForce});
  return reading_options(std::move(own));
}

Mining::Mining(const Arguments& arguments, Context& context)
    : arguments_(arguments),
      context_(context),
      reading_(arguments, context),
      layout_(read_layout(arguments, context)),
      catalog_(read_catalog(arguments, reading_, context)),
      store_(context.files, dictionary_store(arguments, context)),
      filter_(read_filter(arguments, reading_)),
      file_(arguments.text(kOutput, "-") == "-"
                ? OutputFile(context.files, context.output)
                : OutputFile(context.files, arguments.text(kOutput), arguments.has(kForce))) {}

const recovery::Selector& Mining::run(recovery::Consumer& consumer, bool to_the_end) {
  rows::StreamRequest request{reading_.logs(),
                              {},
                              catalog_,
                              filter_.tables_in(catalog_),
                              layout_,
                              store_,
                              [&](const reader::Problem& problem) {
                                out_.flush();
                                reading_.report(problem);
                              }};
  if (arguments_.has(kReadFrom)) {
    const std::variant<Rba, Lrsn> start =
        reading_.point_in_log(arguments_.text(kReadFrom), bsds::Edge::start);
    std::holds_alternative<Rba>(start) ? void(request.range.from = std::get<Rba>(start))
                                       : void(request.range.from_clock = std::get<Lrsn>(start));
  }
  if ((filter_.range.from || filter_.range.to || request.range.from) &&
      request.logs.all().size() > 1) {
    throw Error(Fault::usage,
                "an RBA is a point in one member's log. Give a time or lrsn:HEX, or choose one "
                "with --member");
  }
  // Reading starts before the range, to complete rows and units, so the reader cannot tell of this.
  for (const reader::Log& log : request.logs.all()) {
    if (const Range<Rba> rbas = reader::range_in(log, filter_.range);
        rbas.first < log.rbas().first || rbas.first > log.rbas().last) {
      reader::LogCursor outside(log, rbas, false);
      if (outside.next() == reader::Status::gap) {
        reading_.report(outside.problem());
      }
    }
  }
  if (!to_the_end) {
    request.range.to = filter_.range.to;
    request.range.to_clock = filter_.range.to_clock;
  }
  selector_ =
      std::make_unique<recovery::Selector>(filter_, arguments_.has(kSkipUndecodable), consumer);
  try {
    end_ = rows::ChangeStream::open(request, *selector_, context_.files)->run();
  } catch (const Error& error) {
    if (error.fault() == Fault::damaged) {
      out_.flush();
    }
    throw;
  }
  return *selector_;
}

std::vector<std::string> Mining::ends() {
  std::vector<std::string> texts;
  for (const rows::LogEnd& end : end_.ends) {
    if (end.position) {
      texts.push_back(
          fmt::format("the scanned log of {} ends at RBA {}, {}. Later changes are not known",
                      end.log->plan().label, to_string(*end.position),
                      clock().text(clock().time_of(end.lrsn, end.log->format()))));
    }
  }
  if (end_.ends.size() == 1 && end_.ends[0].log->plan().member != 0) {
    texts.emplace_back(
        "that is one member of a data sharing group. The others' changes are not known");
  }
  return texts;
}

std::vector<std::string> Mining::laggards() {
  std::vector<std::string> texts;
  for (const rows::LogEnd& end : end_.ends) {
    if (!filter_.range.to_clock && end.position &&
        end.lrsn.time() + rows::kTogether < selector_->latest.time()) {
      texts.push_back(
          fmt::format("the log of {} ends at {}, and other members' changes go on. Archive it, or "
                      "give that as --to",
                      end.log->plan().label, clock().text(clock().time_of(end.lrsn))));
    }
  }
  if (selector_->unread.count != 0) {
    texts.push_back("a member's log is missing, or ends too early: " + selector_->unread.text());
  }
  return texts;
}

std::vector<std::string> Mining::edges() const {
  recovery::Cases open;
  for (const rows::StreamEnd::Unfinished& unit : end_.unfinished) {
    if (selector_->admits(unit.unit, unit.who)) {
      open.add([&] { return to_string(unit.unit); });
    }
  }
  std::vector<std::string> texts;
  for (const auto& [cases, what] :
       std::initializer_list<std::pair<const recovery::Cases*, const char*>>{
           {&selector_->earlier,
            "began before the range and committed in it, and all changes are given"},
           {&selector_->anonymous,
            "began before the log that was read, and no change is given, since nothing shows who "
            "ran it"},
           {&open, "had no outcome where the range or the log ends, and no change is given"}}) {
    if (cases->count != 0) {
      texts.push_back(
          fmt::format("{} cut: each {}: {}", counted(cases->count, "unit"), what, cases->text()));
    }
  }
  return texts;
}

int Mining::finish() {
  out_.flush();
  file_.commit(nullptr);
  report_notes(edges(), arguments_, context_);
  for (const auto& [cases, noun, what] :
       {std::tuple{
            &selector_->cut, "unit",
            "cut: each began before the log that was read, so its earlier changes are missing"},
        {&selector_->partial, "update", "partial, since the log has no earlier image of the row"},
        {&selector_->hazards, "operation", "changed rows without logging them"},
        {&selector_->skipped, "change", "skipped as undecodable"}}) {
    if (cases->count != 0) {
      complain(context_,
               fmt::format("{} {}: {}", counted(cases->count, noun), what, cases->text()));
    }
  }
  for (const std::string& text : laggards()) {
    complain(context_, text);
  }
  return std::max(reading_.finish(),
                  selector_->skipped.count + selector_->hazards.count != 0 ? 1 : 0);
}

}  // namespace arclog::cli
