#include "tools/cli/log/reading.h"

#include <charconv>

#include "tools/vault/points.h"

namespace arclog::cli {
namespace {

bsds::LogRequest request_of(const Arguments& arguments, Context& context) {
  bsds::LogRequest request{log_paths(arguments, context)};
  const std::optional<u32> id = bsds::parse_number(arguments.text(kMemberId));
  if (arguments.has(kBsds)) {
    Arguments chosen = arguments;
    if (id) {
      chosen.values.erase(std::string(kMemberId.name));
    }
    request.inventory = read_maps(arguments.all(kBsds), chosen, context);
  } else if (arguments.has(kMemberId) && !id) {
    throw Error(Fault::usage, "--member takes a number or, with --bsds, a name");
  }
  request.member = id;
  if (const std::optional<u64> timeline = arguments.number(kTimeline, 0, ~u32{0})) {
    request.timeline = static_cast<u32>(*timeline);
  }
  return request;
}

print::Clock clock_of(const Arguments& arguments, const bsds::Inventory& inventory) {
  constexpr u64 kMostLeap = 100;
  std::optional<Lrsn> delta =
      inventory.empty() ? Lrsn{} : inventory[0].clock_delta.value_or(Lrsn{});
  if (arguments.has(kDelta)) {
    delta = bsds::parse_lrsn(upper_case(arguments.text(kDelta)), bsds::Edge::start);
  }
  if (!delta) {
    throw Error(Fault::usage, "--delta takes the 12 or 20 hexadecimal digits that DSNJU004 prints");
  }
  return print::Clock(*delta,
                      std::chrono::seconds(arguments.number(kLeap, 0, kMostLeap).value_or(0)),
                      arguments.text(kZone));
}

}  // namespace

std::vector<Option> reading_options(std::vector<Option> own) {
  own.insert(own.end(), {kVault, kSource, kBsds, kMemberId, kTimeline, kDelta, kLeap, kZone,
                         kEncoding, kLrecl, kThreads, kQuiet});
  return own;
}

std::vector<std::string> values_of(const Arguments& arguments, const Option& option) {
  std::vector<std::string> values;
  for (const std::string& list : arguments.all(option)) {
    for (const std::string_view value : bsds::split_at(list, ',')) {
      values.emplace_back(bsds::trim(value));
    }
  }
  return values;
}

print::Who read_who(const Arguments& arguments) {
  return {values_of(arguments, kPlan), values_of(arguments, kAuthid),
          values_of(arguments, kCorrelation), values_of(arguments, kConnection)};
}

std::vector<Rba> Reading::units() {
  constexpr size_t kFullDigits = 20;
  std::vector<Rba> units;
  for (const std::string& word : values_of(arguments_, kUrid)) {
    if (u64 number = 0;
        (family() == Family::wal || family() == Family::ibmi) && word.size() != kFullDigits) {
      if (const auto [end, problem] =
              std::from_chars(word.data(), word.data() + word.size(), number);
          problem != std::errc{} || *end != 0) {
        throw Error(Fault::usage,
                    fmt::format("--urid takes a decimal number for this log, not '{}'", word));
      }
      units.push_back({0, number});
      continue;
    }
    const bsds::LogPoint point = bsds::parse_log_point(word, bsds::Edge::start);
    if (!std::holds_alternative<Rba>(point)) {
      throw Error(Fault::usage, fmt::format("--urid takes a hexadecimal RBA, not '{}'", word));
    }
    units.push_back(std::get<Rba>(point));
  }
  return units;
}

rows::BodyLayout read_layout(const Arguments& arguments, Context& context) {
  const std::string text = read_toml(kLayout, arguments, context);
  return concerning(arguments.text(kLayout), [&] { return rows::BodyLayout(text); });
}

Reading::Reading(const Arguments& arguments, Context& context)
    : arguments_(arguments),
      context_(context),
      request_(request_of(arguments, context)),
      clock_(clock_of(arguments, request_.inventory)) {}

const reader::Logs& Reading::logs() {
  if (request_.paths.empty() || std::ranges::contains(request_.paths, "-")) {
    throw Error(Fault::usage, "name at least one file or folder. A log cannot be read from a pipe");
  }
  if (!logs_) {
    logs_ = bsds::open_logs(request_, context_.files, {context_.pool, arguments_.threads()});
  }
  return *logs_;
}

std::variant<Rba, Lrsn> Reading::point(const std::string& text, bsds::Edge edge) const {
  const bsds::LogPoint parsed = vault::parse_point(text, edge);
  if (const Time* time = std::get_if<Time>(&parsed)) {
    const Lrsn lrsn = clock_.lrsn_at(clock_.parse(text).value_or(*time));
    return edge == bsds::Edge::end ? lrsn.end_of_microsecond() : lrsn;
  }
  return std::holds_alternative<Rba>(parsed) ? std::variant<Rba, Lrsn>(std::get<Rba>(parsed))
                                             : std::get<Lrsn>(parsed);
}

std::variant<Rba, Lrsn> Reading::point_in_log(const std::string& text, bsds::Edge edge) {
  if (const auto [word, sequence] = vault::split_point(text); sequence) {
    const std::vector<Receiver>& receivers = logs().all().front().plan().receivers;
    if (const auto found = std::ranges::find(receivers, word, &Receiver::name);
        found != receivers.end()) {
      return Rba{found->number, *sequence};
    }
  }
  const std::variant<Rba, Lrsn> found = point(text, edge);
  const bool is_time = std::holds_alternative<Time>(vault::parse_point(text, edge));
  if (!is_time || family() == Family::db2z) {
    return found;
  }
  const Lrsn lrsn =
      clock_.lrsn_at(clock_.time_of(std::get<Lrsn>(found)), logs().all().front().format());
  return edge == bsds::Edge::end ? lrsn.end_of_microsecond() : lrsn;
}

void Reading::narrow(reader::Selection& selection) {
  const auto set = [&](const Option& option, bsds::Edge edge, std::optional<Rba>& position,
                       std::optional<Lrsn>& clock) {
    if (!arguments_.has(option)) {
      return;
    }
    const std::variant<Rba, Lrsn> limit = point_in_log(arguments_.text(option), edge);
    if (const Rba* rba = std::get_if<Rba>(&limit)) {
      position = *rba;
    } else {
      clock = std::get<Lrsn>(limit);
    }
  };
  set(kFrom, bsds::Edge::start, selection.from, selection.from_clock);
  set(kTo, bsds::Edge::end, selection.to, selection.to_clock);
  if (selection.inverted()) {
    throw Error(Fault::usage, "the range ends before it starts");
  }
}

void Reading::report(const reader::Problem& problem) {
  complain(context_, reader::describe(problem));
  code_ = std::max(code_, static_cast<int>(problem.fault()));
}

int Reading::finish() {
  report_notes(logs_ ? logs_->take_notes() : bsds::Notes{}, arguments_, context_);
  return code_;
}

}  // namespace arclog::cli
