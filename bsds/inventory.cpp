#include "bsds/inventory.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "bsds/text.h"

namespace arclog::bsds {

void Span::extend(const Span& next) {
  rbas.last = next.rbas.last;
  end_lrsn = next.end_lrsn;
  end_time = next.end_time;
}

std::string Bsds::label() const {
  if (!member.empty()) {
    return member;
  }
  return !name.prefix().empty() ? std::string(name.prefix())
         : !name.empty()        ? name.text()
         : !catalog.empty()     ? catalog
                                : "BSDS";
}

std::optional<u32> Bsds::member_id() const {
  const auto own = std::ranges::find(members, member, &Member::name);
  return own != members.end() && own->id != 0 ? std::optional(own->id) : std::nullopt;
}

std::optional<Time> Bsds::start_of(const Span& span) const {
  return span.start_lrsn ? time_of(*span.start_lrsn) : span.start_time;
}

std::optional<Time> Bsds::end_of(const Span& span) const {
  if (span.end_lrsn) {
    return time_of(*span.end_lrsn);
  }
  return span.end_time ? std::optional(*span.end_time + Tenths(1) - Time::duration(1))
                       : std::nullopt;
}

void add_map(Inventory& inventory, Bsds bsds) {
  const auto known = std::ranges::find(inventory, bsds.label(), &Bsds::label);
  if (known == inventory.end()) {
    if (constexpr size_t kMostMaps = 1000; inventory.size() == kMostMaps) {
      throw Error(Fault::usage, "there are more than the limit of 1,000 log maps");
    }
    inventory.push_back(std::move(bsds));
    return;
  }
  // The two BSDSs of a subsystem differ in these alone.
  bsds.name = known->name;
  bsds.copy = known->copy;
  bsds.header = known->header;
  bsds.from_inventory = known->from_inventory;
  if (bsds != *known) {
    throw Error(
        Fault::conflict,
        fmt::format("there are two different log maps of {}. Give only the one to work from",
                    known->label()));
  }
}

Bsds& choose_map(Inventory& inventory, std::string_view label) {
  const std::string wanted = upper_case(label);
  std::vector<std::string> labels;
  for (Bsds& bsds : inventory) {
    if (label.empty() ? inventory.size() == 1 : bsds.label() == wanted) {
      return bsds;
    }
    labels.push_back(bsds.label());
  }
  throw Error(Fault::usage, fmt::format("choose one of {} with --member", fmt::join(labels, ", ")));
}

}  // namespace arclog::bsds
