#pragma once

#include "bsds/inventory.h"
#include "bsds/text.h"

namespace arclog::bsds {

/// Whether these words start a log entry, sound or not.
bool opens_entry(const Words& words);
/// Whether they can only be part of a log entry.
bool continues_entry(const Words& words);

/// Collects the lines of one log entry. Its words are told apart by their shapes and their order,
/// since their columns differ from release to release. The lines' text must outlive it.
class EntryReader {
 public:
  EntryReader(size_t line, const Words& words, bool active);

  void add(size_t line, const Words& words);
  /// Those of its RBAs, or 0 if it has none.
  [[nodiscard]] unsigned digits() const { return digits_; }
  LogEntry finish();

 private:
  void add_time(size_t line, std::string_view date, std::string_view clock);
  [[noreturn]] void fail(size_t line, std::string_view problem) const;

  size_t line_;
  bool active_;
  LogEntry entry_;
  unsigned digits_ = 0;
  size_t lrsns_ = 0;
  size_t times_ = 0;
  std::string_view made_date_;
  std::string_view made_clock_;
};

}  // namespace arclog::bsds
