#include "codec/model/field_search.h"

#include "codec/model/entropy.h"
#include "codec/model/prediction.h"

namespace arclog::model {
namespace {

constexpr int kNoField = -1;

/// One way to store a column.
struct Choice {
  Prediction field;  ///< Ends with the column.
  bool continues = false;
  u32 cost = 0;
  u32 price = 0;  ///< The cost, with a toll for the time that the choice takes.
  std::array<i8, kMaxSampleRows> carries{};
};

class FieldSearch {
 public:
  FieldSearch(const Tables& tables, const Table& table, Sample& sample,
              std::span<const u32> plain_costs, std::bitset<kLinks> links, const Effort& effort)
      : tables_(tables),
        table_(table),
        sample_(sample),
        plain_(plain_costs),
        links_(links),
        effort_(effort),
        step_(tables.step()),
        costs_(plain_costs.begin(), plain_costs.end()),
        owners_(table.columns.size(), kNoField),
        // A field must save a few bytes in all, and a sixth of a bit in each row.
        least_gain_(static_cast<u32>(
            sample.size() * std::max<size_t>(kBit / 6, 48 * size_t{kBit} / table.rows()))) {}

  Fields run() {
    const auto count = static_cast<int>(table_.columns.size());
    for (int column = step_ > 0 ? kFirstRowColumn : count - 1;
         column >= kFirstRowColumn && column < count; column += step_) {
      if (varies(column)) {
        choose(column);
      } else {
        open_.reset();
      }
    }
    Fields fields{{}, std::move(costs_)};
    std::vector<bool> visited(fields_.size());
    for (size_t index = 0; index < fields_.size(); ++index) {
      visit(static_cast<int>(index), kNoField, visited, &fields.predictions);
    }
    return fields;
  }

 private:
  static size_t at(int column) { return static_cast<size_t>(column); }

  [[nodiscard]] bool varies(int column) const {
    return column >= kFirstRowColumn && at(column) < table_.columns.size() &&
           !table_.columns[at(column)].constant();
  }

  [[nodiscard]] bool exists(u8 link, int column) const {
    return column >= 0 && at(column) < tables_.linked(table_, link).columns.size();
  }

  /// Makes `choice` one byte wider, if its source goes on that far.
  bool widen(Choice& choice) {
    const int target = choice.field.target + choice.field.width * step_;
    const int source = choice.field.source + choice.field.width * step_;
    if (!exists(choice.field.link, source) || choice.field.width == 255) {
      return false;
    }
    std::array<u8, kMaxSampleRows> residues;  // NOLINT(cppcoreguidelines-pro-type-member-init)
    subtract(sample_.column(kSelf, at(target)).data(),
             sample_.column(choice.field.link, at(source)).data(), choice.carries.data(),
             residues.data(), sample_.size());
    ++choice.field.width;
    choice.cost = sample_cost({residues.data(), sample_.size()});
    return true;
  }

  void add_starts(int column, Sample::Source source) {
    const auto start = [&](int back) {
      return Choice{{static_cast<u16>(column - back), static_cast<u16>(source.column - back), 0,
                     source.link}};
    };
    // The more random a column, the more its sample's cost varies by chance.
    const u32 toll =
        least_gain_ + (source.link == kSelf ? 0 : least_gain_ / 4) + plain_[at(column)] / 24;
    Choice alone = start(0);
    widen(alone);
    alone.price = alone.cost + toll;
    choices_.push_back(alone);
    // A low byte that looks random gains nothing itself, but its carry steadies the next one.
    const int lower = column - step_;
    if (alone.cost < plain_[at(column)] + sample_.size() * kBit && alone.cost != 0 &&
        varies(lower) && owners_[at(lower)] == kNoField &&
        plain_[at(lower)] > sample_.size() * kBit * 5 &&
        exists(source.link, source.column - step_)) {
      Choice pair = start(step_);
      widen(pair);
      const u32 loss = pair.cost - std::min(pair.cost, plain_[at(lower)]);
      widen(pair);
      pair.price = pair.cost + toll + loss / 2;
      choices_.push_back(pair);
    }
  }

