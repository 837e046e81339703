#pragma once

#include "tools/print/clock.h"
#include "tools/print/text_out.h"
#include "tools/recovery/later_changes.h"
#include "tools/recovery/selection.h"
#include "tools/recovery/sql_dialect.h"

namespace arclog::recovery {

/// Gathers a whole script before any of it is written.
class SqlScript final : public Consumer {
 public:
  SqlScript(const SqlOptions& options, bool undoes, print::Clock& clock, FileSystem& files)
      : writer_(options), undoes_(undoes), clock_(clock), space_(files, 16 * kMiB) {}

  void selected(const rows::Commit& commit, const rows::Change& change) override;
  [[nodiscard]] bool wants_others() const override { return later_.has_selected(); }
  void other(const rows::Commit& commit, const rows::Change& change) override;

  [[nodiscard]] bool concerns(const rows::Hazard& hazard) const override {
    return !hazard.is_unread_log && std::ranges::any_of(tables_, [&](const auto& it) {
      return it.second.table->object() == hazard.object;
    });
  }

  /// For an undo: tells of each change by others to a row after a selected one, and counts them.
  u64 find_later_changes(const std::function<void(const std::string&)>& tell) {
    return later_.resolve(tell);
  }
  /// What in its tables would make it incomplete, in words.
  [[nodiscard]] std::vector<std::string> obstacles() const;

  /// Leaves out the rows that others changed later, and returns the number of those statements.
  u64 write(print::TextOut& out, const std::vector<std::string>& notes);

 private:
  struct Use {
    const rows::Table* table;
    Time first;  ///< Of the first commit that changed it.
  };

  void end_unit();

  SqlWriter writer_;
  bool undoes_;
  print::Clock& clock_;
  SpoolSpace space_;
  Spool statements_{space_};
  LaterChanges later_{space_};
  std::map<size_t, Use> tables_;
  std::pair<u32, Rba> commit_;
  std::string heading_;
  Cases lacking_;
};

}  // namespace arclog::recovery
