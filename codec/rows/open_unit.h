#pragma once

#include <set>

#include "codec/base/spool.h"
#include "codec/rows/change.h"
#include "codec/rows/cmpsc.h"

namespace arclog::rows {

/// What a unit's spool has in front of a change's two rows, or of the cause of a fault.
struct Pending {
  /// `nothing` only stands for a record that a compensation may name.
  enum class Kind : u8 { change, partial, fault, nothing };

  Rba position;
  const Table* table = nullptr;
  const Dictionary* dictionary = nullptr;
  u64 object = 0;
  u64 rid = 0;
  u32 offset = 0;
  u32 before_size = 0;
  Operation operation = Operation::insert;
  Kind kind = Kind::change;
  u8 marks = 0;  ///< The family's own.
};

/// A unit of recovery whose end has not been read.
class OpenUnit {
 public:
  using Visitor = std::function<void(const Pending&, Bytes before, Bytes after)>;

  OpenUnit(SpoolSpace& space, Rba position) : first(position), changes_(space) {}

  [[nodiscard]] bool empty() const { return changes_.empty(); }
  void push(Pending pending, Bytes before, Bytes after = {});
  void push_fault(Pending pending, const std::string& cause);
  /// Drops the last changes, while `undone` says so.
  void pop_while(const std::function<bool(const Pending&)>& undone);
  /// Drops the last change that `matches`, if there is one.
  void cancel(const std::function<bool(const Pending&, Bytes before)>& matches);
  void for_each(const Visitor& visit) const;
  /// At most one of a kind for each object.
  void note(const Hazard& hazard);

  Rba first;  ///< Of the first record that was read.
  std::optional<Identity> who;
  std::optional<Lrsn> began;  ///< Nothing if its start was not read.
  bool committed = false;
  /// Whether a later stream must read its first record again, even if it has no change yet.
  bool needs_start = true;
  std::vector<Hazard> hazards;
  std::vector<Hazard> suspicions;  ///< They are hazards unless a later record explains them.

 private:
  void pop();

  Spool changes_;
  u64 count_ = 0;
  std::set<u64> cancelled_;  ///< By their places in the spool.
};

}  // namespace arclog::rows
