#include "bsds/deck/operands.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "bsds/text.h"

namespace arclog::bsds {

const Parameter* Operands::find(std::string_view keyword) const {
  const auto found = std::ranges::find(statement_.parameters, keyword, &Parameter::keyword);
  return found != statement_.parameters.end() ? &*found : nullptr;
}

void Operands::allow(Keywords keywords) const {
  for (const Parameter& parameter : statement_.parameters) {
    const auto known = std::ranges::find_if(keywords, [&](std::string_view keyword) {
      return keyword.substr(0, keyword.find('=')) == parameter.keyword;
    });
    if (known == keywords.end()) {
      // A word without a value may be a password that a typing error has cut loose.
      fail(fmt::format("{} is not among its keywords, which are {}",
                       parameter.value ? parameter.keyword
                                       : fmt::format("parameter {}",
                                                     &parameter - statement_.parameters.data() + 1),
                       fmt::join(keywords, " ")));
    }
    if (find(parameter.keyword) != &parameter) {
      fail(parameter.keyword + " is given twice");
    }
    if (known->ends_with('=') ? parameter.value.value_or("").empty()
                              : parameter.value.has_value()) {
      fail(parameter.keyword + (known->ends_with('=') ? " needs a value" : " takes no value"));
    }
  }
}

void Operands::need(Keywords keywords) const {
  for (const std::string_view keyword : keywords) {
    if (!has(keyword)) {
      fail(fmt::format("{} is missing", keyword));
    }
  }
}

std::string_view Operands::one_of(Keywords keywords, bool needed) const {
  const auto given = [&](std::string_view keyword) { return has(keyword); };
  const auto count = std::ranges::count_if(keywords, given);
  if (count > 1 || (count == 0 && needed)) {
    fail(fmt::format("it {} one of {}", count > 1 ? "takes only" : "needs",
                     fmt::join(keywords, ", ")));
  }
  return count == 0 ? std::string_view() : *std::ranges::find_if(keywords, given);
}

void Operands::both_or_neither(std::string_view first, std::string_view second) const {
  if (has(first) != has(second)) {
    fail(fmt::format("{} and {} go together", first, second));
  }
}

void Operands::exclude(std::string_view keyword, Keywords others) const {
  for (const std::string_view other : others) {
    if (has(keyword) && has(other)) {
      fail(fmt::format("{} cannot go with {}", other, keyword));
    }
  }
}

std::string Operands::text(std::string_view keyword) const {
  const Parameter* parameter = find(keyword);
  return parameter != nullptr ? parameter->value.value_or("") : "";
}

std::string Operands::text(std::string_view keyword, bool (*valid)(std::string_view),
                           std::string_view rule) const {
  if (has(keyword) && !valid(text(keyword))) {
    refuse(keyword, rule);
  }
  return text(keyword);
}

DataSetName Operands::name() const {
  need({"DSNAME"});
  std::optional<DataSetName> name = DataSetName::parse(text("DSNAME"));
  if (!name) {
    refuse("DSNAME", DataSetName::kRule);
  }
  return *std::move(name);
}

std::optional<Rba> Operands::rba(std::string_view keyword) const {
  const std::optional<Rba> value = parse_rba(text(keyword));
  if (has(keyword) && (!value || format_rba(*value, digits_).size() != digits_)) {
    refuse(keyword, fmt::format("an RBA of this BSDS has up to {} hexadecimal digits", digits_));
  }
  return value;
}

std::optional<Lrsn> Operands::lrsn(std::string_view keyword, Edge edge) const {
  const std::optional<Lrsn> value = parse_lrsn(text(keyword), edge);
  if (!value) {
    if (has(keyword)) {
      refuse(keyword, "an LRSN has up to 20 hexadecimal digits");
    }
    return value;
  }
  if ((text(keyword).size() <= kNarrowDigits) != (digits_ == kNarrowDigits)) {
    warn(
        fmt::format("{} is not as wide as this BSDS's LRSNs, and how DSNJU003 converts it is not "
                    "published. Write it as {}",
                    keyword, format_lrsn(*value, digits_)));
  }
  return digits_ == kNarrowDigits ? coarse(*value, edge) : *value;
}

std::optional<Time> Operands::time(std::string_view keyword) const {
  if (!has(keyword)) {
    return std::nullopt;
  }
  const std::optional<Time> value = parse_deck_time(text(keyword));
  if (!value) {
    refuse(keyword, "a time is a valid yyyydddhhmmsst");
  }
  return value;
}

std::optional<u32> Operands::number(std::string_view keyword, Range<u32> allowed) const {
  const std::optional<u32> value = parse_number(text(keyword));
  if (has(keyword) && (!value || !allowed.contains(*value))) {
    refuse(keyword, fmt::format("it is a number from {} to {}", allowed.first, allowed.last));
  }
  return value;
}

bool Operands::yes(std::string_view keyword, bool otherwise) const {
  const auto valid = [](std::string_view value) { return value == "YES" || value == "NO"; };
  return has(keyword) ? text(keyword, valid, "it is YES or NO") == "YES" : otherwise;
}

void Operands::refuse(std::string_view keyword, std::string_view rule) const {
  fail(fmt::format("{}={} is not valid: {}", keyword, text(keyword), rule));
}

void Operands::fail(std::string_view problem, Fault fault) const {
  fail_at(statement_.line, fmt::format("{}: {}", statement_.operation, problem), fault);
}

void Operands::warn(std::string_view remark) const {
  const std::string place = statement_.line != 0 ? fmt::format("line {}: ", statement_.line) : "";
  notes_.push_back(fmt::format("{}{}: {}", place, statement_.operation, remark));
}

}  // namespace arclog::bsds
