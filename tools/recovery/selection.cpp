#include "tools/recovery/selection.h"

#include <fmt/ranges.h>

#include "codec/framing/type_names.h"

namespace arclog::recovery {

std::vector<bool> ChangeFilter::tables_in(const rows::Catalog& catalog) const {
  std::vector<bool> wanted(tables.empty() ? 0 : catalog.tables().size());
  for (const std::string& pattern : tables) {
    bool found = false;
    for (const rows::Table& table : catalog.tables()) {
      if (print::any_matches({&pattern, 1}, table.name) ||
          print::any_matches({&pattern, 1}, table.label())) {
        wanted[table.index] = found = true;
      }
    }
    if (!found) {
      throw Error(Fault::usage, fmt::format("the catalog has no table '{}'", pattern));
    }
  }
  return wanted;
}

void Cases::add(const std::function<std::string()>& describe) {
  constexpr size_t kMostShown = 5;
  if (++count <= kMostShown) {
    first.push_back(describe());
  }
}

std::string Cases::text() const {
  return fmt::format("{}{}", fmt::join(first, "; "), count > first.size() ? "; and more" : "");
}

std::string describe(const rows::Commit& commit, const rows::Hazard& hazard) {
  return fmt::format(
      "{} at RBA {}{}", hazard.what, to_string(hazard.position),
      hazard.object != 0
          ? ", on " + (hazard.table != nullptr ? hazard.table->label()
                                               : object_label(commit.format, hazard.object))
          : "");
}

std::string describe(const rows::Commit& commit, const rows::Table* table, Rba position) {
  return fmt::format("{} at RBA {}{}", table != nullptr ? table->label() : "a table",
                     to_string(position),
                     commit.member != 0 ? fmt::format(" of member {}", commit.member) : "");
}

bool Selector::admits(Rba unit, const std::optional<rows::Identity>& who) const {
  return (filter_.units.empty() || std::ranges::contains(filter_.units, unit)) &&
         (filter_.who.empty() || (who && filter_.who.admits(*who)));
}

bool Selector::begin(const rows::Commit& commit) {
  const reader::Selection& range = filter_.range;
  in_range_ = range.from <= commit.position && range.from_clock <= commit.lrsn &&
              commit.position <= range.to.value_or(commit.position) &&
              commit.lrsn <= range.to_clock.value_or(commit.lrsn);
  is_selected_ = in_range_ && admits(commit.unit, commit.who);
  counted_ = false;
  if (in_range_ && !commit.who && !commit.cut && !filter_.who.empty() && is_db2z(commit.format)) {
    throw Error(Fault::damaged,
                fmt::format("the Begin-UR record at RBA {} has no plan and authorization id where "
                            "the layout has them. See 'arclog layout'",
                            to_string(commit.unit)));
  }
  if (in_range_ && !commit.who && !filter_.who.empty()) {
    anonymous.add([&] { return to_string(commit.unit); });
  }
  if (is_selected_ && commit.cut) {
    cut.add([&] { return to_string(commit.unit); });
  }
  return is_selected_ || consumer_.wants_others();
}

void Selector::change(const rows::Commit& commit, const rows::Change& change) {
  if (!is_selected_ || (!filter_.operations.empty() &&
                        !std::ranges::contains(filter_.operations, change.operation))) {
    return consumer_.other(commit, change);
  }
  if (!std::exchange(counted_, true) && !commit.cut &&
      ((is_db2z(commit.format) && filter_.range.from > commit.unit) ||
       filter_.range.from_clock > commit.began)) {
    earlier.add([&] { return to_string(commit.unit); });
  }
  latest = commit.lrsn;
  if (change.partial) {
    partial.add([&] {
      return fmt::format("{} at RBA {}", change.table->label(), to_string(change.position));
    });
  }
  ++changes;
  consumer_.selected(commit, change);
}

void Selector::hazard(const rows::Commit& commit, const rows::Hazard& hazard) {
  if (!is_selected_ && !consumer_.concerns(hazard)) {
    return;
  }
  (hazard.is_unread_log ? unread : hazards).add([&] { return describe(commit, hazard); });
}

void Selector::undecodable(const rows::Commit& commit, const rows::Table* table, Rba position,
                           const std::string& cause) {
  const auto text = [&] { return describe(commit, table, position) + ": " + cause; };
  if (!skips_) {
    throw Error(Fault::damaged, fmt::format("cannot decode the change to {}", text()));
  }
  skipped.add(text);
}

}  // namespace arclog::recovery
