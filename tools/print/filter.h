#pragma once

#include "codec/reader/reader.h"
#include "codec/rows/db2z/bodies.h"
#include "codec/rows/unit_key.h"

namespace arclog::print {

/// Patterns for who ran a unit, in which * and ? are wild and letter case does not count.
struct Who {
  std::vector<std::string> plans;
  std::vector<std::string> authids;
  std::vector<std::string> correlations;
  std::vector<std::string> connections;  ///< Its name or its type.

  [[nodiscard]] bool empty() const {
    return plans.empty() && authids.empty() && correlations.empty() && connections.empty();
  }
  [[nodiscard]] bool admits(const rows::Identity& identity) const;
  friend bool operator==(const Who&, const Who&) = default;
};

/// Whether one of the patterns matches, or there is none.
bool any_matches(std::span<const std::string> patterns, const std::string& text);

/// A record must meet each of these that is not empty, by any one of its values.
struct Criteria {
  std::vector<Rba> units;
  std::vector<u64> databases;
  std::vector<u64> spaces;
  std::vector<u64> pages;
  std::vector<u64> rids;
  std::vector<u64> types;
  std::vector<u64> type_bits;
  std::vector<u64> subtypes;
  std::vector<std::string> luwids;
  Who who;
  bool data_only = false;
  Buffer value;  ///< At `offset` in the record.
  size_t offset = 0;

  [[nodiscard]] bool empty() const { return *this == Criteria{}; }
  friend bool operator==(const Criteria&, const Criteria&) = default;
  /// Null if they ask for no object.
  [[nodiscard]] reader::ObjectTest objects(LogFormat format) const;
};

class Filter {
 public:
  Filter(Criteria criteria, const rows::Bodies& bodies, bool backward);

  /// Takes the records in their order. If the log does not show what is asked about, that is
  /// Fault::damaged.
  bool admits(const LogRecord& record, const reader::Log& log);

  /// Those that were left out because their Begin-UR records are not in the log.
  [[nodiscard]] u64 unknown_units() const { return unknown_; }

 private:
  [[nodiscard]] bool admits_object(const LogRecord& record) const;
  bool admits_unit(const LogRecord& record, const reader::Log& log);
  [[nodiscard]] bool admits_begin(const LogRecord& record) const;

  Criteria criteria_;
  const rows::Bodies& bodies_;
  bool backward_;
  rows::UnitMap<bool> units_;
  std::set<const reader::Log*> surveyed_;
  u64 unknown_ = 0;
};

}  // namespace arclog::print
