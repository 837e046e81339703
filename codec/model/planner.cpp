#include "codec/model/planner.h"

#include <numeric>

#include "codec/model/entropy.h"
#include "codec/model/field_search.h"
#include "codec/model/key_search.h"

namespace arclog::model {
namespace {

using ClassSet = std::bitset<kMaxClasses>;

/// The classes that most often come shortly before this one in a unit.
std::array<u8, kUnitLinks> usual_predecessors(const Tables& tables, const Table& table,
                                              Bytes class_of) {
  constexpr size_t kProbes = 24;
  constexpr u32 kReach = 256;
  constexpr std::array<u32, 6> kWeights{8, 6, 4, 3, 2, 2};
  const u32* units = tables.records().units;
  std::array<u32, kMaxClasses> weights{};
  for (size_t probe = 0; probe < kProbes; ++probe) {
    const u32 record = table.members[table.rows() * (2 * probe + 1) / (2 * kProbes)].record;
    ClassSet seen;
    const auto* weight = kWeights.begin();
    for (u32 back = 1; back <= std::min(record, kReach) && weight != kWeights.end(); ++back) {
      if (units[record - back] == units[record]) {
        const u8 id = class_of[record - back];
        weights[id] += seen[id] ? 0 : *weight;
        seen.set(id);
        ++weight;
      }
    }
  }
  std::array<u8, kUnitLinks> best{};
  for (size_t link = 0; link < kUnitLinks; ++link) {
    auto* top = std::ranges::max_element(weights);
    const bool common = link == 0 || *top >= kProbes / 2;
    best[link] = common ? static_cast<u8>(top - weights.begin()) : best[0];
    *top = 0;
  }
  return best;
}

/// Runs of columns that no prediction helps much. They may be text, or values that recur.
std::vector<Span> candidate_spans(const Table& table, std::span<const u32> plain,
                                  std::span<const u32> costs, u32 one_bit) {
  constexpr size_t kLeastWidth = 4;
  const auto unhelped = [&](size_t column) {
    return column < costs.size() && !table.columns[column].constant() &&
           costs[column] >= plain[column] * 2 / 3;
  };
  std::vector<Span> spans;
  for (size_t first = kFirstRowColumn; first < costs.size();) {
    size_t end = first;
    u32 cost = 0;
    for (; unhelped(end) && plain[end] < 7 * one_bit; ++end) {
      cost += costs[end];
    }
    if (end - first >= kLeastWidth && cost > 12 * one_bit) {
      spans.push_back({static_cast<u16>(first), static_cast<u16>(end - first)});
    }
    first = end + 1;
  }
  return spans;
}

/// Cuts the predictions back to the columns outside a span.
void clear_span(const Span& span, int step, std::vector<Prediction>& fields) {
  std::vector<Prediction> kept;
  for (const Prediction& field : fields) {
    bool open = false;
    for (int byte = 0; byte < field.width; ++byte) {
      const int target = field.target + byte * step;
      const bool outside = target < span.first || target >= span.first + span.width;
      if (outside && !open) {
        kept.push_back({static_cast<u16>(target), static_cast<u16>(field.source + byte * step), 0,
                        field.link});
      }
      if (outside) {
        ++kept.back().width;
      }
      open = outside;
    }
  }
  fields = std::move(kept);
}

void learn(Tables& tables, Table& table, std::bitset<kLinks> links, const Effort& effort) {
  const Arena::Scope scope(tables.arena());
  Sample sample(tables, table, effort.sample_rows);
  sample.add_link(kPrevious, [](u32 row) { return row - 1; });
  for (u8 link = kFirstUnitLink; link < kFirstKeyLink; ++link) {
    if (links[link]) {
      sample.add_link(link,
                      [&](u32 row) { return table.members[row].unit_rows[link - kFirstUnitLink]; });
    }
  }
  std::vector<u32> plain(table.columns.size());
  for (size_t column = kFirstRowColumn; column < plain.size(); ++column) {
    plain[column] =
        table.columns[column].constant() ? 0 : sample_cost(sample.column(kSelf, column));
  }
  const auto total = [](const Fields& fields) {
    return std::reduce(fields.costs.begin(), fields.costs.end());
  };
  Fields fields = search_fields(tables, table, sample, plain, links, effort);
  const auto one_bit = static_cast<u32>(sample.size() * kBit);

  if (table.rows() >= effort.least_rows_for_keys) {
    u8 link = kFirstKeyLink;
    for (Key& key : search_keys(tables, table, plain, fields.costs, sample.size())) {
      const std::span<const u32> linked = link_by_key(table, key, 0, tables.arena());
      table.plan.keys[link - kFirstKeyLink] = std::move(key);
      sample.add_link(link, [&](u32 row) { return linked[row]; });
      links.set(link++);
    }
    if (link != kFirstKeyLink) {
      Fields keyed = search_fields(tables, table, sample, plain, links, effort);
      if (total(keyed) + one_bit / 2 < total(fields)) {
        fields = std::move(keyed);
      }
    }
  }
  table.plan.spans = candidate_spans(table, plain, fields.costs, one_bit);
  for (const Span& span : table.plan.spans) {
    clear_span(span, tables.step(), fields.predictions);
  }
  table.plan.predictions = std::move(fields.predictions);
}

}  // namespace

Buffer plan_classes(Tables& tables, Bytes class_of, Bytes slot_of, const Effort& effort) {
  const auto worth_learning = [&](const Table& table) {
    return table.rows() >= effort.least_rows_to_learn;
  };
  for (Table& table : tables) {
    if (worth_learning(table)) {
      table.plan.unit_classes = usual_predecessors(tables, table, class_of);
    }
  }
  link_units(tables, class_of, slot_of);

  // Where two classes could each predict the other, the larger one chooses first.
  Buffer order(tables.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater{}, [&](u8 id) { return tables[id].rows(); });
  std::vector<ClassSet> needs(tables.size());  // Directly or through others.
  for (const u8 id : order) {
    Table& table = tables[id];
    if (!worth_learning(table)) {
      break;
    }
    const auto& others = table.plan.unit_classes;
    std::bitset<kLinks> links;
    links.set(kSelf).set(kPrevious);
    for (size_t link = 0; link < kUnitLinks; ++link) {
      links[kFirstUnitLink + link] =
          !needs[others[link]][id] && (link == 0 || others[link] != others[0]);
    }
    learn(tables, table, links, effort);
    for (const Prediction& field : table.plan.predictions) {
      if (&tables.linked(table, field.link) != &table) {
        const u8 other = others[field.link - kFirstUnitLink];
        needs[id] |= ClassSet(needs[other]).set(other);
      }
    }
    for (ClassSet& set : needs) {
      set |= set[id] ? needs[id] : ClassSet{};
    }
  }
  std::ranges::stable_sort(order, {}, [&](u8 id) { return needs[id].count(); });
  return order;
}

}  // namespace arclog::model