  void choose(int column) {
    const u32 plain = plain_[at(column)];
    choices_.clear();
    if (auto open = std::exchange(open_, std::nullopt); open && widen(*open)) {
      open->continues = true;
      open->price = open->cost;
      // A copy also covers rare changes that the sample has missed.
      if (open->cost < plain || (open->cost == 0 && open->field.link != kPrevious)) {
        if (open->cost <= least_gain_ && adopt(*open)) {
          return;
        }
        choices_.push_back(*open);
      }
    }
    if (plain > least_gain_) {
      std::vector<Sample::Source> sources =
          sample_.likely_sources(at(column), effort_.sources_to_try);
      for (u8 link = kPrevious; link < kLinks; ++link) {
        if (links_[link] && &tables_.linked(table_, link) == &table_ &&
            std::ranges::none_of(sources,
                                 [&](auto s) { return s.link == link && s.column == column; })) {
          sources.push_back({link, static_cast<u16>(column)});
        }
      }
      for (const Sample::Source source : sources) {
        add_starts(column, source);
      }
    }
    while (!choices_.empty()) {
      const auto best = std::ranges::min_element(choices_, {}, &Choice::price);
      if (best->price >= plain || adopt(*best)) {
        return;
      }
      choices_.erase(best);
    }
  }

  /// Takes a choice, unless a decoder would then need a column to restore that very column.
  bool adopt(const Choice& choice) {
    const Prediction& field = choice.field;
    const int added = choice.continues ? 1 : field.width;
    const auto own = [&](int owner) {
      for (int byte = field.width - added; byte < field.width; ++byte) {
        owners_[at(field.target + byte * step_)] = owner;
      }
    };
    if (choice.continues) {
      fields_.back() = field;
    } else {
      fields_.push_back(field);
    }
    const int index = static_cast<int>(fields_.size()) - 1;
    own(index);
    std::vector<bool> visited(fields_.size());
    if (!visit(index, index, visited, nullptr)) {
      own(kNoField);
      fields_.back().width = static_cast<u8>(field.width - added);
      std::erase_if(fields_, [](const Prediction& other) { return other.width == 0; });
      return false;
    }
    costs_[at(field.target + (field.width - 1) * step_)] = choice.cost;
    open_ = choice;
    return true;
  }

  /// Walks the fields that a field needs, and lists each after its own needs. Fails at `forbidden`.
  // NOLINTNEXTLINE(misc-no-recursion): no deeper than a row is wide.
  bool visit(int index, int forbidden, std::vector<bool>& visited,
             std::vector<Prediction>* order) const {
    if (visited[at(index)]) {
      return index != forbidden;
    }
    visited[at(index)] = true;
    const Prediction& field = fields_[at(index)];
    const bool own_class = &tables_.linked(table_, field.link) == &table_;
    const bool recurs = field.link != kSelf && field.source == field.target;
    const int sources = own_class && !recurs ? field.width : 0;
    const std::span<const u16> key = field.link >= kFirstKeyLink
                                         ? table_.plan.keys[field.link - kFirstKeyLink]
                                         : std::span<const u16>{};
    for (int need = 0; need < sources + std::ssize(key); ++need) {
      const int owner =
          owners_[need < sources ? at(field.source + need * step_) : key[at(need - sources)]];
      if (owner != kNoField && !visit(owner, forbidden, visited, order)) {
        return false;
      }
    }
    if (order != nullptr) {
      order->push_back(field);
    }
    return true;
  }

  const Tables& tables_;
  const Table& table_;
  Sample& sample_;
  std::span<const u32> plain_;
  std::bitset<kLinks> links_;
  const Effort& effort_;
  int step_;
  std::vector<u32> costs_;
  std::vector<int> owners_;  ///< By column, the field that it is part of.
  u32 least_gain_;
  std::vector<Prediction> fields_;
  std::optional<Choice> open_;  ///< The last field, while it reaches the current column.
  std::vector<Choice> choices_;
};

}  // namespace

Fields search_fields(const Tables& tables, const Table& table, Sample& sample,
                     std::span<const u32> plain_costs, std::bitset<kLinks> links,
                     const Effort& effort) {
  return FieldSearch(tables, table, sample, plain_costs, links, effort).run();
}

}  // namespace arclog::model
