#pragma once

#include <deque>

#include "codec/reader/log.h"
#include "codec/rows/db2z/row_history.h"

namespace arclog::rows {

/// Records of several members that have one LRSN. It puts the changes to each row in their true
/// order, and a commit before the next unit's change to its rows.
class TiedRecords {
 public:
  struct Item {
    LogRecord record;
    const reader::Log* log;
    bool cut;
    Buffer bytes;
  };
  /// Whether a member's unit still has its locks.
  using IsOpen = std::function<bool(const reader::Log& log, u64 unit)>;

  TiedRecords(const Bodies& bodies, RowHistory& history, IsOpen is_open)
      : bodies_(bodies), history_(history), is_open_(std::move(is_open)) {}

  [[nodiscard]] bool empty() const { return queues_.empty(); }
  [[nodiscard]] const std::optional<Lrsn>& lrsn() const { return queues_[0][0].record.lrsn; }
  void add(const LogRecord& record, const reader::Log& log, bool cut);
  /// Each must be applied before the next is taken.
  Item take();

 private:
  using Queue = std::deque<Item>;

  bool must_wait(const Item& item, const Queue& other);
  bool follows(const Item& item, const Entry& entry, const Item& rival, const Entry& rivals,
               Bytes known);

  const Bodies& bodies_;
  RowHistory& history_;
  IsOpen is_open_;
  std::vector<Queue> queues_;  ///< None is empty.
};

}  // namespace arclog::rows
