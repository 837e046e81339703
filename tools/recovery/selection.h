#pragma once

#include "codec/rows/change_stream.h"
#include "tools/print/filter.h"

namespace arclog::recovery {

/// Which changes are wanted. The range is that of the commits, so it takes or leaves units whole.
struct ChangeFilter {
  reader::Selection range;
  print::Who who;
  std::vector<Rba> units;
  std::vector<std::string> tables;  ///< Patterns for NAME or SCHEMA.NAME.
  std::vector<rows::Operation> operations;

  /// For a StreamRequest. A pattern that matches no table is Fault::usage.
  [[nodiscard]] std::vector<bool> tables_in(const rows::Catalog& catalog) const;
};

/// What a command does with the changes.
class Consumer : public Interface {
 public:
  virtual void selected(const rows::Commit& commit, const rows::Change& change) = 0;
  /// Whether it wants the changes to the same tables that are not selected, from now on.
  [[nodiscard]] virtual bool wants_others() const { return false; }
  virtual void other(const rows::Commit& /*commit*/, const rows::Change& /*change*/) {}
  /// Whether a hazard in a unit that is not selected matters.
  [[nodiscard]] virtual bool concerns(const rows::Hazard& /*hazard*/) const { return false; }
};

/// A count, with the first few cases in words.
struct Cases {
  void add(const std::function<std::string()>& describe);
  [[nodiscard]] std::string text() const;

  u64 count = 0;
  std::vector<std::string> first;
};

std::string describe(const rows::Commit& commit, const rows::Hazard& hazard);
/// Where a change is. `table` may be null.
std::string describe(const rows::Commit& commit, const rows::Table* table, Rba position);

/// Applies a filter, and keeps count of all that is less than whole.
class Selector final : public rows::ChangeSink {
 public:
  Selector(const ChangeFilter& filter, bool skips_undecodable, Consumer& consumer)
      : filter_(filter), skips_(skips_undecodable), consumer_(consumer) {}

  bool begin(const rows::Commit& commit) override;
  void change(const rows::Commit& commit, const rows::Change& change) override;
  void hazard(const rows::Commit& commit, const rows::Hazard& hazard) override;
  /// Unless it is to skip them, this throws Fault::damaged.
  void undecodable(const rows::Commit& commit, const rows::Table* table, Rba position,
                   const std::string& cause) override;

  [[nodiscard]] bool admits(Rba unit, const std::optional<rows::Identity>& who) const;

  u64 changes = 0;
  Cases skipped;
  Cases partial;
  Cases cut;        ///< Selected units whose start was not read.
  Cases anonymous;  ///< Units that were left out since it is not known who ran them.
  Cases earlier;    ///< Selected units that began before the range.
  Cases hazards;
  Cases unread;  ///< Signs of a member's log that is not at hand.
  Lrsn latest;   ///< Of the selected changes' commits.

 private:
  const ChangeFilter& filter_;
  bool skips_;
  Consumer& consumer_;
  bool in_range_ = false;
  bool is_selected_ = false;
  bool counted_ = false;
};

}  // namespace arclog::recovery
